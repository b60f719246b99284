// The rule against a built-in controller, trial by trial on the same seeds.
import type { ExperimentCondition, ExperimentMean, ExperimentSummary } from "hebbd";
import { Scale } from "lucide";
import { selfDrivingControllers } from "../app/catalogue";
import { client } from "../app/connection";
import { href } from "../app/route";
import { useKept } from "../app/visits";
import { readResults } from "../experiments/results";
import { mainOutcome } from "../figures/choice";
import { shortened } from "../session/names";
import { Button } from "../ui/button";
import { Field, Form, Problem, Select } from "../ui/form";
import { capitalised, count, figure, words } from "../ui/format";
import { Table } from "../ui/table";
import { useAsync } from "../ui/use-async";
import { worldNamed } from "../worlds/worlds";
import type { RuleDraft } from "./draft";
import { controllerFor } from "./live-robot";
import { worldChoice } from "./world-choice";

const TRIALS = 300;
const REFRESH_MS = 500;
const RULE = "your rule";

export function RuleTest({ draft }: { draft: RuleDraft }) {
  const { world, map } = worldChoice.value;
  const baselines = selfDrivingControllers(world);
  const [chosen, choose] = useKept("baseline", "");
  const baseline = baselines.includes(chosen) ? chosen : (baselines[0] ?? "");
  const [last, setLast] = useKept("match", { experiment: "", source: "", place: "" });
  const place = JSON.stringify([world, map]);

  const start = async () => {
    const doc = draft.doc.peek();
    const spec = {
      name: shortened(doc.name || "A rule", ` against ${baseline}`),
      world,
      map,
      variants: [{ controller: baseline }, { name: RULE, controller: controllerFor(doc) }],
      trials: TRIALS,
      paired: true,
    };
    const { experiment } = await client.call("experiment.start", { spec });
    setLast({ experiment, source: doc.source, place });
  };

  return (
    <div class="rule-test">
      <Form class="row ending" onSubmit={start}>
        <Field label="Against">
          <Select value={baseline} options={baselines} onChange={choose} />
        </Field>
        <Button primary type="submit" icon={Scale}>
          Run {TRIALS} trials of each
        </Button>
      </Form>
      {last.experiment ? (
        <Outcome
          key={last.experiment}
          experiment={last.experiment}
          isStale={last.source !== draft.doc.value.source || last.place !== place}
        />
      ) : (
        <p class="note">
          One robot can be lucky. This runs the text and a built-in controller on the same seeds,
          each with its own defaults and with no damage.
        </p>
      )}
    </div>
  );
}

interface Row {
  label: string;
  baseline: number;
  own: number;
  difference: ExperimentMean;
  isRate: boolean;
}

function rowsOf(
  summary: ExperimentSummary,
  baseline: ExperimentCondition,
  own: ExperimentCondition,
) {
  const rows: Row[] = [];
  for (const name of new Set([mainOutcome(summary), "diverged"])) {
    const [a, b] = [baseline.outcomes[name]?.rate ?? 0, own.outcomes[name]?.rate ?? 0];
    const difference = own.difference?.outcomes[name];
    if (difference && (name !== "diverged" || b > 0))
      rows.push({ label: name, baseline: a, own: b, difference, isRate: true });
  }
  for (const name of worldNamed(summary.spec.world).scores) {
    const [a, b] = [baseline, own].map(
      ({ measures }) => measures[name] as ExperimentMean | undefined,
    );
    const difference = own.difference?.measures[name];
    if (a && b && difference)
      rows.push({ label: name, baseline: a.mean, own: b.mean, difference, isRate: false });
  }
  return rows;
}

function Outcome({ experiment, isStale }: { experiment: string; isStale: boolean }) {
  const loaded = useAsync(
    () => readResults(experiment),
    [],
    ({ status, summary }) => {
      const isBehind = status.state === "finished" && summary.done < status.done;
      return status.state === "running" || isBehind ? REFRESH_MS : undefined;
    },
  );
  if (!loaded.value) return <Problem error={loaded.error} />;
  const { status, summary } = loaded.value;
  const [baseline, own] = summary.conditions;
  const rows = baseline && own ? rowsOf(summary, baseline, own) : [];
  const baselineName = summary.spec.variants?.[0]?.name ?? "";
  return (
    <>
      {status.state === "running" && <progress aria-label="Progress" value={status.progress} />}
      <Problem error={status.error} />
      {rows.length > 0 && (
        <Table label="The two compared" headings={["Mean", baselineName, RULE, "Difference"]}>
          {rows.map((row) => (
            <Line key={row.label} row={row} meaning={summary.measures[row.label]} />
          ))}
        </Table>
      )}
      <p class="note">
        {isStale && <strong>The text or the map has changed since this test. </strong>}
        {rows[0] &&
          `The brackets hold the 95% interval, over ${count(rows[0].difference.count)} pairs of trials. A difference is bold if its interval does not contain 0. `}
        <a href={href({ experiment })}>See the whole experiment.</a>
      </p>
    </>
  );
}

function Line({ row, meaning }: { row: Row; meaning?: string }) {
  const { mean, low = -Infinity, high = Infinity } = row.difference;
  const plain = (value: number) => (row.isRate ? `${figure(100 * value)}%` : figure(value));
  const signed = (value: number) => (value > 0 ? "+" : "") + plain(value);
  return (
    <tr>
      <th scope="row" title={meaning}>
        {capitalised(words(row.label))}
      </th>
      <td>{plain(row.baseline)}</td>
      <td>{plain(row.own)}</td>
      <td>
        {low > 0 || high < 0 ? <strong>{signed(mean)}</strong> : signed(mean)}{" "}
        {Number.isFinite(low) && (
          <span class="note">
            ({signed(low)} to {signed(high)})
          </span>
        )}
      </td>
    </tr>
  );
}
