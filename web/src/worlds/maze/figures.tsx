import { type ReadonlySignal, useComputed } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { Backdrop } from "../../canvas/backdrop";
import { fit } from "../../canvas/camera";
import { Canvas, type Paint, type Surface } from "../../canvas/canvas";
import { diverging, translucent } from "../../canvas/palette";
import { circles, Pen } from "../../canvas/pen";
import type { Playback } from "../../playback/playback";
import type { Moment } from "../../playback/rows";
import { useRecent } from "../../playback/use-recent";
import { usePages } from "../../ui/pages";
import { Figure } from "../figure";
import type { MazeFields, MazeSetting } from "./fields";
import { drawWalls, mapBounds } from "./map";
import { drawBumperFan, drawCrumbFan, drawRadar, drawRayFan } from "./sensors";
import { drawMotors, drawSteering, drawWeights } from "./weights";

/** The paper's number, and as many as fit in a row. */
const FEATURES_A_PAGE = 7;
/** About a lap and a half of the default track. */
const LATELY = { fields: ["pose", "features"], rows: 160, every: 15 };

interface Props {
  playback: Playback;
}

const fieldsOf = ({ reading }: Playback) => reading.value as MazeFields;
const settingOf = ({ setting }: Playback) => setting.value as unknown as MazeSetting;

/** Whether its features have weights on the crumb sensors. */
const seesCrumbs = ({ reading }: Playback) =>
  Boolean((reading.peek() as MazeFields).network?.encoder_weights);

export function Figures({ playback }: Props) {
  const { network, features } = playback.reading.peek() as MazeFields;
  return (
    <>
      <Senses playback={playback} />
      {Boolean(features?.length) && <Features playback={playback} />}
      {network?.ray_weights || network?.feature_weights ? (
        <Steering playback={playback} />
      ) : (
        <LastAction playback={playback} />
      )}
    </>
  );
}

function Labelled({ name, paint }: { name: string; paint: Paint }) {
  return (
    <div>
      <Canvas class="fan" label={name} paint={paint} />
      <span aria-hidden="true">{name}</span>
    </div>
  );
}

function Senses({ playback }: Props) {
  const { scene, params } = settingOf(playback);
  const crumbs = (read: (fields: MazeFields) => number[] | undefined) => (surface: Surface) =>
    drawCrumbFan(surface, read(fieldsOf(playback)) ?? [], params, (value) =>
      translucent(surface.colours.orange, value),
    );
  const rebuiltRays = (surface: Surface) => {
    const activations = fieldsOf(playback).ray_reconstruction ?? [];
    const ranges = activations.map((activation) => (1 - activation) * params.ray_length);
    drawRayFan(surface, scene.robot, ranges);
  };
  const rays = (surface: Surface) => {
    const { sensors, ray_damage } = fieldsOf(playback);
    drawRayFan(surface, scene.robot, sensors.ranges, ray_damage);
  };
  const { reconstruction, ray_reconstruction, sensors } = playback.reading.peek() as MazeFields;
  const hasCrumbs = Boolean(scene.crumbs?.length) && sensors.crumbs.length > 0;
  const rebuilt = reconstruction ? "crumbs" : ray_reconstruction && "ranges";
  return (
    <Figure
      title="What it senses"
      caption={`As the robot sees it, facing up.${rebuilt ? ` The ${rebuilt} are rebuilt from the features alone.` : ""}`}
    >
      <div class="fans">
        <Labelled name="Rangefinders" paint={rays} />
        {ray_reconstruction && <Labelled name="Rebuilt" paint={rebuiltRays} />}
        {sensors.radar && (
          <Labelled
            name="Goal radar"
            paint={(surface) => drawRadar(surface, fieldsOf(playback).sensors.radar ?? [])}
          />
        )}
        {sensors.bumpers && (
          <Labelled
            name="Bumpers"
            paint={(surface) => drawBumperFan(surface, fieldsOf(playback).sensors.bumpers ?? [])}
          />
        )}
        {hasCrumbs && <Labelled name="Crumbs" paint={crumbs(({ sensors }) => sensors.crumbs)} />}
        {reconstruction && (
          <Labelled name="Rebuilt" paint={crumbs(({ reconstruction }) => reconstruction)} />
        )}
      </div>
    </Figure>
  );
}

function Features({ playback }: Props) {
  const total = useComputed(() => fieldsOf(playback).features?.length ?? 0).value;
  const recent = useRecent<{ features: number[] }>(playback, {
    ...LATELY,
    restMs: 1000 + 4 * total,
  });
  const { shown, pager } = usePages([...Array(total).keys()], FEATURES_A_PAGE);
  const walls = useMemo(() => new Backdrop(), []);
  return (
    <Figure
      title="Features"
      caption={
        <>
          {seesCrumbs(playback) && (
            <>
              A fan shows the crumbs that <b class="orange">excite</b> and{" "}
              <b class="blue">inhibit</b> a feature.{" "}
            </>
          )}
          A map shows where it was most active lately. A bar shows its activity now.
        </>
      }
    >
      <div class="features">
        {shown.map((feature) => (
          <Feature
            key={feature}
            playback={playback}
            feature={feature}
            recent={recent}
            walls={walls}
          />
        ))}
      </div>
      {pager}
    </Figure>
  );
}

interface FeatureProps extends Props {
  feature: number;
  recent: ReadonlySignal<(Moment & { features: number[] })[]>;
  walls: Backdrop;
}

function Feature({ playback, feature, recent, walls }: FeatureProps) {
  const { scene, params } = settingOf(playback);
  // As text, so that nothing is repainted between the autoencoder's batches.
  const weights = useComputed(
    () =>
      fieldsOf(playback)
        .network?.encoder_weights?.map((row) => row[feature])
        .join() ?? "",
  );
  const activity = useComputed(() => fieldsOf(playback).features?.[feature] ?? 0);

  const paintWeights = (surface: Surface) => {
    const values = weights.value.split(",").map(Number);
    const largest = Math.max(...values.map(Math.abs)) || 1;
    drawCrumbFan(surface, values, params, (value) => diverging(surface.colours, value / largest));
  };
  const paintPlaces = (surface: Surface) => {
    const levels = recent.value.map(({ features }) => features?.[feature] ?? 0);
    const [low, high] = [Math.min(...levels), Math.max(...levels)];
    const framing = fit(mapBounds(scene), surface);
    walls.paint(surface, framing, [scene], (pen) =>
      drawWalls(pen, scene.walls, translucent(pen.colours.faint, 0.6), 0.6),
    );
    Pen.draw(surface, framing, (pen) => {
      for (const [index, { pose }] of recent.value.entries()) {
        const share = ((levels[index] ?? 0) - low) / (high - low || 1);
        if (!pose || share < 0.2) continue;
        pen.fill(
          circles([[pose.x, pose.y]], (1 + 2.2 * share) * pen.pixel),
          translucent(pen.colours.green, share ** 3),
        );
      }
    });
  };

  return (
    <div class="feature">
      <span>{feature + 1}</span>
      {seesCrumbs(playback) && (
        <Canvas class="fan" label={`Feature ${feature + 1}'s weights`} paint={paintWeights} />
      )}
      <Canvas class="places" label={`Where feature ${feature + 1} fires`} paint={paintPlaces} />
      <meter aria-label={`Feature ${feature + 1}'s activity`} value={activity} />
    </div>
  );
}

function Steering({ playback }: Props) {
  return (
    <Figure
      title="Steering weights"
      caption={
        <>
          Each input pulls <b class="orange">left</b> or <b class="blue">right</b> by its weight.
          The solid part is its pull now.
        </>
      }
    >
      <Canvas
        class="weights"
        label="The weight of each input"
        paint={(surface) => drawWeights(surface, fieldsOf(playback))}
      />
      <Dial playback={playback} />
    </Figure>
  );
}

function LastAction({ playback }: Props) {
  const { drive } = settingOf(playback).scene.robot;
  if (drive === "steered") {
    return (
      <Figure title="Steering" caption="The turn of the last move.">
        <Dial playback={playback} />
      </Figure>
    );
  }
  return (
    <Figure title="Motors" caption="What was asked of them in the last move.">
      <Canvas
        class="steering"
        label="The action being made"
        paint={(surface) => drawMotors(surface, drive, fieldsOf(playback))}
      />
    </Figure>
  );
}

function Dial({ playback }: Props) {
  return (
    <Canvas
      class="steering"
      label="The turn being made"
      paint={(surface) => drawSteering(surface, fieldsOf(playback))}
    />
  );
}
