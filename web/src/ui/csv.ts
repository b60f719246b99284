type Leaves = Map<string, unknown>;

/** Nested values become columns such as pose.x and sensors.ranges.3. */
function flatten(value: unknown, name: string, leaves: Leaves): Leaves {
  if (value === null || value === undefined) return leaves;
  if (typeof value !== "object") return leaves.set(name, value);
  const single = Array.isArray(value) && value.length === 1;
  for (const [key, inner] of Object.entries(value)) {
    flatten(inner, single ? name : name ? `${name}.${key}` : key, leaves);
  }
  return leaves;
}

function cell(value: unknown): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = value.replace(/^[=+\-@\t\r]/, "'$&"); // or a spreadsheet would run it
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const csvLine = (values: unknown[]) => `${values.map(cell).join(",")}\n`;

export const csvFile = (parts: BlobPart[]) => new Blob(parts, { type: "text/csv" });

/** It has every column that any row has. */
export function csvOf(rows: object[]): Blob {
  const flat = rows.map((row) => flatten(row, "", new Map()));
  const names = new Set<string>();
  for (const row of flat) for (const name of row.keys()) names.add(name);
  const header = [...names];
  const lines = flat.map((row) => csvLine(header.map((name) => row.get(name))));
  return csvFile([csvLine(header), lines.join("")]);
}

/**
 * Text for a spreadsheet. Excel reads UTF-8 only after a byte order mark, and splits at semicolons
 * in the countries that write a decimal comma.
 */
export function spreadsheetOf(rows: string[][]): Blob {
  const separator = (1.5).toLocaleString().includes(",") ? ";" : ",";
  const lines = rows.map((row) => `${row.map(cell).join(separator)}\r\n`);
  return csvFile(["\uFEFF", ...lines]);
}
