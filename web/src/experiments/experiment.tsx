import { type ExperimentSummary, isError } from "hebbd";
import { Download, Square, Trash2 } from "lucide";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { client, connections, isGuest, mayChange } from "../app/connection";
import { go } from "../app/route";
import type { ViewProps } from "../app/views";
import { drawFigures } from "../figures";
import { ShareButton } from "../people/share";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Dialog, FormDialog } from "../ui/dialog";
import { download, downloadJson } from "../ui/files";
import { Problem } from "../ui/form";
import { count } from "../ui/format";
import { attempt } from "../ui/notices";
import { Loading, Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";
import { useTitle } from "../ui/use-title";
import { nameOf } from "./names";
import { type Results, readResults, tableFile } from "./results";
import { openTrial, Trials } from "./trials";

const REFRESH_MS = 600;

export function Experiment({ place }: ViewProps) {
  const experiment = place.get("experiment") ?? "";
  const loaded = useAsync(
    () => readResults(experiment),
    [connections.value],
    ({ status, summary }) =>
      status.state === "running" ? REFRESH_MS + summary.conditions.length / 5 : undefined,
  );
  const [picked, pick] = useState<number[]>();
  useTitle(loaded.value ? nameOf(loaded.value.status) : "Experiment");
  if (!loaded.value || isError(loaded.error, "not_found")) return <Pending of={loaded} />;
  const results = loaded.value;
  const { status, summary } = results;
  const hasRows = !summary.spec.summaries_only;

  const onPick = (conditions: number[], trial?: number) => {
    if (isGuest() ? hasRows : trial === undefined && hasRows) pick(conditions);
    else void attempt(() => openTrial(results, conditions[0] ?? 0, trial ?? 0));
  };

  return (
    <div class="page narrow experiment">
      <Heading results={results} onChange={loaded.reload} />
      {summary.spec.description && <p class="description">{summary.spec.description}</p>}
      <Problem error={status.error} />
      {summary.done === 0 && status.state === "running" && (
        <Loading>Waiting for the first trials…</Loading>
      )}
      <Figures summary={summary} onPick={onPick} />
      {summary.done > 0 && (
        <p class="note">Click a bar, a point or a cell to see its trials, and open any of them.</p>
      )}
      {hasRows && summary.done > 0 && (
        <>
          <h2 class="section-heading">Trials</h2>
          <Trials results={results} />
        </>
      )}
      {picked && (
        <Dialog wide title="Choose a trial to open" onClose={() => pick(undefined)}>
          <div class="dialog-body">
            <Trials results={results} among={picked} />
          </div>
        </Dialog>
      )}
    </div>
  );
}

function Heading({ results, onChange }: { results: Results; onChange(): void }) {
  const { status, summary } = results;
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
          <Button
            icon={Download}
            onClick={async () => download("trials.csv", await tableFile(results))}
          >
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
