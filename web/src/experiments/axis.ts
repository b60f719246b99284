import type { ExperimentRange, ParamInfo } from "hebbd";
import type { Value } from "../session/param-form";

const RANGE = /^(\S+)\s+to\s+(\S+)(?:\s+(?:by|step)\s+(\S+))?$/i;

/**
 * Whether a comma may be a decimal point, or may separate thousands. In "1,2,5" or "0.1,0.2" it
 * cannot.
 */
function hasDoubtfulComma(text: string): boolean {
  if (!/\d,\d/.test(text)) return false;
  return /[\s;]/.test(text) || /^[-−]?\d+,\d+$|^[-−]?\d{1,3}(,\d{3})+(\.\d+)?$|,0\d/.test(text);
}

/** Reads "1, 2, 5" or "0 to 1 by 0.1". The daemon judges whether the values are in range. */
export function readAxis({ name, type }: ParamInfo, text: string): Value[] | ExperimentRange {
  const number = (word: string) => {
    const value = Number(word.replace("−", "-"));
    if (!Number.isFinite(value))
      throw new Error(`The values of ${name} must be numbers, and “${word}” is not one.`);
    return value;
  };
  const [, from, to, step] = text.trim().match(RANGE) ?? [];
  if (from && to)
    return { from: number(from), to: number(to), step: step ? number(step) : undefined };
  if (hasDoubtfulComma(text.trim())) {
    throw new Error(
      `In the values of ${name}, write numbers as in 0.5 and 1500, and put a space after each comma between them.`,
    );
  }
  const literal = new Map<string, Value>([
    ["true", true],
    ["false", false],
    ["null", null],
  ]);
  return text
    .toLowerCase()
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map((word) =>
      literal.has(word) ? (literal.get(word) as Value) : type === "choice" ? word : number(word),
    );
}

const MOST_SHOWN = 8;

/** How many values an axis has, and those that there is room to show. */
export function previewOf(axis: Value[] | ExperimentRange): { size: number; text: string } {
  const { size, at } = Array.isArray(axis)
    ? { size: axis.length, at: (index: number) => axis[index] }
    : stepsOf(axis);
  const shown = Array.from({ length: Math.min(size, MOST_SHOWN) }, (_, index) => String(at(index)));
  if (size > MOST_SHOWN) shown.splice(-2, 2, "…", String(at(size - 1)));
  return { size, text: shown.join(" · ") };
}

/** As the daemon counts them. The slack keeps 0.3 in the range from 0 to 0.3 by 0.1. */
function stepsOf({ from, to, step = 1 }: ExperimentRange) {
  if (step <= 0 || to < from)
    throw new Error("A range must go upward, and its step must be above 0.");
  return {
    size: Math.floor((to - from) / step + 1e-9) + 1,
    at: (index: number) => Number((from + index * step).toFixed(12)),
  };
}

/** Something sensible to start from. */
export function suggestedValues({
  type,
  choices,
  default: usual,
  minimum = 0,
  maximum = 1,
}: ParamInfo): string {
  if (type === "boolean") return "true, false";
  if (type === "choice") return choices?.join(", ") ?? "";
  const whole = type === "integer";
  const around =
    typeof usual === "number" && usual !== 0
      ? [usual / 2, usual, usual * 2, usual * 4]
      : whole
        ? [0, 1, 2, 3]
        : [0, 0.1, 0.3, 1];
  const values = around
    .map((value) => (whole ? Math.round(value) : value))
    .filter((value) => value >= minimum && value <= maximum);
  return [...new Set(values)].join(", ");
}
