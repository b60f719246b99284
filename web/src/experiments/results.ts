// An experiment's results, read a page at a time so that no table is too large.
import type { Client, ExperimentRow, ExperimentStatus, ExperimentSummary } from "hebbd";
import { readVia } from "../app/connection";
import { csvFile, csvLine } from "../ui/csv";

const ROWS_A_CALL = 5000;

export interface Results {
  /** The connection that can see it. */
  via: Client;
  status: ExperimentStatus;
  summary: ExperimentSummary;
  columns: string[];
}

export interface Order {
  column: string;
  descending: boolean;
}

/**
 * The summary may be large, so the one in `before` is reused if the experiment has not advanced.
 */
export async function readResults(experiment: string, before?: Results): Promise<Results> {
  const [status, via] = await readVia(experiment, (each) =>
    each.call("experiment.status", { experiment }),
  );
  if (before?.status.state === status.state && before.status.done === status.done)
    return { ...before, via, status };
  const { summary, columns } = await via.call("experiment.results", { experiment, limit: 0 });
  return { via, status, summary: summary as ExperimentSummary, columns };
}

/** The runs of consecutive rows that these conditions have in the table. */
function runsOf({ summary }: Results, conditions: number[]) {
  const runs: { first: number; last: number; rows: number }[] = [];
  for (const index of conditions) {
    const [before, rows] = [runs.at(-1), summary.conditions[index]?.trials ?? 0];
    if (before?.last === index - 1)
      Object.assign(before, { last: index, rows: before.rows + rows });
    else runs.push({ first: index, last: index, rows });
  }
  return runs;
}

async function* pagesOf(results: Results, conditions: number[], size = ROWS_A_CALL) {
  const { experiment } = results.status;
  for (const { first, rows } of runsOf(results, conditions)) {
    let from: { condition: number } | { after: string } = { condition: first };
    for (let left = rows; left > 0; left -= size) {
      const params = { experiment, limit: Math.min(left, size), ...from };
      const page: { rows: ExperimentRow[]; next: string | null } = await results.via.call(
        "experiment.results",
        params,
      );
      yield page.rows;
      if (!page.next) break;
      from = { after: page.next };
    }
  }
}

/** Outcomes go from the rarest to the commonest, and rows with no value come last either way. */
function comparing({ summary }: Results, { column, descending }: Order) {
  const timesSeen = new Map(
    summary.outcomes.map((name) => [
      name,
      summary.conditions.reduce((sum, { outcomes }) => sum + (outcomes[name]?.count ?? 0), 0),
    ]),
  );
  const keyOf = (row: ExperimentRow) =>
    (column === "outcome" ? timesSeen.get(String(row.outcome)) : row[column]) ?? null;
  return (one: ExperimentRow, other: ExperimentRow) => {
    const [a, b] = [keyOf(one), keyOf(other)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (Number(a > b) - Number(a < b)) * (descending ? -1 : 1);
  };
}

interface RowQuery {
  order?: Order;
  /** Only the trials with this outcome. */
  outcome?: string;
  most: number;
}

/** The first `most` of these conditions' rows, in the table's own order unless one is given. */
export async function firstRows(
  results: Results,
  conditions: number[],
  { order, outcome, most, unwanted }: RowQuery & { unwanted: AbortSignal },
): Promise<ExperimentRow[]> {
  const compare = order && comparing(results, order);
  let first: ExperimentRow[] = [];
  for await (const rows of pagesOf(results, conditions, order || outcome ? ROWS_A_CALL : most)) {
    first.push(...rows.filter((row) => !outcome || row.outcome === outcome));
    if (unwanted.aborted || (!compare && first.length >= most)) break;
    if (compare && first.length > 2 * most) first = first.sort(compare).slice(0, most);
  }
  return (compare ? first.sort(compare) : first).slice(0, most);
}

export async function tableFile(results: Results): Promise<Blob> {
  const { columns, summary } = results;
  const parts = [csvFile([csvLine(columns)])];
  for await (const rows of pagesOf(results, [...summary.conditions.keys()])) {
    const lines = rows.map((row) => csvLine(columns.map((name) => row[name])));
    parts.push(csvFile([lines.join("")])); // a browser keeps large blobs on disk
  }
  return csvFile(parts);
}
