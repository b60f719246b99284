import type { ParamsOf } from "hebbd";
import { go } from "../app/route";
import type { Playback } from "../playback/playback";
import { count } from "../ui/format";
import { titleOf } from "./names";

const NAME_LENGTH = 200;

type Changes = Pick<ParamsOf<"session.fork">, "params" | "controller">;

/** Forks at the tick on show, and opens the fork. */
export async function fork(
  { session, shown, details }: Playback,
  changes: Changes = {},
): Promise<void> {
  const { tick } = shown.peek();
  const { controller = details.peek().controller } = changes;
  const stem = titleOf({ ...details.peek(), controller }).replace(/, forked at [\d,]+$/, "");
  const ending = `, forked at ${count(tick)}`;
  const name = [...stem].slice(0, NAME_LENGTH - ending.length).join("") + ending;
  const { id } = await session.fork({ ...changes, tick, name });
  go({ session: id, parent: session.id });
}
