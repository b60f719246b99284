import { type ExperimentStatus, type ExperimentSummary, isError } from "hebbd";
import { Download, Square, Trash2 } from "lucide";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { client, connections, isGuest, mayChange } from "../app/connection";
import { go } from "../app/route";
import type { ViewProps } from "../app/views";
import { drawFigures } from "../figures";
import { ShareButton } from "../people/share";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { csvOf } from "../ui/csv";
import { Dialog, FormDialog } from "../ui/dialog";
import { download, downloadJson } from "../ui/files";
import { Problem } from "../ui/form";
import { count } from "../ui/format";
import { attempt } from "../ui/notices";
import { Loading, Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";
import { useTitle } from "../ui/use-title";
import { nameOf } from "./names";
import { Trials, watchTrial } from "./trials";

const REFRESH_MS = 600;
const ROWS_A_PAGE = 10_000;
/** A larger table would exhaust the tab's memory. */
const MOST_ROWS = 1_000_000;

async function load(experiment: string) {
  const status = await client.call("experiment.status", { experiment });
  const { summary } = await client.call("experiment.results", { experiment, limit: 0 });
  return { status, summary: summary as ExperimentSummary };
}

async function saveTable(experiment: string, { done }: ExperimentSummary): Promise<void> {
  if (done > MOST_ROWS)
    throw new Error(
      `The page saves up to ${count(MOST_ROWS)} rows. Page through experiment.results for more.`,
    );
  const table: object[] = [];
  let page = await client.call("experiment.results", {
    experiment,
    limit: ROWS_A_PAGE,
    summary: false,
  });
  while (page.rows.length > 0) {
    table.push(...page.rows);
    if (!page.next || table.length >= done) break;
    page = await client.call("experiment.results", {
      experiment,
      limit: ROWS_A_PAGE,
      after: page.next,
    });
  }
  download("trials.csv", csvOf(table, page.columns));
}

export function Experiment({ place }: ViewProps) {
  const experiment = place.get("experiment") ?? "";
  const loaded = useAsync(
    () => load(experiment),
    [connections.value],
    ({ status, summary }) =>
      status.state === "running" ? REFRESH_MS + summary.conditions.length / 5 : undefined,
  );
  const [picked, pick] = useState<number[]>();
  useTitle(loaded.value ? nameOf(loaded.value.status) : "Experiment");
  if (!loaded.value || isError(loaded.error, "not_found")) return <Pending of={loaded} />;
  const { status, summary } = loaded.value;
  const hasRows = !summary.spec.summaries_only;

  const onPick = (conditions: number[], trial?: number) => {
    if (isGuest() ? hasRows : trial === undefined && hasRows) pick(conditions);
    else void attempt(() => watchTrial(experiment, summary, conditions[0] ?? 0, trial ?? 0));
  };

  return (
    <div class="page narrow experiment">
      <Heading status={status} summary={summary} onChange={loaded.reload} />
      {summary.spec.description && <p class="description">{summary.spec.description}</p>}
      <Problem error={status.error} />
      {summary.done === 0 && status.state === "running" && (
        <Loading>Waiting for the first trials…</Loading>
      )}
      <Figures summary={summary} onPick={onPick} />
      {summary.done > 0 && (
        <p class="note">Click a bar, a point or a cell to see its trials, and watch any of them.</p>
      )}
      {hasRows && summary.done > 0 && (
        <>
          <h2 class="section-heading">Trials</h2>
          <Trials
            experiment={experiment}
            summary={summary}
            conditions={[...summary.conditions.keys()]}
          />
        </>
      )}
      {picked && (
        <Dialog wide title="Choose a trial to watch" onClose={() => pick(undefined)}>
          <div class="dialog-body">
            <Trials experiment={experiment} summary={summary} conditions={picked} />
          </div>
        </Dialog>
      )}
    </div>
  );
}

interface HeadingProps {
  status: ExperimentStatus;
  summary: ExperimentSummary;
  onChange(): void;
}

function Heading({ status, summary, onChange }: HeadingProps) {
  const { experiment, state, done, total, seed, progress } = status;
  const [deleting, setDeleting] = useState(false);
  const mine = mayChange(status);
  const remove = () =>
    client.call("experiment.delete", { experiment }).then(() => go({ experiments: "" }));
  return (
    <>
      <div class="page-heading">
        <h1>{nameOf(status)}</h1>
        {mine && state === "running" && (
          <Button
            icon={Square}
            onClick={() => client.call("experiment.cancel", { experiment }).then(onChange)}
          >
            Stop
          </Button>
        )}
        {!summary.spec.summaries_only && (
          <Button icon={Download} onClick={() => saveTable(experiment, summary)}>
            Table
          </Button>
        )}
        <Button icon={Download} onClick={() => downloadJson("summary.json", summary)}>
          Summary
        </Button>
        {mine && <ShareButton subject={{ experiment }} />}
        {mine && <Button quiet icon={Trash2} label="Delete" onClick={() => setDeleting(true)} />}
      </div>
      <p class="row wrapping note">
        <Badge state={state} />
        {count(done)} of {count(total)} trials · seed {seed}
        {state === "running" && <progress aria-label="Progress" value={progress} />}
      </p>
      {deleting && (
        <FormDialog
          danger
          title="Delete this experiment?"
          verb="Delete"
          onSubmit={remove}
          onClose={() => setDeleting(false)}
        >
          <p>Its results go with it, for good.</p>
        </FormDialog>
      )}
    </>
  );
}

function Figures({
  summary,
  onPick,
}: {
  summary: ExperimentSummary;
  onPick(conditions: number[], trial?: number): void;
}) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const figures = drawFigures(summary, { onPick });
    for (const figure of figures) {
      figure.className = "panel";
      figure.querySelector("button")?.classList.add("button", "quiet");
    }
    element.current?.replaceChildren(...figures);
  }, [summary.done, Boolean(summary.paths)]);
  return <div ref={element} class="figures" />;
}
