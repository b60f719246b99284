import type { ExperimentSpec, ExperimentStatus } from "hebbd";
import { FlaskConical, Play, Plus } from "lucide";
import { useState } from "preact/hooks";
import { client, connections } from "../app/connection";
import { go, href } from "../app/route";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { count } from "../ui/format";
import { Empty, Pending } from "../ui/states";
import { Table } from "../ui/table";
import { useAsync } from "../ui/use-async";
import { useTitle } from "../ui/use-title";
import { nameOf } from "./names";
import { SweepForm } from "./sweep";

async function listExperiments(): Promise<ExperimentStatus[]> {
  const all: ExperimentStatus[] = [];
  let after: string | undefined;
  do {
    const { experiments, next } = await client.call("experiment.list", { after, limit: 1000 });
    all.push(...experiments);
    after = next ?? undefined;
  } while (after);
  return all;
}

export function Experiments() {
  const listed = useAsync(listExperiments, [connections.value], (all) =>
    all.some(({ state }) => state === "running") ? 700 : 4000,
  );
  const specs = useAsync(() => client.call("experiment.specs"), []).value?.specs ?? [];
  const [building, setBuilding] = useState(false);
  useTitle("Experiments");
  if (!listed.value) return <Pending of={listed} />;
  return (
    <div class="page narrow">
      <div class="page-heading">
        <h1>Experiments</h1>
        <Button primary icon={Plus} onClick={() => setBuilding(true)}>
          New sweep
        </Button>
      </div>
      {listed.value.length > 0 ? (
        <Table label="Experiments" headings={["Name", "World", "State", "Trials", "Seed"]}>
          {listed.value.map((each) => (
            <tr key={each.experiment}>
              <th scope="row">
                <a href={href({ experiment: each.experiment })}>{nameOf(each)}</a>
              </th>
              <td>{each.world}</td>
              <td>
                <Badge state={each.state} />
              </td>
              <td>
                {count(each.done)} <span class="note">of {count(each.total)}</span>
                {each.state === "running" && (
                  <progress aria-label="Progress" value={each.progress} />
                )}
              </td>
              <td>{each.seed}</td>
            </tr>
          ))}
        </Table>
      ) : (
        <Empty icon={FlaskConical} title="No experiments yet">
          <p>
            An experiment runs many trials and draws what they show. Build a sweep, or run one of
            those below.
          </p>
        </Empty>
      )}
      <h2 class="section-heading">Ready to run</h2>
      <div class="specs">
        {specs.map((spec) => (
          <BuiltIn key={spec.name} spec={spec} />
        ))}
      </div>
      {building && <SweepForm onClose={() => setBuilding(false)} />}
    </div>
  );
}

function BuiltIn({ spec: { name, description } }: { spec: ExperimentSpec }) {
  const start = async () =>
    go({ experiment: (await client.call("experiment.start", { name })).experiment });
  return (
    <article class="panel">
      <h3>{name}</h3>
      <Button icon={Play} label={`Run ${name}`} onClick={start}>
        Run
      </Button>
      <p class="note">{description}</p>
    </article>
  );
}
