import { type ExperimentSummary, isError } from "hebbd";
import { Download, Play, Square, Trash2 } from "lucide";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { client, connections, isGuest, mayChange } from "../app/connection";
import { go } from "../app/route";
import type { ViewProps } from "../app/views";
import { useKept } from "../app/visits";
import { drawFigures, type FigureOptions } from "../figures";
import { ShareButton } from "../people/share";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { ConfirmButton } from "../ui/confirm-button";
import { Dialog, FormDialog } from "../ui/dialog";
import { download, downloadJson } from "../ui/files";
import { Problem } from "../ui/form";
import { count, words } from "../ui/format";
import { attempt, notify } from "../ui/notices";
import { Loading, Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";
import { useTitle } from "../ui/use-title";
import { nameOf } from "./names";
import { type Results, readResults, tableFile } from "./results";
import { Setup } from "./setup";
import { openTrial, type Picked, Trials } from "./trials";

const REFRESH_MS = 600;
/** One that has stopped may still be resumed, deleted or unshared. */
const IDLE_REFRESH_MS = 2500;

export function Experiment({ place }: ViewProps) {
  const experiment = place.get("experiment") ?? "";
  const last = useRef<Results>(undefined);
  const loaded = useAsync(
    () => readResults(experiment, last.current),
    [connections.value],
    ({ status, summary }) =>
      status.state === "running" ? REFRESH_MS + summary.conditions.length / 5 : IDLE_REFRESH_MS,
  );
  last.current = loaded.value;
  const [picked, pick] = useKept<Picked | undefined>("picked", undefined);
  useTitle(loaded.value ? nameOf(loaded.value.status) : "Experiment");
  if (!loaded.value || isError(loaded.error, "not_found", "unauthorized"))
    return <Pending of={loaded} />;
  const results = loaded.value;
  const { status, summary } = results;
  const hasRows = !summary.spec.summaries_only;

  const onPick: FigureOptions["onPick"] = (among, { trial, outcome }) => {
    if (hasRows && (trial === undefined || isGuest())) pick({ among, outcome });
    else if (!hasRows && outcome)
      notify("This experiment kept no table, so its trials cannot be found by outcome.", true);
    else void attempt(() => openTrial(results, among[0] ?? 0, trial ?? 0));
  };

  return (
    <div class="page narrow experiment">
      <Heading results={results} onChange={loaded.reload} />
      {summary.spec.description && <p class="description">{summary.spec.description}</p>}
      <Setup spec={summary.spec} />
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
        <Dialog
          wide
          title={`Choose a trial to open${picked.outcome ? `: ${words(picked.outcome)}` : ""}`}
          onClose={() => pick(undefined)}
        >
          <div class="dialog-body">
            <Trials results={results} picked={picked} />
          </div>
        </Dialog>
      )}
    </div>
  );
}

function Heading({ results, onChange }: { results: Results; onChange(): void }) {
  const { status, summary } = results;
  const { experiment, state, done, total, seed, progress } = status;
  const [isStopping, setStopping] = useState(false);
  const mine = mayChange(status);
  const remove = () =>
    client.call("experiment.delete", { experiment }).then(() => go({ experiments: "" }));
  return (
    <>
      <div class="page-heading">
        <h1>{nameOf(status)}</h1>
        {mine && state === "running" && (
          <Button once icon={Square} onClick={() => setStopping(true)}>
            Stop
          </Button>
        )}
        {mine && (state === "cancelled" || state === "failed") && (
          <Button
            once
            icon={Play}
            onClick={() => client.call("experiment.resume", { experiment }).then(onChange)}
          >
            Resume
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
        {mine && (
          <ConfirmButton
            icon={Trash2}
            label="Delete"
            question="Delete this experiment?"
            verb="Delete"
            onConfirm={remove}
          >
            Its results are deleted too. This cannot be undone.
          </ConfirmButton>
        )}
      </div>
      <p class="row wrapping note">
        <Badge state={state} />
        {count(done)} of {count(total)} trials · seed {seed}
        {state === "running" && <progress aria-label="Progress" value={progress} />}
      </p>
      {isStopping && (
        <FormDialog
          title="Stop this experiment?"
          verb="Stop"
          onSubmit={() => client.call("experiment.cancel", { experiment }).then(onChange)}
          onClose={() => setStopping(false)}
        >
          <p>It keeps its results so far, and you can resume it later.</p>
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
  onPick: FigureOptions["onPick"];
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
