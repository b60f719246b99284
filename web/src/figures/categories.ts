// Figures with a row for each variant, or for each value of `y`.
import * as Plot from "@observablehq/plot";
import { words } from "../ui/format";
import { type Group, groupBy, type Point, pointsOf, poolDifferences, variantKey } from "./results";
import {
  outcomeColour,
  panel,
  picking,
  SHEET_WIDTH,
  seriesColour,
  sheet,
  swatches,
  textWidth,
} from "./sheet";
import type { View } from "./view";
import { describe, percent, placeName, quantityScale } from "./wording";

const FRAME = Plot.frame({ strokeOpacity: 0.3 });

/** The rows, and the options of panels that share them side by side. */
function layOut(view: View, panels: number, rowHeight = 28) {
  const key = view.y ?? variantKey(view.summary);
  const nameOf = (group: Group) =>
    placeName({ [key]: group.at[key] ?? null }) || `no ${words(key)}`;
  const names = groupBy(view.conditions, key).map(nameOf);
  const room = Math.min(320, Math.max(...names.map(textWidth)) + 16);
  const width = Math.min(560, (SHEET_WIDTH - room) / Math.max(1, panels));
  const options = (index: number) => ({
    width: width + (index === 0 ? room : 0),
    height: names.length * rowHeight + 54,
    marginLeft: index === 0 ? room : 14,
    y: { domain: names, label: null, tickSize: 0, axis: index === 0 ? ("left" as const) : null },
  });
  return { key, nameOf, options };
}

export function drawOutcomes(view: View) {
  const { key, nameOf, options } = layOut(view, 1);
  const groups = groupBy(view.conditions, key);
  const outcomes = view.summary.outcomes.map((outcome) => ({
    outcome,
    colour: outcomeColour(outcome),
    points: pointsOf(groups, outcome).filter((point) => point.value > 0),
  }));
  const bars = outcomes.flatMap(({ points, ...kind }) =>
    points.map((bar) => ({ ...bar, ...kind })),
  );
  const stack = { x: "value", y: nameOf, z: "colour" };
  const plot = panel("", {
    ...options(0),
    width: SHEET_WIDTH - 100,
    x: { ...quantityScale("trials", bars), domain: [0, 1], nice: false },
    color: { type: "identity" },
    marks: [
      Plot.barX(bars, {
        ...stack,
        fill: "colour",
        title: describe,
        render: picking(bars, view.pick),
      }),
      Plot.text(
        bars,
        Plot.stackX({
          ...stack,
          text: (bar: Point) => (bar.value > 0.06 ? percent(bar.value) : ""),
          fill: "#000",
          pointerEvents: "none",
        }),
      ),
    ],
  });
  const seen = outcomes.filter(({ points }) => points.length > 0);
  return sheet([[swatches(seen.map(({ outcome, colour }) => [words(outcome), colour]))], [plot]]);
}

/** The points of one of `count` series, each with its interval. */
function intervalMarks(
  view: View,
  points: Point[],
  nameOf: (group: Group) => string,
  index: number,
  count: number,
) {
  const colour = seriesColour(index, count);
  const row = { y: nameOf, dy: 9 * (index - (count - 1) / 2) };
  const render = picking(points, view.pick);
  return [
    Plot.ruleY(points, { ...row, x1: "low", x2: "high", stroke: colour, strokeWidth: 2 }),
    Plot.dot(points, { ...row, x: "value", fill: colour, r: 3.5, title: describe, render }),
  ];
}

function seriesKeys(view: View, series: Group[]): Parameters<typeof swatches>[0] {
  if (!view.by) return [];
  const name = (part: Group) => placeName(part.at) || `no ${words(view.by ?? "")}`;
  return series.map((part, index) => [name(part), seriesColour(index, series.length), "●"]);
}

export function drawIntervals(view: View) {
  const series = groupBy(view.conditions, view.by);
  const { key, nameOf, options } = layOut(view, view.of.length, 19 + 9 * series.length);
  const keys = seriesKeys(view, series);
  let hasPaper = false;
  const panels = view.of.map((quantity, place) => {
    const paperOf = (group: Group) => group.conditions[0]?.outcomes[quantity]?.paper;
    const all = pointsOf(groupBy(view.conditions, key), quantity);
    const published = key === variantKey(view.summary) ? all.filter((p) => paperOf(p) != null) : [];
    hasPaper ||= published.length > 0;
    const marks = series.flatMap((part, index) => {
      const points = pointsOf(groupBy(part.conditions, key, view.by), quantity);
      return intervalMarks(view, points, nameOf, index, series.length);
    });
    const paper = Plot.dot(published, { x: paperOf, y: nameOf, symbol: "diamond2", r: 5.5 });
    const x = { ...quantityScale(quantity, all), inset: 8 };
    return panel("", { ...options(place), x, marks: [FRAME, paper, ...marks] });
  });
  if (hasPaper && !view.by) keys.push(["ours, with its 95% interval", seriesColour(0), "●"]);
  if (hasPaper) keys.push(["the paper's", "currentColor", "◇"]);
  return sheet([[swatches(keys)], panels]);
}

/** Each later variant minus the first, on the same seeds. */
export function drawDifferences(whole: View) {
  const view = { ...whole, conditions: whole.conditions.filter((one) => one.difference) };
  if (view.conditions.length === 0) return undefined;
  const series = groupBy(view.conditions, view.by);
  const { key, nameOf, options } = layOut(view, view.of.length, 19 + 9 * series.length);
  const first = view.summary.spec.variants?.[0]?.name;
  const panels = view.of.map((quantity, place) => {
    const parts = series.map((part) =>
      pointsOf(groupBy(part.conditions, key, view.by), quantity, poolDifferences),
    );
    const all = parts.flat();
    const label = `${words(quantity)}: difference from ${first}${all[0]?.isRate ? " (points)" : ""}`;
    const x = { ...quantityScale(quantity, all), label, inset: 8 };
    const marks = parts.flatMap((points, index) =>
      intervalMarks(view, points, nameOf, index, series.length),
    );
    return panel("", { ...options(place), x, marks: [FRAME, Plot.ruleX([0]), ...marks] });
  });
  return sheet([[swatches(seriesKeys(view, series))], panels]);
}

/** How a quantity is spread over the values of `x`: a circle's area counts those that share one. */
export function drawSpread(view: View) {
  const { key, nameOf, options } = layOut(view, view.of.length, 44);
  const panels = view.of.map((quantity, place) => {
    const points = pointsOf(groupBy(view.conditions, key, view.x), quantity);
    const means = pointsOf(groupBy(view.conditions, key), quantity);
    const circles = { x: "value", y: nameOf, fill: seriesColour(0), fillOpacity: 0.55 };
    const most = groupBy(view.conditions, view.x).length;
    return panel("", {
      ...options(place),
      x: { ...quantityScale(quantity, points), inset: 18 },
      r: { domain: [0, most], range: [0, 19] },
      marks: [
        FRAME,
        Plot.dot(points, Plot.group({ r: "count", title: "count" }, circles)),
        Plot.tickX(means, { x: "value", y: nameOf, strokeWidth: 2, inset: 6, title: describe }),
      ],
    });
  });
  const circle = `each ${words(view.x ?? "condition")}; the area counts those that coincide`;
  const keys = swatches([
    [circle, seriesColour(0), "●"],
    ["all together", "currentColor", "|"],
  ]);
  return sheet([[keys], panels]);
}
