import type { ExperimentRow } from "hebbd";
import { Play } from "lucide";
import { useMemo } from "preact/hooks";
import { client, failIfOffline, isGuest } from "../app/connection";
import { go } from "../app/route";
import { useKept } from "../app/visits";
import { coordinatesOf } from "../figures/results";
import { valueName } from "../figures/wording";
import { prepared, type Spec } from "../session/launch";
import { shortened } from "../session/names";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Select } from "../ui/form";
import { count, figure, words } from "../ui/format";
import { usePages } from "../ui/pages";
import { Pending } from "../ui/states";
import { Table } from "../ui/table";
import { useAsync } from "../ui/use-async";
import { conditionName } from "./names";
import { firstRows, type Order, type Results } from "./results";

const TRIALS_A_PAGE = 10;
const MOST_LISTED = 500;
const TO_THE_END = 1_000_000_000;

/** Opens a trial as a session, at its end, so that all that happened is on the timeline. */
export async function openTrial(
  { via, status: { experiment }, summary }: Results,
  condition: number,
  trial: number,
): Promise<void> {
  const { create, episodes } = await failIfOffline(
    via.call("experiment.trial", { experiment, condition, trial }),
  );
  const name = shortened(`Trial ${trial} of ${conditionName(summary, condition)}`);
  const session = await client.create({ ...(create as unknown as Spec), name });
  const runToTheEnd = async () => {
    for (let episode = 0; episode < episodes; episode++) {
      if (episode > 0) await session.reset({ keep_weights: true });
      await session.step({ ticks: TO_THE_END });
    }
  };
  go({ session: await prepared(session, runToTheEnd) });
}

/** What a click on a figure chose: the indices of some conditions, and perhaps one outcome. */
export interface Picked {
  among: number[];
  outcome?: string;
}

/** Menus that narrow some conditions down, one for each coordinate in which they differ. */
function useFilters({ summary }: Results, list: string, among?: number[]) {
  const [chosen, choose] = useKept<Record<string, string>>(`menus of ${list}`, {});
  const valueAt = (index: number, name: string) => {
    const condition = summary.conditions[index];
    return valueName(condition && coordinatesOf(condition)[name]);
  };
  const all = useMemo(() => among ?? [...summary.conditions.keys()], [among]);
  const axes = useMemo(
    () =>
      summary.coordinates
        .map((name) => ({ name, values: [...new Set(all.map((index) => valueAt(index, name)))] }))
        .filter(({ values }) => values.length > 1),
    [all],
  );
  const conditions = useMemo(
    () =>
      all.filter((index) =>
        Object.entries(chosen).every(([name, value]) => !value || valueAt(index, name) === value),
      ),
    [all, chosen],
  );
  const menus = axes.map(({ name, values }) => (
    <Select
      key={name}
      label={`Only this ${name}`}
      value={chosen[name] ?? ""}
      options={[["", `Any ${name}`], ...values]}
      onChange={(value) => choose({ ...chosen, [name]: value })}
    />
  ));
  return { axes: axes.map(({ name }) => name), conditions, menus };
}

/** The trials that were picked, or else all. */
export function Trials({ results, picked }: { results: Results; picked?: Picked }) {
  const { summary, status, columns } = results;
  const { among, outcome } = picked ?? {};
  const list = JSON.stringify(picked ?? "all");
  const { axes, conditions, menus } = useFilters(results, list, among);
  const [order, setOrder] = useKept<Order | undefined>(`order of ${list}`, undefined);
  const total = conditions.reduce((sum, at) => {
    const condition = summary.conditions[at];
    return sum + ((outcome ? condition?.outcomes[outcome]?.count : condition?.trials) ?? 0);
  }, 0);
  // Sorting or filtering may read every row, so such a list is not refreshed while trials run.
  const progress = order || outcome ? status.state : Math.min(total, MOST_LISTED);
  const query = useMemo(() => ({ order, outcome, most: MOST_LISTED }), [order, conditions]);
  const listed = useAsync(
    async (unwanted) => ({
      query,
      rows: await firstRows(results, conditions, { ...query, unwanted }),
    }),
    [query, progress],
  );
  const rows = listed.value?.query === query ? listed.value.rows : undefined;
  const { shown, pager } = usePages(
    rows ?? [],
    TRIALS_A_PAGE,
    JSON.stringify([order, conditions]),
    `page of ${list}`,
  );
  const measures = columns.filter((name) => name in summary.measures);
  const names = ["trial", ...axes, "outcome", ...measures, "seed"];
  const sorting = {
    column: order && names.indexOf(order.column),
    descending: order?.descending,
    onSort(at: number) {
      const column = names[at] ?? "";
      setOrder({ column, descending: order?.column === column && !order.descending });
    },
  };
  return (
    <div class="trials">
      <div class="row wrapping">
        {menus}
        <p class="note">Click a heading to sort by it. Outcomes sort from the rarest.</p>
      </div>
      <Table label="Trials" headings={names.map(words)} sorting={sorting}>
        {shown.map((row) => (
          <Row key={row} results={results} row={row} names={names.slice(1)} />
        ))}
      </Table>
      {rows ? pager : <Pending of={listed} />}
      {total === 0 && <p class="note">None of these trials has finished.</p>}
      {total > MOST_LISTED && (
        <p class="note">
          These are the first {MOST_LISTED} of {count(total)}. Sort or filter them to see others.
        </p>
      )}
    </div>
  );
}

function Row({ results, row, names }: { results: Results; row: ExperimentRow; names: string[] }) {
  const cellOf = (name: string) => {
    const value = row[name];
    if (name === "outcome") return <Badge state={words(String(value))} />;
    if (typeof value === "boolean") return value ? "yes" : "no";
    const measured = typeof value === "number" && name in results.summary.measures;
    return measured ? figure(value) : String(value ?? "–");
  };
  return (
    <tr>
      <th scope="row">
        <Button
          once
          icon={Play}
          disabled={isGuest()}
          label={`Open trial ${row.trial}`}
          onClick={() => openTrial(results, Number(row.condition), Number(row.trial))}
        >
          {String(row.trial)}
        </Button>
      </th>
      {names.map((name) => (
        <td key={name}>{cellOf(name)}</td>
      ))}
    </tr>
  );
}
