// A world under a camera, with mouse, touch and keys to pan and zoom it.

import type { ReadonlySignal } from "@preact/signals";
import { Maximize, Minus, Plus } from "lucide";
import type { ComponentChildren, RefObject } from "preact";
import { useRef } from "preact/hooks";
import { Button } from "../ui/button";
import { useShortcuts } from "../ui/shortcuts";
import type { Size } from "../ui/use-size";
import { type Camera, toWorld } from "./camera";
import { distance, type Point } from "./geometry";

/** Where the pointer is in the world, and how large a pixel is there. */
export interface Touch {
  at: Point;
  pixel: number;
  /** How near a thing must be to count as touched, which is further for a finger. */
  reach: number;
  shift: boolean;
}

export interface Drag {
  move(touch: Touch): void;
  drop(touch: Touch): void;
  cancel(): void;
}

interface ViewportProps {
  camera: Camera;
  size: ReadonlySignal<Size>;
  element: RefObject<HTMLDivElement | null>;
  /** Takes a press for its own drag; otherwise the press pans. */
  grab?(touch: Touch): Drag | undefined;
  /** A press and release that did not pan. */
  tap?(touch: Touch): void;
  /** Gives the cursor to show. */
  hover?(touch: Touch | null): string | undefined;
  children: ComponentChildren;
}

const reachPixels = ({ pointerType }: PointerEvent) => (pointerType === "touch" ? 20 : 10);

export function Viewport({ camera, size, element, grab, tap, hover, children }: ViewportProps) {
  const { current: press } = useRef({
    pointers: new Map<number, Point>(),
    drag: undefined as Drag | undefined,
    panning: false,
  });

  const onScreen = (event: MouseEvent): Point => {
    const { left, top } = (event.currentTarget as Element).getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const touchOf = (event: PointerEvent): Touch => {
    const framing = camera.framing(size.value);
    const at = toWorld(framing, size.value, onScreen(event));
    const pixel = 1 / framing.scale;
    return { at, pixel, reach: reachPixels(event) * pixel, shift: event.shiftKey };
  };

  const down = (event: PointerEvent) => {
    if (event.button === 2) return;
    element.current?.setPointerCapture(event.pointerId);
    press.pointers.set(event.pointerId, onScreen(event));
    press.drag?.cancel();
    press.panning = press.pointers.size > 1 || event.button === 1;
    press.drag = press.panning ? undefined : grab?.(touchOf(event));
  };

  const move = (event: PointerEvent) => {
    const [before, now] = [press.pointers.get(event.pointerId), onScreen(event)];
    if (!before) {
      (event.currentTarget as HTMLElement).style.cursor = hover?.(touchOf(event)) ?? "";
      return;
    }
    if (press.drag) return press.drag.move(touchOf(event));
    press.panning ||= distance(before, now) > reachPixels(event) / 2;
    if (!press.panning) return;
    const other = [...press.pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other)
      camera.zoom(size.value, distance(now, other) / (distance(before, other) || 1), other);
    else camera.pan(size.value, now[0] - before[0], now[1] - before[1]);
    press.pointers.set(event.pointerId, now);
  };

  const up = (event: PointerEvent) => {
    if (!press.pointers.delete(event.pointerId)) return;
    if (event.type === "pointercancel") press.drag?.cancel();
    else if (press.drag) press.drag.drop(touchOf(event));
    else if (!press.panning) tap?.(touchOf(event));
    press.drag = undefined;
  };

  const wheel = (event: WheelEvent) => {
    event.preventDefault();
    camera.zoom(size.value, wheelZoom(event), onScreen(event));
  };

  return (
    <div
      ref={element}
      class="viewport"
      onPointerDown={down}
      onPointerMove={move}
      onPointerUp={up}
      onPointerCancel={up}
      onPointerLeave={() => hover?.(null)}
      onWheel={wheel}
    >
      {children}
    </div>
  );
}

/** A trackpad's pinch comes as a wheel with Ctrl held, in smaller steps. */
export function wheelZoom({ deltaY, deltaMode, ctrlKey }: WheelEvent): number {
  return Math.exp(-deltaY * (deltaMode ? 0.05 : ctrlKey ? 0.01 : 0.002));
}

const PANS: Record<string, Point> = {
  "Shift+ArrowLeft": [60, 0],
  "Shift+ArrowRight": [-60, 0],
  "Shift+ArrowUp": [0, 60],
  "Shift+ArrowDown": [0, -60],
};

export function ZoomButtons({ camera, size }: Pick<ViewportProps, "camera" | "size">) {
  const zoom = (closer: boolean) => camera.zoom(size.value, closer ? 1.5 : 1 / 1.5);
  useShortcuts([
    { keys: ["+", "=", "-"], does: "Zoom in or out", run: (key) => zoom(key !== "-") },
    { keys: ["0"], does: "Fit the whole world", run: () => camera.reset() },
    {
      keys: Object.keys(PANS),
      does: "Pan",
      run: (key) => camera.pan(size.value, ...(PANS[key] as Point)),
    },
  ]);
  return (
    <>
      <Button quiet class="wide-only" icon={Plus} label="Zoom in" onClick={() => zoom(true)} />
      <Button quiet class="wide-only" icon={Minus} label="Zoom out" onClick={() => zoom(false)} />
      <Button quiet icon={Maximize} label="Fit the whole world" onClick={() => camera.reset()} />
    </>
  );
}
