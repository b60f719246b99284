import type { ExperimentRange, ParamInfo } from "hebbd";
import type { Value } from "../session/param-form";

const RANGE = /^(\S+)\s+to\s+(\S+)(?:\s+(?:by|step)\s+(\S+))?$/i;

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
  if (/\d,\d/.test(text) && /\s/.test(text.trim())) {
    throw new Error(
      `In the values of ${name}, write decimals with a point and put a space after each comma.`,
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
