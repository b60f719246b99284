import type { ExperimentSpec } from "hebbd";
import { FlaskConical, Play, Plus } from "lucide";
import { useState } from "preact/hooks";
import { client, connections } from "../app/connection";
import { everyPage } from "../app/listing";
import { go, href } from "../app/route";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { count } from "../ui/format";
import { usePages } from "../ui/pages";
import { Empty, Pending } from "../ui/states";
import { ROWS_A_PAGE, Table } from "../ui/table";
import { useAsync } from "../ui/use-async";
import { useTitle } from "../ui/use-title";
import { nameOf } from "./names";
import { SweepForm } from "./sweep";

const listExperiments = () =>
  everyPage(
    (params) => client.call("experiment.list", params),
    (page) => page.experiments,
  );

export function Experiments() {
  const listed = useAsync(
    listExperiments,
    [connections.value],
    (all) => all.length + (all.some(({ state }) => state === "running") ? 700 : 4000),
  );
  const specs = useAsync(() => client.call("experiment.specs"), []).value?.specs ?? [];
  const [building, setBuilding] = useState(false);
  const { shown, pager } = usePages(listed.value ?? [], ROWS_A_PAGE, undefined, "experiments");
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
          {shown.map((each) => (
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
      {pager}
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
      <Button once icon={Play} label={`Run ${name}`} onClick={start}>
        Run
      </Button>
      <p class="note">{description}</p>
    </article>
  );
}
