import { signal } from "@preact/signals";
import { type Framing, toScreen, toWorld } from "./camera";
import { fontLoaded, type Surface, surfaceOf } from "./canvas";
import { Pen } from "./pen";

/** A drawing that takes longer than this is not made again for every frame. */
const CHEAP_MS = 8;
/** After a slow drawing, the next one waits for this many times as long as it took. */
const REST = 5;

/**
 * A drawing that seldom changes, kept as a bitmap. While a slow one waits to be drawn again, its
 * last bitmap is moved and scaled into place, so that even a very large map pans smoothly.
 */
export class Backdrop {
  private readonly canvas = document.createElement("canvas");
  private readonly resting = signal(false);
  private drawn?: { key: unknown[]; framing: Framing; width: number; height: number };

  constructor() {
    // This turns off the GPU for the canvas, so that `paint` can measure what a drawing costs.
    this.canvas.getContext("2d", { willReadFrequently: true });
  }

  /** `draw` may depend on nothing but `inputs`. */
  paint(surface: Surface, framing: Framing, inputs: unknown[], draw: (pen: Pen) => void): void {
    const { width, height, colours } = surface;
    const key = [...inputs, ...Object.values(framing), width, height, colours, fontLoaded.value];
    const fresh = this.drawn?.key.every((each, at) => each === key[at]);
    if (fresh || this.resting.value) {
      this.copyTo(surface, framing);
      return;
    }
    const began = performance.now();
    Pen.draw(surfaceOf(this.canvas, surface), framing, draw);
    this.drawn = { key, framing, width, height };
    this.copyTo(surface, framing); // a canvas puts off its work until now
    const cost = performance.now() - began;
    if (cost < CHEAP_MS) return;
    this.resting.value = true;
    setTimeout(() => {
      this.resting.value = false;
    }, REST * cost);
  }

  private copyTo(surface: Surface, framing: Framing): void {
    const { drawn, canvas } = this;
    if (!drawn || canvas.width * canvas.height === 0) return;
    const [left, top] = toScreen(framing, surface, toWorld(drawn.framing, drawn, [0, 0]));
    const zoom = framing.scale / drawn.framing.scale / devicePixelRatio;
    const whole = (pixels: number) => Math.round(pixels * devicePixelRatio) / devicePixelRatio;
    surface.context.drawImage(
      canvas,
      whole(left),
      whole(top),
      zoom * canvas.width,
      zoom * canvas.height,
    );
  }
}
