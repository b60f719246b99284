// The part of a sweep's form that records fields over time.
import { Check, TextField, toggled } from "../ui/form";

export interface Curves {
  fields: string[];
  every: string;
}

export const NO_CURVES: Curves = { fields: [], every: "200" };

export const readCurves = ({ fields, every }: Curves) =>
  fields.length > 0 ? { fields, every: Number(every) } : undefined;

interface CurveChoiceProps {
  curves: Curves;
  offered: string[];
  onChange(curves: Curves): void;
}

export function CurveChoice({ curves, offered, onChange }: CurveChoiceProps) {
  return (
    <fieldset class="row wrapping">
      <legend>Curves over time</legend>
      {offered.map((field) => (
        <Check
          key={field}
          checked={curves.fields.includes(field)}
          onChange={() => onChange({ ...curves, fields: toggled(curves.fields, field) })}
        >
          {field}
        </Check>
      ))}
      {curves.fields.length > 0 && (
        <TextField
          label="Ticks between points"
          type="number"
          required
          min={1}
          value={curves.every}
          onInput={(every) => onChange({ ...curves, every })}
        />
      )}
    </fieldset>
  );
}
