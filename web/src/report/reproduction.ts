// The report of `hebbd reproduce`: the papers' claims, and then the experiments behind them.
import type { ExperimentSummary } from "hebbd";
import { element, folded, note, table } from "./elements";
import { constantsTable, experimentParts } from "./experiment";

const VERDICTS = {
  holds: "holds",
  "holds because it was fitted": "fitted",
  "doesn't hold": "fails",
  "can't tell": "unknown",
};

interface Claim {
  paper: string;
  claim: string;
  theirs: string;
  verdict: keyof typeof VERDICTS;
  /** Why it was not measured; otherwise it has the rest. */
  why?: string;
  in?: string;
  figure?: string;
  test?: string;
  ours?: { text: string };
  chance?: { text: string };
  constants?: { name: string; value: unknown; source: string }[];
  /** With `--vary`: the changes of one constant that alter the verdict. */
  turned_by?: { change: string; verdict: Claim["verdict"]; ours: string }[];
}

export interface Reproduction {
  papers: { paper: string; title: string; authors: string; caveat: string }[];
  /** What was set or swapped for this run. */
  changes: string[];
  /** Says so, if the run had fewer trials than usual. */
  trials_cut: string | null;
  claims: Claim[];
  summaries: Record<string, ExperimentSummary>;
}

const METHOD = [
  "Each claim is turned into one figure and a test of that figure. The claim holds if the figure's",
  "whole 99.9% interval passes the test, and it doesn't hold if none of the interval does. Otherwise",
  "we can't tell. A figure that is known to lie near its bound needs twice that margin, so that a",
  "lucky seed cannot decide the verdict. A number from a paper counts as matched if ours is within a",
  "factor of 1.5 of it. If the track or the constants were chosen to make a claim hold, the claim is",
  "marked as fitted, and it is then no evidence for the paper.",
].join(" ");

function badge(verdict: Claim["verdict"], prefix = ""): HTMLElement {
  return element("span", { className: `verdict ${VERDICTS[verdict]}` }, prefix + verdict);
}

/** The constants of a claim's experiment that are not the paper's. */
function constantsOf({ constants = [] }: Claim): HTMLElement | false {
  const sources = [...new Set(constants.map(({ source }) => source))];
  const from = (source: string) => constants.filter((each) => each.source === source);
  const named = (source: string) =>
    from(source).map(({ name, value }) => (value === null ? name : `${name} = ${value}`));
  const title = `Its constants: ${sources.map((source) => `${from(source).length} ${source}`).join(", ")}`;
  const lines = () => sources.map((source) => note(`${source}: ${named(source).join(", ")}`));
  return sources.length > 0 && folded(title, () => element("div", {}, ...lines()));
}

function sensitivityOf({ turned_by: turns }: Claim): HTMLElement | false {
  if (!turns?.length) return turns !== undefined && note("No change that was tried alters this");
  const names = new Set(turns.map(({ change }) => change.split("=")[0]));
  const lines = () => turns.map((turn) => note(`${turn.change}: ${turn.ours}, ${turn.verdict}`));
  return folded(`Rests on ${[...names].join(", ")}`, () => element("div", {}, ...lines()));
}

function claimRow(claim: Claim) {
  const link = element("a", { href: `#${claim.in}` }, claim.in);
  const measured = claim.why ?? `Ours: ${claim.figure}. `;
  const detail = element("span", { className: "note" }, measured, claim.in && link);
  const figure = element("span", { className: "figure" }, claim.ours?.text);
  return [
    element("div", {}, claim.claim, detail, constantsOf(claim), sensitivityOf(claim)),
    claim.theirs,
    element("span", {}, figure, claim.test && note(`test: ${claim.test}`)),
    element("span", { className: "figure" }, claim.chance?.text),
    badge(claim.verdict),
  ];
}

function claimsSection(paper: Reproduction["papers"][number], claims: Claim[]): HTMLElement {
  const counts = (Object.keys(VERDICTS) as Claim["verdict"][]).map((verdict) =>
    badge(verdict, `${claims.filter((claim) => claim.verdict === verdict).length} · `),
  );
  return element(
    "section",
    { className: "claims" },
    element("h2", {}, paper.title, note(paper.authors)),
    element("p", {}, paper.caveat),
    element("p", { className: "counts" }, ...counts),
    table(["claim", "theirs", "ours [99.9% interval]", "chance", "verdict"], claims.map(claimRow)),
  );
}

function constantsSection(world: string, summaries: ExperimentSummary[]): HTMLElement {
  const all = summaries.flatMap(({ spec, constants }) => (spec.world === world ? constants : []));
  const distinct = new Map(all.map((constant) => [constant.name + constant.meaning, constant]));
  return element(
    "section",
    {},
    element("h2", {}, `The ${world}'s constants that are not the paper's`),
    constantsTable([...distinct.values()]),
  );
}

export function reproductionReport(reproduction: Reproduction): Node[] {
  const { papers, changes, trials_cut, claims, summaries } = reproduction;
  const claimsOf = (paper: string) => claims.filter((claim) => claim.paper === paper);
  return [
    ...(changes.length > 0
      ? [element("p", { className: "verdict fails" }, `Run with ${changes.join(", ")}`)]
      : []),
    ...(trials_cut ? [element("p", { className: "verdict fails" }, trials_cut)] : []),
    element("p", {}, METHOD),
    ...papers.map((paper) => claimsSection(paper, claimsOf(paper.paper))),
    ...Object.entries(summaries).map(([id, summary]) =>
      element("section", { id }, element("h2", {}, id), ...experimentParts(summary)),
    ),
    ...papers.map(({ paper }) => constantsSection(paper, Object.values(summaries))),
  ];
}
