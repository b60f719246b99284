// The figures of an experiment, for the report and the page alike.
import type { ExperimentFigure, ExperimentSummary } from "hebbd";
import { download } from "../ui/files";
import { drawDifferences, drawIntervals, drawOutcomes, drawSpread } from "./categories";
import { chooseFigures, mainOutcome } from "./choice";
import { drawCurves } from "./curves";
import { drawHeatmap, drawMatrix } from "./heatmaps";
import { drawLines } from "./lines";
import { select } from "./results";
import { drawFields, drawPaths } from "./scenes";
import { type Part, standalone } from "./sheet";
import type { View } from "./view";

export interface FigureOptions {
  /** A click on a bar, point or cell gives its conditions' indices, and which of their trials. */
  onPick?: (conditions: number[], part: Part) => void;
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
  differences: drawDifferences,
  curve: drawCurves,
};

function saveButton(svg: SVGElement, name: string): HTMLElement {
  const button = document.createElement("button");
  button.type = "button";
  button.textContent = "Save SVG";
  button.addEventListener("click", () =>
    download(`${name}.svg`, new Blob([standalone(svg)], { type: "image/svg+xml" })),
  );
  return button;
}

function frame(svg: SVGElement, title: string, fileName: string): HTMLElement {
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", title);
  for (const mark of svg.querySelectorAll("[aria-label]")) mark.removeAttribute("aria-label");
  Object.assign(svg.style, { maxWidth: "100%", height: "auto" });
  svg.style.setProperty("--width", `${svg.getAttribute("width")}px`);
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
    ((conditions, part) => {
      const picked = new Set(conditions);
      onPick(
        summary.conditions.flatMap((each, index) => (picked.has(each) ? [index] : [])),
        part,
      );
    });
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
