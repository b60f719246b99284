// The part of a sweep's form that changes parameters in the middle of each trial.
import type { ParamInfo, Schedule } from "hebbd";
import { X } from "lucide";
import { Button } from "../ui/button";
import { Select, TextField } from "../ui/form";
import { readAxis } from "./axis";
import { Values } from "./values";

/** As it was typed. Several ticks or several values make an axis of the sweep. */
export interface Change {
  name: string;
  ticks: string;
  values: string;
}

type Axis = ReturnType<typeof readAxis>;

const TICK = { name: "the tick", type: "integer" } as ParamInfo;

/** The value that the form suggests for each kind of damage. */
const SUGGESTED: Record<string, string> = {
  action_gain: "-1",
  sensor_loss: "0.5",
  sensor_stuck: "0.3",
  sensor_flip: "0.5",
  sensor_order: "shuffled",
};

/** The spec's schedule, and the axes that sweep it. */
export function readSchedule(changes: Change[], params: ParamInfo[]) {
  const axes: Record<string, Axis> = {};
  const firstOf = (name: string, axis: Axis) => {
    if (!Array.isArray(axis) || axis.length > 1) axes[name] = axis;
    return Array.isArray(axis) ? (axis[0] ?? null) : axis.from;
  };
  const schedule: Schedule = changes.map(({ name, ticks, values }, index) => {
    const param = params.find((each) => each.name === name);
    if (!param) throw new Error(`None of these controllers has ${name}, so remove its change.`);
    return {
      tick: Number(firstOf(`schedule.${index}.tick`, readAxis(TICK, ticks))),
      params: { [name]: firstOf(`schedule.${index}.${name}`, readAxis(param, values)) },
    };
  });
  return { schedule: schedule.length > 0 ? schedule : undefined, axes };
}

interface ChangesProps {
  changes: Change[];
  params: ParamInfo[];
  /** The names to list first. */
  damage: string[];
  onChange(changes: Change[]): void;
}

export function Changes({ changes, params, damage, onChange }: ChangesProps) {
  const live = params.filter((param) => param.live).map(({ name }) => name);
  const names = new Set([...damage.filter((name) => live.includes(name)), ...live.sort()]);
  const edit = (index: number, edits: Partial<Change>) =>
    onChange(changes.map((change, at) => (at === index ? { ...change, ...edits } : change)));
  const add = (name: string) => {
    const values = SUGGESTED[name] ?? String(params.find((each) => each.name === name)?.default);
    onChange([...changes, { name, values, ticks: changes.at(-1)?.ticks ?? "1000" }]);
  };
  return (
    <fieldset class="axes">
      <legend>Changes during each trial</legend>
      {changes.map(({ name, ticks, values }, index) => (
        <div key={index}>
          <div class="row ending">
            <TextField
              label="At tick"
              required
              value={ticks}
              onInput={(text) => edit(index, { ticks: text })}
            />
            <TextField
              label={`Set ${name} to`}
              required
              value={values}
              onInput={(text) => edit(index, { values: text })}
            />
            <Button
              quiet
              icon={X}
              label={`Remove the change of ${name}`}
              onClick={() => onChange(changes.filter((_, at) => at !== index))}
            />
          </div>
          <Values param={TICK} text={ticks} noun="tick" />
          {params
            .filter((param) => param.name === name)
            .map((param) => (
              <Values key={name} param={param} text={values} />
            ))}
        </div>
      ))}
      <Select
        label="Add a change"
        value=""
        options={[["", "Add damage, or another change…"], ...names]}
        onChange={add}
      />
      {changes.length > 0 && <p class="note">A list or a range of ticks or values is swept.</p>}
    </fieldset>
  );
}
