import type { ControllerInfo, ParamInfo, Params } from "hebbd";
import { X } from "lucide";
import { useState } from "preact/hooks";
import { controllerInfo, selfDrivingControllers, worlds } from "../app/catalogue";
import { client } from "../app/connection";
import { go } from "../app/route";
import { useControllers, useRuleNames } from "../session/controllers";
import { MapField, mapParams, useMaps, WorldField } from "../session/map-choice";
import { useNameAndSeed } from "../session/name-and-seed";
import { shortened } from "../session/names";
import { keptBy, ParamForm } from "../session/param-form";
import { Button } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { Check, Problem, Select, TextField, toggled } from "../ui/form";
import { useAsync } from "../ui/use-async";
import { worldNamed } from "../worlds/worlds";
import { readAxis, suggestedValues } from "./axis";
import { CurveChoice, type Curves, NO_CURVES, readCurves } from "./curves";
import { type Change, Changes, readSchedule } from "./schedule";
import { Values } from "./values";

interface Sweep {
  world: string;
  map?: string;
  controllers: string[];
  /** What was typed for each swept parameter. */
  axes: Record<string, string>;
  params: Params;
  changes: Change[];
  curves: Curves;
}

const sweepOf = (world: string): Sweep => ({
  world,
  controllers: [controllerInfo(world).name],
  axes: {},
  params: {},
  changes: [],
  curves: NO_CURVES,
});

function paramsOf(controllers: ControllerInfo[]): ParamInfo[] {
  const all = controllers.flatMap(({ params }) => params);
  return all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
}

export function SweepForm({ onClose }: { onClose(): void }) {
  const [sweep, setSweep] = useState(() => sweepOf(worlds()[0]?.name ?? ""));
  const { name, seed, fields } = useNameAndSeed();
  const [trials, setTrials] = useState("100");
  const [paired, setPaired] = useState(false);
  const [error, setError] = useState<unknown>();
  const { world, map, controllers } = sweep;
  const change = (changes: Partial<Sweep>) => setSweep({ ...sweep, ...changes });
  const base = useAsync(() => mapParams(map), [map]).value;
  const maps = useMaps(world);
  const rules = useRuleNames();
  const described = useControllers(world, controllers, map);
  const offered = [
    ...selfDrivingControllers(world),
    ...rules.filter((rule) => controllers.includes(rule)),
  ];
  const params = paramsOf(described.value);
  const fixed = params.filter((param) => !(param.name in sweep.axes));
  const swept = Object.keys(sweep.axes).flatMap(
    (axis) => params.find((param) => param.name === axis) ?? [],
  );

  const start = async () => {
    if (controllers.length === 0) throw new Error("Choose at least one controller.");
    if (described.value.length < controllers.length)
      throw described.error ?? new Error("The daemon is still reading a rule. Try again.");
    const { schedule, axes: scheduled } = readSchedule(sweep.changes, params);
    const axes = {
      ...Object.fromEntries(
        swept.map((param) => [param.name, readAxis(param, sweep.axes[param.name] ?? "")]),
      ),
      ...scheduled,
    };
    const spec = {
      name: name ?? (shortened(Object.keys(axes).join(" × ")) || undefined),
      world,
      map,
      controllers,
      axes,
      params: keptBy(fixed, sweep.params),
      schedule,
      curves: readCurves(sweep.curves),
      trials: Number(trials),
      paired: (paired && controllers.length > 1) || undefined,
    };
    go({
      experiment: (await client.call("experiment.start", { spec, seed })).experiment,
    });
  };

  return (
    <FormDialog
      title="New sweep"
      verb="Start"
      onSubmit={start}
      onError={setError}
      onClose={onClose}
    >
      <div class="fields">
        <WorldField world={world} onChange={(value) => setSweep(sweepOf(value))} />
        <MapField maps={maps} map={map} onChange={(value) => change({ map: value })} />
      </div>
      <fieldset class="row wrapping">
        <legend>Controllers to compare</legend>
        {offered.map((each) => (
          <Check
            key={each}
            checked={controllers.includes(each)}
            onChange={() => change({ controllers: toggled(controllers, each) })}
          >
            {each}
          </Check>
        ))}
        <Select
          label="Add a rule"
          value=""
          options={[["", "Add a rule…"], ...rules.filter((rule) => !controllers.includes(rule))]}
          onChange={(rule) => change({ controllers: [...controllers, rule] })}
        />
      </fieldset>
      <Problem error={described.error} />
      {controllers.length > 1 && (
        <Check checked={paired} onChange={() => setPaired(!paired)}>
          Use the same seeds, and show the differences
        </Check>
      )}
      <Axes swept={swept} others={fixed} axes={sweep.axes} onChange={(axes) => change({ axes })} />
      <Changes
        changes={sweep.changes}
        params={params}
        damage={Object.keys(worldNamed(world).undamaged)}
        onChange={(changes) => change({ changes })}
      />
      <CurveChoice
        curves={sweep.curves}
        offered={worldNamed(world).curves}
        onChange={(curves) => change({ curves })}
      />
      <div class="fields">
        <TextField
          label="Trials of each"
          type="number"
          required
          min={1}
          value={trials}
          onInput={setTrials}
        />
        {fields}
      </div>
      <details>
        <summary>Fixed parameters</summary>
        <ParamForm
          params={fixed}
          base={base}
          changes={sweep.params}
          error={error}
          onChange={(values) => change({ params: values })}
        />
      </details>
    </FormDialog>
  );
}

interface AxesProps {
  swept: ParamInfo[];
  others: ParamInfo[];
  axes: Sweep["axes"];
  onChange(axes: Sweep["axes"]): void;
}

function Axes({ swept, others, axes, onChange }: AxesProps) {
  const add = (name: string) => {
    const param = others.find((each) => each.name === name);
    if (param) onChange({ ...axes, [name]: suggestedValues(param) });
  };
  const drop = (name: string) =>
    onChange(Object.fromEntries(Object.entries(axes).filter(([axis]) => axis !== name)));
  return (
    <fieldset class="axes">
      <legend>Parameters to sweep</legend>
      {swept.map((param) => {
        const { name, unit, meaning } = param;
        return (
          <div key={name} title={meaning}>
            <div class="row ending">
              <TextField
                label={unit ? `${name} (${unit})` : name}
                required
                value={axes[name] ?? ""}
                onInput={(text) => onChange({ ...axes, [name]: text })}
              />
              <Button quiet icon={X} label={`Stop sweeping ${name}`} onClick={() => drop(name)} />
            </div>
            <Values param={param} text={axes[name] ?? ""} />
          </div>
        );
      })}
      <Select
        label="Add a parameter to sweep"
        value=""
        options={[["", "Add a parameter…"], ...others.map(({ name }) => name).sort()]}
        onChange={add}
      />
      <p class="note">
        Write a list, as in “1, 2, 5”, or a range, as in “0 to 1 by 0.1”. Every combination is run.
      </p>
    </fieldset>
  );
}
