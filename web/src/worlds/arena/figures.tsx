import { Canvas } from "../../canvas/canvas";
import type { Playback } from "../../playback/playback";
import { useRecent } from "../../playback/use-recent";
import { useAsync } from "../../ui/use-async";
import { Figure } from "../figure";
import { type ArenaFields, BEHAVIOURS } from "./fields";
import { drawRaster, drawWeightTable, drawWiring } from "./network";

/** The field `spikes` reaches back 64 ticks, so these rows join up. */
const LATELY = { fields: ["spikes"], rows: 8, every: 64, restMs: 100 };

interface Props {
  playback: Playback;
}

const fieldsOf = ({ reading }: Playback) => reading.value as ArenaFields;

export function Figures({ playback }: Props) {
  const learns = Boolean((playback.reading.peek() as ArenaFields).network?.weights);
  return (
    <>
      <Figure
        title="From senses to behaviour"
        caption={
          <>
            Filled inputs are on, and the filled behaviour won. A <b class="green">ring</b> is the
            teacher's hint.{learns && " Thicker lines are stronger weights."}
          </>
        }
      >
        <Canvas
          class="wiring"
          label="The active inputs and the winning behaviour"
          paint={(surface) => drawWiring(surface, fieldsOf(playback))}
        />
      </Figure>
      {playback.has("spikes") && <Spikes playback={playback} />}
      {learns && <Weights playback={playback} />}
      {playback.has("decider") && <Deciders playback={playback} />}
    </>
  );
}

function Weights({ playback }: Props) {
  const taught = useAsync(() => playback.session.observe({ fields: ["taught_weights"] }), []);
  const taughtWeights = (taught.value?.taught_weights ?? []) as number[][];
  return (
    <Figure
      title="Weights"
      caption="A column for each input, in the order above. The two come to match as it learns."
    >
      <div class="weight-tables">
        <ul aria-label="Rows">
          {BEHAVIOURS.map(([word, name]) => (
            <li key={word}>{name}</li>
          ))}
        </ul>
        <div>
          <Canvas
            label="The learned weights"
            paint={(surface) => drawWeightTable(surface, fieldsOf(playback).network?.weights ?? [])}
          />
          <span aria-hidden="true">Learned</span>
        </div>
        <div>
          <Canvas
            label="The taught weights"
            paint={(surface) => drawWeightTable(surface, taughtWeights)}
          />
          <span aria-hidden="true">Taught</span>
        </div>
      </div>
    </Figure>
  );
}

function Deciders({ playback }: Props) {
  const { sound_share, agreement, light_share } = fieldsOf(playback);
  const shares = [
    { name: "Sound", colour: "blue", share: sound_share ?? 0 },
    { name: "Both agree", colour: "green", share: agreement ?? 0 },
    { name: "Light", colour: "orange", share: light_share ?? 0 },
  ];
  return (
    <Figure
      title="Which sense decides"
      caption="Whose choice the robot followed, over this episode so far."
    >
      <div class="shares">
        {shares.map(({ name, colour, share }) => (
          <i key={name} class={`swatch ${colour}`} style={{ width: `${100 * share}%` }} />
        ))}
      </div>
      <ul class="legend spread">
        {shares.map(({ name, colour, share }) => (
          <li key={name}>
            <i class={`swatch ${colour}`} /> {name} {Math.round(100 * share)}%
          </li>
        ))}
      </ul>
    </Figure>
  );
}

function Spikes({ playback }: Props) {
  const recent = useRecent<{ spikes: number[][] }>(playback, LATELY);
  return (
    <Figure
      title="Spikes"
      caption="A row for each neuron. Slow down or pause to see which fires first."
    >
      <Canvas
        class="raster"
        label="Each neuron's latest spikes"
        paint={(surface) => drawRaster(surface, recent.value, LATELY.rows * LATELY.every)}
      />
    </Figure>
  );
}
