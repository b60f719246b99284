import { useSignal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { Backdrop } from "../canvas/backdrop";
import { type Camera, toWorld } from "../canvas/camera";
import { Canvas, type Surface } from "../canvas/canvas";
import type { Point } from "../canvas/geometry";
import { roundStep } from "../canvas/geometry";
import { translucent } from "../canvas/palette";
import { circles, Pen, polyline } from "../canvas/pen";
import { type Touch, Viewport, ZoomButtons } from "../canvas/viewport";
import { figure } from "../ui/format";
import { useSize } from "../ui/use-size";
import { drawMap, type MazeMap } from "../worlds/maze/map";
import type { MapFault } from "./fault";
import { shapeOf } from "./parts";
import { type EditorState, partUnder, snapped, type Tool } from "./tools";

const EVERY_LAYER = new Set(["crumbs", "gates", "autopilot"]);
const GRID_PIXELS = 40;

export function Board({
  editor,
  tool,
  camera,
}: {
  editor: EditorState;
  tool: Tool;
  camera: Camera;
}) {
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const pointer = useSignal<Touch | null>(null);
  const { draft, selected, corner, fault } = editor;
  const backdrop = useMemo(() => new Backdrop(), []);

  const paintMap = (surface: Surface) => {
    const [map, framing] = [draft.map.value, camera.framing(surface)];
    backdrop.paint(surface, framing, [map], (pen) => drawMap(pen, map, EVERY_LAYER));
    Pen.draw(surface, framing, (pen) => {
      drawGrid(
        pen,
        toWorld(framing, surface, [0, surface.height]),
        toWorld(framing, surface, [surface.width, 0]),
      );
      pen.robot(map.start, 0, pen.colours.blue);
    });
  };
  const paintHandles = (surface: Surface) =>
    Pen.draw(surface, camera.framing(surface), (pen) => {
      if (fault.value) drawFault(pen, draft.map.value, fault.value);
      const shape = selected.value && shapeOf(draft.map.value, selected.value);
      if (shape) drawHandles(pen, shape);
      if (!corner.value) return;
      const end = pointer.value ? [snapped(draft.map.value, pointer.value, corner.value)] : [];
      drawHandles(pen, [corner.value, ...end]);
    });
  const hover = (touch: Touch | null) => {
    pointer.value = touch;
    if (tool.name !== "Select") return "crosshair";
    return touch && partUnder(draft.map.value, touch) ? "move" : undefined;
  };

  return (
    <div class="stage">
      <Viewport
        camera={camera}
        size={size}
        element={element}
        grab={(touch) => tool.grab?.(editor, touch)}
        tap={(touch) => tool.tap?.(editor, touch)}
        hover={hover}
      >
        <Canvas label="The map" paint={paintMap} />
        <Canvas label={fault.value && "The place of the fault"} paint={paintHandles} />
      </Viewport>
      <div class="stage-tools">
        <ZoomButtons camera={camera} size={size} />
      </div>
    </div>
  );
}

function drawFault(pen: Pen, map: MazeMap, { parts, at }: MapFault): void {
  const colour = pen.colours.vermilion;
  for (const part of parts) {
    const shape = shapeOf(map, part) ?? [];
    pen.stroke(shape.length > 1 ? polyline(shape) : circles(shape, 9 * pen.pixel), colour, 3.5);
  }
  if (!at) return;
  const ring = circles([at], 20 * pen.pixel);
  pen.fill(ring, translucent(colour, 0.2));
  pen.stroke(ring, colour, 2);
}

function drawHandles(pen: Pen, points: Point[]): void {
  pen.stroke(polyline(points), pen.colours.blue, 2.5);
  const handles = circles(points, (points.length > 1 ? 5 : 11) * pen.pixel);
  if (points.length > 1) pen.fill(handles, pen.colours.floor);
  pen.stroke(handles, pen.colours.blue, 2);
}

function drawGrid(pen: Pen, [left, bottom]: Point, [right, top]: Point): void {
  const step = roundStep(GRID_PIXELS * pen.pixel);
  const lines = new Path2D();
  for (let x = Math.ceil(left / step) * step; x < right; x += step)
    lines.rect(x, bottom, pen.pixel, top - bottom);
  for (let y = Math.ceil(bottom / step) * step; y < top; y += step)
    lines.rect(left, y, right - left, pen.pixel);
  pen.fill(lines, translucent(pen.colours.faint, 0.16));
  pen.label(
    `A square is ${figure(step)} units`,
    [left + 16 * pen.pixel, bottom + 16 * pen.pixel],
    pen.colours.muted,
    "left",
  );
}
