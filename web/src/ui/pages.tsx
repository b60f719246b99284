import { useId } from "preact/hooks";
import { useKept } from "../app/visits";
import { Button } from "./button";
import { count } from "./format";

/**
 * One page of a list, and the buttons that turn it. A new `edition` begins at its first page. Back
 * returns to the same page of a list that has a `name`.
 */
export function usePages<Item>(
  items: readonly Item[],
  size: number,
  edition?: unknown,
  name?: string,
) {
  const id = useId();
  const [open, setOpen] = useKept(name ?? id, { edition, first: 0 });
  const turnTo = (first: number) => setOpen({ edition, first });
  const first = open.edition === edition && open.first < items.length ? open.first : 0;
  const shown = items.slice(first, first + size);
  const last = first + shown.length;
  const pager = items.length > size && (
    <div class="row pager">
      <Button disabled={first === 0} onClick={() => turnTo(first - size)}>
        Previous
      </Button>
      {count(first + 1)} to {count(last)} of {count(items.length)}
      <Button disabled={last === items.length} onClick={() => turnTo(last)}>
        Next
      </Button>
    </div>
  );
  return { shown, pager };
}
