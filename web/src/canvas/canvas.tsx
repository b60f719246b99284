import { effect, signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Size, useSize } from "../ui/use-size";
import { FONT, type Palette, palette } from "./palette";

/** Somewhere to draw, in CSS pixels. */
export interface Surface extends Size {
  context: CanvasRenderingContext2D;
  colours: Palette;
}

export type Paint = (surface: Surface) => void;

export const fontLoaded = signal(false);
document.fonts.addEventListener("loadingdone", () => {
  fontLoaded.value = true;
});

/** Sizes and clears a canvas. */
export function surfaceOf(
  canvas: HTMLCanvasElement,
  size: Size,
  density = devicePixelRatio,
): Surface {
  const [width, height] = [Math.round(size.width * density), Math.round(size.height * density)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.setTransform(density, 0, 0, density, 0, 0);
  context.clearRect(0, 0, size.width + 1, size.height + 1);
  context.lineCap = "round";
  context.lineJoin = "round";
  return { ...size, context, colours: palette.value };
}

/** Runs `work` on the next animation frame, and on one after any signal that it read changes. */
export function onFrames(work: () => void): () => void {
  let stopWatching = () => {};
  let request = requestAnimationFrame(run);
  function run() {
    stopWatching();
    let done = false;
    stopWatching = effect(() => {
      if (done) request = requestAnimationFrame(run);
      else work();
      done = true;
    });
  }
  return () => {
    cancelAnimationFrame(request);
    stopWatching();
  };
}

interface CanvasProps {
  /** What it shows, for those who cannot see it. Left out, it is decoration. */
  label?: string;
  class?: string;
  paint: Paint;
}

/** A canvas that CSS sizes, and that repaints when the signals which `paint` reads change. */
export function Canvas({ label, paint, ...props }: CanvasProps) {
  const element = useRef<HTMLCanvasElement>(null);
  const size = useSize(element);
  useLayoutEffect(
    () =>
      onFrames(() => {
        void fontLoaded.value;
        if (size.value.width > 0 && element.current) paint(surfaceOf(element.current, size.value));
      }),
    [paint, size],
  );
  const naming = label ? ({ role: "img", "aria-label": label } as const) : {};
  return <canvas ref={element} class={props.class} {...naming} />;
}

export function write(
  { context }: Surface,
  text: string,
  [x, y]: readonly [number, number],
  colour: string,
  align: CanvasTextAlign = "center",
): void {
  context.font = FONT;
  context.fillStyle = colour;
  context.textAlign = align;
  context.textBaseline = "middle";
  context.fillText(text, x, y);
}
