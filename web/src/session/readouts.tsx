import type { Playback } from "../playback/playback";
import { figure, plural } from "../ui/format";

const LONGEST_LIST = 7;

function textOf(value: unknown): string {
  if (value === null || value === undefined) return "none";
  if (typeof value === "number") return Number.isInteger(value) ? String(value) : figure(value);
  if (Array.isArray(value)) {
    if (Array.isArray(value[0])) return plural(value.length, "row");
    return value.length > LONGEST_LIST
      ? plural(value.length, "value")
      : value.map(textOf).join(", ");
  }
  if (typeof value !== "object") return String(value);
  return Object.entries(value)
    .map(([name, inner]) => `${name}: ${textOf(inner)}`)
    .join("\n");
}

/** Every field of the moment on show, so a new controller's own are here with no edit. */
export function Readouts({ playback }: { playback: Playback }) {
  const moment = playback.reading.value;
  return (
    <dl class="readouts">
      {playback.controller.fields
        .filter(({ name }) => name in moment)
        .map(({ name, meaning }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd class="value">{textOf(moment[name])}</dd>
            <dd class="note">{meaning.replaceAll("`", "")}</dd>
          </div>
        ))}
    </dl>
  );
}
