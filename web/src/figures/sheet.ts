// A sheet is one SVG that holds a figure's panels and its key, so that it is whole when saved.
import * as Plot from "@observablehq/plot";
import type { ExperimentCondition } from "hebbd";
import type { Group } from "./results";

const SVG = "http://www.w3.org/2000/svg";
export const SHEET_WIDTH = 900;
const FONT_SIZE = 12;
const TITLE_HEIGHT = 22;
const MARGIN_RIGHT = 18;

// Okabe and Ito's colours, which those who are colour-blind can tell apart.
const SERIES = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"];

const TURBO = Plot.scale({ color: { scheme: "turbo", domain: [0, 1], range: [0.08, 0.92] } });

/**
 * The colour of one of `count` series. The seventh has the colour of the text, because two built-in
 * experiments need seven. With more than seven, all are spread in order over a rainbow.
 */
export function seriesColour(index: number, count = 1): string {
  if (count > SERIES.length + 1) return TURBO.apply(index / (count - 1));
  return SERIES[index] ? `var(--series-${index + 1}, ${SERIES[index]})` : "currentColor";
}

// As on the page's badges.
const OUTCOME_SERIES: Record<string, number> = {
  optimal: 2,
  success: 2,
  detour: 4,
  failed: 1,
  timeout: 1,
  immediate_failure: 3,
};

export function outcomeColour(outcome: string): string {
  return seriesColour(OUTCOME_SERIES[outcome] ?? 5);
}

export interface Panel {
  element: SVGElement;
  width: number;
  height: number;
}

/** Which of a shape's trials it stands for, if not all of them. */
export interface Part {
  trial?: number;
  outcome?: string;
}

export type Pick = (conditions: ExperimentCondition[], part: Part) => void;

export function create(name: string, attributes: Record<string, string | number> = {}): SVGElement {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  return element;
}

function label(text: string, attributes: Record<string, string | number>): SVGElement {
  const element = create("text", { "text-anchor": "start", ...attributes });
  element.textContent = text;
  return element;
}

/** An estimate of a text's width, for use before the text is in the document. */
export function textWidth(text: string): number {
  return 0.58 * FONT_SIZE * text.length;
}

/** The right margin that keeps a label whole when it is centred on the end of the axis. */
export function roomForLabel(text: string): number {
  return Math.max(MARGIN_RIGHT, textWidth(text) / 2 + 2);
}

/**
 * As many of an axis's ticks as have room for their labels. `place` gives each one's x in pixels.
 */
export function spaced<Tick>(ticks: Tick[], place: (tick: Tick) => number): Tick[] {
  let free = -Infinity;
  return ticks
    .toSorted((a, b) => place(a) - place(b))
    .filter((tick) => {
      const half = textWidth(String(tick)) / 2 + 3;
      if (place(tick) - half < free) return false;
      free = place(tick) + half;
      return true;
    });
}

// Plot's own style sheet is dropped: a page's security policy may refuse it.
function unwrap(svg: Element, title: string, indent: number): Panel {
  const top = title ? TITLE_HEIGHT : 0;
  const content = create("g", { transform: `translate(0,${top})` });
  content.append(...[...svg.children].filter((child) => child.localName !== "style"));
  const element = create("g");
  element.append(label(title, { x: indent, y: 16, "font-weight": 600 }), content);
  const size = (name: string) => Number(svg.getAttribute(name));
  return { element, width: size("width"), height: size("height") + top + 8 };
}

export function panel(title: string, options: Plot.PlotOptions): Panel {
  const margins = { marginLeft: 52, marginRight: MARGIN_RIGHT, marginTop: 12, marginBottom: 42 };
  const merged = { ...margins, ...options, figure: false };
  return unwrap(Plot.plot(merged), title, merged.marginLeft);
}

export function colourRamp(color: Plot.ScaleOptions): Panel {
  const options = { color, width: 300, marginLeft: 52, marginRight: 18, ticks: 5 };
  const ramp = unwrap(Plot.legend(options), "", 0);
  ramp.element.setAttribute("text-anchor", "start");
  return ramp;
}

export function swatches(entries: [text: string, colour: string, mark?: string][]): Panel {
  const element = create("g");
  let [x, y] = [8, 16];
  for (const [text, fill, mark = "■"] of entries) {
    const width = textWidth(text) + 34;
    if (x + width > SHEET_WIDTH) [x, y] = [8, y + 18];
    element.append(label(mark, { x, y, fill, "font-size": 15 }), label(text, { x: x + 17, y }));
    x += width;
  }
  return { element, width: x, height: entries.length > 0 ? y + 10 : 0 };
}

/** Lays the rows out from the top, and wraps those that are too wide. */
export function sheet(rows: Panel[][]): SVGElement | undefined {
  const svg = create("svg", {
    fill: "currentColor",
    "font-family": "Helvetica, Arial, sans-serif",
    "font-size": FONT_SIZE,
    "text-anchor": "middle",
  });
  let [width, height] = [0, 0];
  for (const row of rows) {
    let [x, y] = [0, height];
    for (const part of row) {
      if (x > 0 && x + part.width > SHEET_WIDTH) [x, y] = [0, height];
      part.element.setAttribute("transform", `translate(${x},${y})`);
      svg.append(part.element);
      x += part.width;
      width = Math.max(width, x);
      height = Math.max(height, y + part.height);
    }
  }
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.setAttribute("width", String(width));
  svg.setAttribute("height", String(height));
  return svg.querySelector("[aria-label]") ? svg : undefined;
}

/** A mark's `render` option, which makes each of its shapes pick that shape's conditions. */
export function picking(data: (Group & Part)[], pick?: Pick): Plot.RenderFunction {
  return (index, scales, values, dimensions, context, next) => {
    const mark = next?.(index, scales, values, dimensions, context) ?? null;
    if (!mark || !pick) return mark;
    mark.setAttribute("cursor", "pointer");
    mark.addEventListener("click", ({ target }) => {
      const place = [...mark.children].findIndex((shape) => shape.contains(target as Node));
      const datum = data[index[place] ?? 0];
      if (datum) pick(datum.conditions, { trial: datum.trial, outcome: datum.outcome });
    });
    return mark;
  };
}

/** The sheet as a file for a paper: black ink on white, and no colour left to a style sheet. */
export function standalone(svg: SVGElement): string {
  const copy = svg.cloneNode(true) as SVGElement;
  copy.style.cssText = "background: #fff";
  for (const element of [copy, ...copy.querySelectorAll("*")]) {
    for (const name of ["fill", "stroke"]) {
      const paint = element.getAttribute(name)?.replace(/^var\(--[\w-]+, (.*)\)$/, "$1");
      if (paint) element.setAttribute(name, paint === "currentColor" ? "#000" : paint);
    }
  }
  return new XMLSerializer().serializeToString(copy);
}
