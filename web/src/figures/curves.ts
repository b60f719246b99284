// Fields over time, with a line and its 95% band for each value of `by`, and a panel for each of
// `y`.
import * as Plot from "@observablehq/plot";
import type { ExperimentCondition, ExperimentFigure } from "hebbd";
import { count, words } from "../ui/format";
import { plotOf } from "../worlds/plots";
import type { Mean } from "./intervals";
import { type Group, groupBy, type Point, poolBy } from "./results";
import { panel, picking, roomForLabel, SHEET_WIDTH, seriesColour, sheet, swatches } from "./sheet";
import type { View } from "./view";
import { CENTRED, placeName, quantityScale } from "./wording";

type Sample = Point & { tick: number };

function meansByTick({ curves }: ExperimentCondition, field: string): Map<number, Mean> {
  const curve = curves?.fields[field];
  const means = new Map<number, Mean>();
  curves?.ticks.forEach((tick, point) => {
    if (!curve?.count[point]) return;
    means.set(tick, {
      count: curve.count[point],
      mean: curve.mean[point] ?? 0,
      sd: curve.sd[point] ?? 0,
      low: curve.low[point] ?? undefined,
      high: curve.high[point] ?? undefined,
      is_rate: curve.is_rate,
    });
  });
  return means;
}

function samplesOf(group: Group, field: string): Sample[] {
  const means = new Map(group.conditions.map((one) => [one, meansByTick(one, field)]));
  const ticks = new Set([...means.values()].flatMap((each) => [...each.keys()]));
  return [...ticks]
    .sort((a, b) => a - b)
    .flatMap((tick) => {
      const estimate = poolBy(group.conditions, (one) => means.get(one)?.get(tick));
      return estimate ? [{ ...group, ...estimate, tick }] : [];
    });
}

function changesOf({ conditions }: Group): number[] {
  return [...new Set(conditions.flatMap((one) => one.curves?.changes ?? []))];
}

/** One range for all of a field's panels, so that they can be compared by eye. */
function extentOf(samples: Sample[]): [number, number] {
  return samples.reduce<[number, number]>(
    ([least, most], { low, high }) => [Math.min(least, low), Math.max(most, high)],
    [Infinity, -Infinity],
  );
}

export function drawCurves(view: View, figure: ExperimentFigure) {
  const { spec } = view.summary;
  const fields = [figure.of ?? spec.curves?.fields ?? []].flat();
  const series = groupBy(view.conditions, view.by).map((part) => placeName(part.at));
  const parts = groupBy(view.conditions, view.y);
  const width = SHEET_WIDTH / Math.min(3, parts.length);
  const x = {
    ...CENTRED,
    label: plotOf(spec.world).timeUnit,
    ticks: width / 90,
    zero: true,
  };
  const rows = fields.map((field) => {
    const drawn = parts.map((part) => ({
      part,
      lines: groupBy(part.conditions, view.by).map((line) => samplesOf(line, field)),
    }));
    const all = drawn.flatMap(({ lines }) => lines.flat());
    if (all.length === 0) return [];
    const y = { ...quantityScale(field, all), domain: extentOf(all) };
    const marginRight = roomForLabel(
      count(all.reduce((last, { tick }) => Math.max(last, tick), 0)),
    );
    return drawn.map(({ part, lines }) => {
      const marks = lines.flatMap((samples) => {
        const name = placeName(samples[0]?.at ?? {});
        const colour = seriesColour(series.indexOf(name), series.length);
        const band = { x: "tick", y1: "low", y2: "high", fill: colour, fillOpacity: 0.18 };
        const line = { x: "tick", y: "value", stroke: colour, strokeWidth: 1.8, z: null };
        const render = picking(samples.slice(0, 1), view.pick);
        return [
          Plot.areaY(samples, band),
          Plot.line(samples, { ...line, title: () => name || words(field), render }),
        ];
      });
      const changes = Plot.ruleX(changesOf(part), { strokeDasharray: "4 4" });
      const height = parts.length > 2 ? 220 : 300;
      const size = { width, height, marginLeft: 58, marginRight };
      return panel(placeName(part.at), { ...size, x, y, marks: [...marks, changes] });
    });
  });
  const keys: Parameters<typeof swatches>[0] = view.by
    ? series.map((name, index) => [name || "none", seriesColour(index, series.length)])
    : [];
  if (parts.some((part) => changesOf(part).length > 0)) {
    keys.push(["a scheduled change", "currentColor", "┊"]);
  }
  return sheet([[swatches(keys)], ...rows]);
}
