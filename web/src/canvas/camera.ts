import { type Signal, signal } from "@preact/signals";
import type { Size } from "../ui/use-size";
import { type Bounds, clamp, type Point } from "./geometry";

/** The point of the world at the middle of the screen, and pixels to a unit. */
export interface Framing {
  x: number;
  y: number;
  scale: number;
}

export function fit({ left, bottom, right, top }: Bounds, { width, height }: Size): Framing {
  const margin = 0.1 * Math.min(width, height);
  const scale = Math.min((width - margin) / (right - left), (height - margin) / (top - bottom));
  return {
    x: (left + right) / 2,
    y: (bottom + top) / 2,
    scale: Number.isFinite(scale) ? scale : 1,
  };
}

export function toWorld({ x, y, scale }: Framing, size: Size, [left, top]: Point): Point {
  return [x + (left - size.width / 2) / scale, y - (top - size.height / 2) / scale];
}

export function toScreen({ x, y, scale }: Framing, size: Size, point: Point): Point {
  return [size.width / 2 + (point[0] - x) * scale, size.height / 2 - (point[1] - y) * scale];
}

/** What part of a world is on screen. Until it is moved, it fits the whole. */
export class Camera {
  private readonly moved: Signal<Framing | null>;
  /** Whether it keeps `subject` in the middle. */
  readonly following: Signal<boolean>;

  /** It pans, zooms and follows together with `twin`, if there is one. */
  constructor(
    private readonly bounds: () => Bounds,
    private readonly subject?: () => Point,
    twin?: Camera,
  ) {
    this.moved = twin?.moved ?? signal(null);
    this.following = twin?.following ?? signal(false);
  }

  framing(size: Size): Framing {
    const framing = this.moved.value ?? fit(this.bounds(), size);
    const [x, y] = (this.following.value && this.subject?.()) || [framing.x, framing.y];
    return { x, y, scale: framing.scale };
  }

  reset(): void {
    this.moved.value = null;
    this.following.value = false;
  }

  /** Stays where it is, and stops following. */
  hold(size: Size): void {
    this.pan(size, 0, 0);
  }

  follow(size: Size): void {
    if (!this.moved.value) this.zoom(size, 3);
    this.following.value = true;
  }

  pan(size: Size, right: number, down: number): void {
    const { x, y, scale } = this.framing(size);
    this.moved.value = { x: x - right / scale, y: y + down / scale, scale };
    this.following.value = false;
  }

  /** Keeps still what is under `anchor`, a point on screen. */
  zoom(size: Size, factor: number, anchor: Point = [size.width / 2, size.height / 2]): void {
    const before = this.framing(size);
    const whole = fit(this.bounds(), size).scale;
    const scale = clamp(before.scale * factor, whole / 16, whole * 2000);
    const [x, y] = toWorld(before, size, anchor);
    const shrink = before.scale / scale;
    this.moved.value = { x: x + (before.x - x) * shrink, y: y + (before.y - y) * shrink, scale };
  }
}
