const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const count = (value: number) => whole.format(value);

export function figure(value: number): string {
  const size = Math.abs(value);
  if (size > 0 && size < 1e-4) return value.toExponential(1).replaceAll("-", "−");
  return (size < 1000 ? short : whole).format(value || 0).replace("-", "−");
}

export const plural = (value: number, noun: string) =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** A name of the protocol, such as immediate_failure, as words. */
export const words = (name: string) => name.replace(/[_.]/g, " ");

/** A parameter with its value, as in "hebb_rate 0.2". */
export const paramText = (name: string, value: unknown) => `${name} ${value ?? "unset"}`;

export const paramsText = (params: object) =>
  Object.entries(params)
    .map(([name, value]) => paramText(name, value))
    .join(", ");

/** A spec's `map` is a name, or else the map itself. */
export const mapName = (map: unknown) =>
  typeof map === "string" ? `the map ${map}` : "a map of its own";

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

const calendar = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const dateAndTime = (milliseconds: number) => calendar.format(milliseconds);
