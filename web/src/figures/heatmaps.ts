// Grids of colour: over two coordinates, or over the rows and columns of an averaged field.
import * as Plot from "@observablehq/plot";
import { words } from "../ui/format";
import { coordinatesOf, groupBy, measureAt, type Point, pointsOf, pool } from "./results";
import { colourRamp, type Panel, panel, picking, SHEET_WIDTH, sheet, spaced } from "./sheet";
import type { View } from "./view";
import { coordinateName, describe, placeName, quantityScale, rounded, valueName } from "./wording";

interface Grid {
  title: string;
  cells: Point[];
}

function extent(cells: Point[]): [number, number] {
  if (cells[0]?.isRate) return [0, 1];
  return cells.reduce<[number, number]>(
    ([low, high], { value }) => [Math.min(low, value), Math.max(high, value)],
    [0, Number.MIN_VALUE],
  );
}

/** `grids` share one scale of colour. `x` and `y` name the cells' places in their `at`. */
function drawGrids(view: View, quantity: string, grids: Grid[], x: string, y: string): Panel[][] {
  const all = grids.flatMap((grid) => grid.cells);
  if (all.length === 0) return [];
  const [low, high] = extent(all);
  const { label, tickFormat } = quantityScale(quantity, all);
  const color = { scheme: "viridis", domain: [low, high], label, tickFormat } as const;
  const axis = (name: string) => {
    const domain = [...new Set(all.map((cell) => valueName(cell.at[name])))];
    if (domain.every((value) => Number.isFinite(+value))) domain.sort((a, b) => +a - +b);
    return { type: "band" as const, domain, label: coordinateName(name), padding: 0, tickSize: 0 };
  };
  const [columns, rows] = [axis(x), axis(y)];
  const width = grids.length > 2 ? SHEET_WIDTH / 3 : 380;
  const side = (width - 70) / columns.domain.length;
  const lefts = new Map(columns.domain.map((name, index) => [name, side * index]));
  const across = { ...columns, ticks: spaced(columns.domain, (name) => lefts.get(name) ?? 0) };
  const every = Math.ceil(rows.domain.length / 12);
  const down = { ...rows, ticks: rows.domain.filter((_, index) => index % every === 0) };
  const place = { x: (c: Point) => valueName(c.at[x]), y: (c: Point) => valueName(c.at[y]) };
  const number = {
    ...place,
    text: ({ value, isRate }: Point) =>
      isRate ? (100 * value).toFixed(0) : high < 10 ? value.toFixed(2) : rounded(value),
    fontSize: 10.5,
    pointerEvents: "none",
  };
  const isBright = (cell: Point) => cell.value > low + 0.6 * (high - low);
  const panels = grids.map(({ title, cells }) =>
    panel(title, {
      width,
      height: Math.min(420, Math.max(60, Math.min(side, 44) * down.domain.length)) + 46,
      marginTop: 4,
      x: across,
      y: down,
      color,
      marks: [
        Plot.cell(cells, {
          ...place,
          fill: "value",
          shapeRendering: "crispEdges",
          title: describe,
          render: picking(cells, view.pick),
        }),
        side < 26 ? null : Plot.text(cells, { ...number, filter: isBright, fill: "#000" }),
        side < 26
          ? null
          : Plot.text(cells, { ...number, filter: (c) => !isBright(c), fill: "#fff" }),
      ],
    }),
  );
  return [[colourRamp(color)], panels];
}

export function drawHeatmap(view: View) {
  const { x, y } = view;
  if (!x || !y) return undefined;
  // A variant that has neither parameter has no place in the grid.
  const placed = view.conditions.filter((each) =>
    [x, y].some((name) => (coordinatesOf(each)[name] ?? null) !== null),
  );
  const rows = view.of.flatMap((quantity) => {
    const grids = groupBy(placed, view.by).map((part) => ({
      title: placeName(part.at),
      cells: pointsOf(groupBy(part.conditions, y, x), quantity),
    }));
    return drawGrids(view, quantity, grids, x, y);
  });
  return sheet(rows);
}

/** Here `x` and `y` are only what to call the field's columns and rows. */
export function drawMatrix(view: View, { x = "column", y = "row" }) {
  const grids = groupBy(view.conditions, view.by).flatMap(({ at, conditions }) =>
    view.of.map((path) => {
      const shape = conditions.map((one) => measureAt(one, path)).find(Array.isArray) ?? [];
      const cells = shape.flatMap((columns: unknown, row) =>
        (Array.isArray(columns) ? columns : []).flatMap((_, column) => {
          const estimate = pool(conditions, `${path}.${row}.${column}`);
          return estimate ? [{ ...estimate, conditions, at: { [y]: row, [x]: column } }] : [];
        }),
      );
      const part = view.of.length > 1 ? words(path.split(".").at(-1) ?? "") : "";
      return { title: [part, placeName(at)].filter(Boolean).join(", "), cells };
    }),
  );
  return sheet(drawGrids(view, view.of[0]?.split(".")[0] ?? "", grids, x, y));
}
