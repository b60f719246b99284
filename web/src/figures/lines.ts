// A quantity against `x`, with a line and its 95% band for each value of `by`.
import * as Plot from "@observablehq/plot";
import { type Group, groupBy, pointsOf } from "./results";
import {
  panel,
  picking,
  roomForLabel,
  SHEET_WIDTH,
  seriesColour,
  sheet,
  spaced,
  swatches,
} from "./sheet";
import type { View } from "./view";
import { CENTRED, coordinateName, describe, placeName, quantityScale, valueName } from "./wording";

const MARGIN_LEFT = 58;

/** `length` is the axis's, in pixels. */
function scaleFor(values: unknown[], length: number): Plot.ScaleOptions {
  if (!values.every((value) => typeof value === "number")) {
    const domain = values.map(valueName);
    const ticks = spaced(domain, (name) => (length * domain.indexOf(name)) / domain.length);
    return { type: "point", domain, ticks };
  }
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const isLog = least > 0 && most > 30 * least && values.length < 12;
  const scale = { type: isLog ? "symlog" : "linear", constant: least / 100 } as const;
  const place = Plot.scale({ x: { ...scale, domain: [least, most], range: [0, length] } });
  const ticks = isLog || values.length < 8 ? spaced(values, place.apply) : undefined;
  return { ...scale, ticks, tickFormat: String, inset: 8 };
}

export function drawLines(view: View) {
  const key = view.x;
  if (!key) return undefined;
  const values = groupBy(view.conditions, key).map((group) => group.at[key]);
  const width = Math.min(560, SHEET_WIDTH / Math.min(3, view.of.length));
  const scale = scaleFor(
    values.filter((value) => value !== null),
    width - MARGIN_LEFT - 34,
  );
  const x = (group: Group) => (scale.type === "point" ? valueName(group.at[key]) : group.at[key]);
  const series = groupBy(view.conditions, view.by);
  const panels = view.of.map((quantity) => {
    const marks = series.flatMap((part, index) => {
      const points = pointsOf(groupBy(part.conditions, view.by, key), quantity);
      const colour = seriesColour(index, series.length);
      // A variant that is not swept is drawn as a horizontal line, to compare the others with.
      if (values.length > 1 && groupBy(part.conditions, key).length === 1) {
        const level = { y: "value", stroke: colour, strokeWidth: 1.8, strokeDasharray: "5 4" };
        return [Plot.ruleY(points, { ...level, title: describe })];
      }
      if (scale.type !== "point") points.sort((a, b) => Number(x(a)) - Number(x(b)));
      const render = picking(points, view.pick);
      return [
        Plot.areaY(points, { x, y1: "low", y2: "high", fill: colour, fillOpacity: 0.18 }),
        Plot.line(points, { x, y: "value", stroke: colour, strokeWidth: 1.8 }),
        Plot.dot(points, { x, y: "value", fill: colour, r: 3, title: describe, render }),
      ];
    });

    return panel("", {
      width,
      height: 290,
      marginLeft: MARGIN_LEFT,
      marginRight: roomForLabel(valueName(values.at(-1))),
      x: { ...scale, ...CENTRED, label: coordinateName(key) },
      y: quantityScale(quantity, pointsOf(series, quantity)),
      marks,
    });
  });
  const named = view.by ? series : [];
  const keys = swatches(
    named.map((part, index) => [placeName(part.at), seriesColour(index, named.length)]),
  );
  return sheet([[keys], panels]);
}
