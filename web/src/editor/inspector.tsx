import { ArrowLeftRight, Trash2 } from "lucide";
import type { Point } from "../canvas/geometry";
import { Button } from "../ui/button";
import { Field, Select } from "../ui/form";
import { GATE_COLOURS } from "../worlds/maze/map";
import { nameOf, reshaped, shapeOf, withGate, without } from "./parts";
import type { EditorState } from "./tools";

const DEGREE = Math.PI / 180;

function NumberField({
  label,
  value,
  onChange,
}: {
  label: string;
  value: number;
  onChange(value: number): void;
}) {
  return (
    <Field label={label}>
      <input
        type="number"
        step="any"
        value={Number(value.toPrecision(7))}
        onChange={({ currentTarget: { valueAsNumber } }) =>
          Number.isFinite(valueAsNumber) && onChange(valueAsNumber)
        }
      />
    </Field>
  );
}

export function removeSelected({ draft, selected }: EditorState): void {
  if (selected.value) draft.edit(without(draft.map.value, selected.value));
  selected.value = undefined;
}

/** The selected part's exact numbers. */
export function Inspector({ editor }: { editor: EditorState }) {
  const { draft } = editor;
  const [map, part] = [draft.map.value, editor.selected.value];
  const shape = part && shapeOf(map, part);
  if (!part || !shape)
    return (
      <p class="note">Select something to see its numbers. The keys [ and ] go through them all.</p>
    );
  const gate = part.kind === "gate" ? map.gates?.[part.index] : undefined;
  const { start, goal } = map;
  const move = (end: number, to: Point) =>
    draft.edit(
      reshaped(
        map,
        part,
        shape.map((point, at) => (at === end ? to : point)),
      ),
    );
  const suffix = (end: number) => (shape.length > 1 ? end + 1 : "");
  return (
    <>
      <h3>{nameOf(part)}</h3>
      <div class="fields">
        {shape.flatMap(([x, y], end) => [
          <NumberField
            key={`x${suffix(end)}`}
            label={`x${suffix(end)}`}
            value={x}
            onChange={(value) => move(end, [value, y])}
          />,
          <NumberField
            key={`y${suffix(end)}`}
            label={`y${suffix(end)}`}
            value={y}
            onChange={(value) => move(end, [x, value])}
          />,
        ])}
        {part.kind === "start" && (
          <NumberField
            label="Heading in degrees"
            value={start.heading / DEGREE}
            onChange={(value) =>
              draft.edit({ ...map, start: { ...start, heading: value * DEGREE } })
            }
          />
        )}
        {part.kind === "goal" && goal && (
          <NumberField
            label="Radius"
            value={goal.radius}
            onChange={(radius) => draft.edit({ ...map, goal: { ...goal, radius } })}
          />
        )}
        {gate && (
          <>
            <Field label="Gate's name">
              <input
                maxLength={63}
                value={gate.name}
                onChange={({ currentTarget }) =>
                  draft.edit(withGate(map, part.index, { name: currentTarget.value }))
                }
              />
            </Field>
            <Field label="Kind">
              <Select
                value={gate.kind}
                options={Object.keys(GATE_COLOURS)}
                onChange={(kind) => draft.edit(withGate(map, part.index, { kind }))}
              />
            </Field>
          </>
        )}
      </div>
      <div class="row">
        {gate && (
          <Button
            icon={ArrowLeftRight}
            onClick={() => draft.edit(reshaped(map, part, [...shape].reverse()))}
          >
            Reverse
          </Button>
        )}
        {part.kind !== "start" && (
          <Button icon={Trash2} onClick={() => removeSelected(editor)}>
            Remove
          </Button>
        )}
      </div>
    </>
  );
}
