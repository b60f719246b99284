import { computed, type ReadonlySignal, useComputed } from "@preact/signals";
import type { Pose } from "hebbd";
import { Crosshair, Layers as LayersIcon, Zap } from "lucide";
import { useMemo, useRef } from "preact/hooks";
import { remembered } from "../app/preferences";
import { Backdrop } from "../canvas/backdrop";
import { Camera } from "../canvas/camera";
import { Canvas, type Surface } from "../canvas/canvas";
import { type Colour, translucent } from "../canvas/palette";
import { circles, Pen } from "../canvas/pen";
import { Viewport, ZoomButtons } from "../canvas/viewport";
import { useThrottled } from "../playback/pacing";
import type { Playback } from "../playback/playback";
import { Button, Icon } from "../ui/button";
import { Check } from "../ui/form";
import { capitalised, words } from "../ui/format";
import { useShortcuts } from "../ui/shortcuts";
import { type Size, useSize } from "../ui/use-size";
import { pointOf } from "../worlds/trail";
import type { Layers } from "../worlds/world";
import { useDragging } from "./dragging";
import { drawRobot, drawTrail } from "./picture";

const TRAIL_MS = 250;

/** The layers that the user has switched, in any world. */
const switched = remembered<Record<string, boolean>>("layers", {});

const layerSettings = ({ world }: Playback) =>
  Object.entries({ trail: true, ...world.layers }).map(
    ([name, on]) => [name, switched.value[name] ?? on] as const,
  );

export const layersOf = (playback: Playback): Layers =>
  new Set(layerSettings(playback).flatMap(([name, on]) => (on ? [name] : [])));

/** It fits the world, and zooms out in large steps if the robot leaves it. */
export function cameraFor({ world, setting, shown }: Playback, twin?: Camera): Camera {
  const robot = () => pointOf(shown.value.pose as Pose);
  const margin = computed(() => {
    const [{ left, bottom, right, top }, [x, y]] = [world.bounds(setting.value), robot()];
    const outside = Math.max(left - x, x - right, bottom - y, y - top);
    const leap = Math.max(right - left, top - bottom) / 4;
    return outside > 0 ? leap * 2 ** Math.max(0, Math.ceil(Math.log2(outside / leap))) : 0;
  });
  const bounds = () => {
    const [{ left, bottom, right, top }, by] = [world.bounds(setting.value), margin.value];
    return { left: left - by, bottom: bottom - by, right: right + by, top: top + by };
  };
  return new Camera(bounds, robot, twin);
}

interface StageProps {
  playback: Playback;
  camera: Camera;
  colour?: Colour;
  /** Whether it has the camera's buttons and keys. */
  controls?: boolean;
}

export function Stage({ playback, camera, colour = "blue", controls = true }: StageProps) {
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const { ghost, carried, grab, hover } = useDragging(playback);
  const layers = useComputed(() => layersOf(playback));
  const progress = useComputed(() => ({
    moment: playback.shown.value,
    covered: playback.trail.covered.value,
  }));
  const settled = useThrottled(progress, TRAIL_MS);

  const paints = useMemo(() => {
    const backdrop = new Backdrop();
    const back = (surface: Surface) => {
      const [framing, setting] = [camera.framing(surface), playback.setting.value];
      backdrop.paint(surface, framing, [setting.scene, layers.value], (pen) =>
        playback.world.drawScene(pen, setting, layers.value),
      );
      Pen.draw(surface, framing, (pen) =>
        drawTrail(pen, playback, settled.value.moment, layers.value, colour),
      );
    };
    const front = (surface: Surface) =>
      Pen.draw(surface, camera.framing(surface), (pen) => {
        void progress.value;
        drawRobot(pen, playback, layers.value, colour);
        const { radius } = playback.world.robot(playback.setting.value);
        if (ghost.value) pen.robot(ghost.value, radius, translucent(pen.colours[colour], 0.6));
        if (carried.value) pen.stroke(circles([carried.value], 9 * pen.pixel), pen.colours.ink, 2);
      });
    return { back, front };
  }, [playback, camera, colour]);

  return (
    <div class="stage">
      <Viewport camera={camera} size={size} element={element} grab={grab} hover={hover}>
        <Canvas paint={paints.back} />
        <Canvas
          label={`The ${playback.details.peek().world}, with the robot and its trail`}
          paint={paints.front}
        />
      </Viewport>
      <DamageLabel playback={playback} />
      {controls && (
        <div class="stage-tools">
          <LayerMenu playback={playback} />
          <FollowButton camera={camera} size={size} />
          <ZoomButtons camera={camera} size={size} />
        </div>
      )}
    </div>
  );
}

function DamageLabel({ playback: { world, setting } }: { playback: Playback }) {
  const damage = world.damageIn(setting.value);
  return (
    <p class="damage-label" role="status" hidden={damage.length === 0}>
      <Icon of={Zap} /> {capitalised(damage.join(" · "))}
    </p>
  );
}

function FollowButton({ camera, size }: { camera: Camera; size: ReadonlySignal<Size> }) {
  const following = camera.following.value;
  const toggle = () => (following ? camera.hold(size.value) : camera.follow(size.value));
  useShortcuts([{ keys: ["c"], does: "Follow the robot", run: toggle }]);
  return (
    <Button quiet icon={Crosshair} label="Follow the robot" pressed={following} onClick={toggle} />
  );
}

function LayerMenu({ playback }: { playback: Playback }) {
  return (
    <details class="menu">
      <summary class="button quiet square" title="Layers" aria-label="Layers">
        <Icon of={LayersIcon} />
      </summary>
      <div class="panel">
        {layerSettings(playback).map(([name, on]) => (
          <Check
            key={name}
            checked={on}
            onChange={() => {
              switched.value = { ...switched.value, [name]: !on };
            }}
          >
            {capitalised(words(name))}
          </Check>
        ))}
      </div>
    </details>
  );
}
