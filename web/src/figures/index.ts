// The figures of an experiment, for the report and the page alike.
import type { ExperimentFigure, ExperimentSummary } from "hebbd";
import { drawIntervals, drawOutcomes, drawSpread } from "./categories";
import { chooseFigures, mainOutcome } from "./choice";
import { drawHeatmap, drawMatrix } from "./heatmaps";
import { drawLines } from "./lines";
import { select } from "./results";
import { drawFields, drawPaths } from "./scenes";
import { standalone } from "./sheet";
import type { View } from "./view";

export interface FigureOptions {
  /** A click on a bar, point or cell gives its conditions' indices; on a path, its trial too. */
  onPick?: (conditions: number[], trial?: number) => void;
}

type Draw = (view: View, figure: ExperimentFigure) => SVGElement | undefined;

const KINDS: Record<ExperimentFigure["kind"], Draw> = {
  outcomes: drawOutcomes,
  intervals: drawIntervals,
  spread: drawSpread,
  lines: drawLines,
  heatmap: drawHeatmap,
  matrix: drawMatrix,
  paths: drawPaths,
  fields: drawFields,
};

function saveButton(svg: SVGElement, name: string): HTMLElement {
  const button = document.createElement("button");
  button.type = "button";
  button.textContent = "Save SVG";
  button.addEventListener("click", () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([standalone(svg)], { type: "image/svg+xml" }));
    link.download = `${name}.svg`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
  return button;
}

function frame(svg: SVGElement, title: string, fileName: string): HTMLElement {
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", title);
  for (const mark of svg.querySelectorAll("[aria-label]")) mark.removeAttribute("aria-label");
  Object.assign(svg.style, { maxWidth: "100%", height: "auto" });
  const text = document.createElement("span");
  text.textContent = title;
  const caption = document.createElement("figcaption");
  caption.append(text, " ", saveButton(svg, fileName));
  const figure = document.createElement("figure");
  figure.append(caption, svg);
  return figure;
}

/** Each is a detached `<figure>`: a caption with a button that saves it, and one SVG. */
export function drawFigures(
  summary: ExperimentSummary,
  { onPick }: FigureOptions = {},
): HTMLElement[] {
  const known = (name?: string) => (name && summary.coordinates.includes(name) ? name : undefined);
  const pick: View["pick"] =
    onPick &&
    ((conditions, trial) =>
      onPick(
        conditions.map((condition) => summary.conditions.indexOf(condition)),
        trial,
      ));
  return chooseFigures(summary).flatMap((figure, index) => {
    const conditions = select(summary, figure.where);
    if (!conditions.some((condition) => condition.trials > 0)) return [];
    const of = [figure.of ?? mainOutcome(summary)].flat();
    const [x, y, by] = [figure.x, figure.y, figure.by].map(known);
    const svg = KINDS[figure.kind]({ summary, conditions, of, x, y, by, pick }, figure);
    const fileName = `${summary.spec.name ?? "experiment"}-${index + 1}`;
    return svg ? [frame(svg, figure.title ?? figure.kind, fileName)] : [];
  });
}
