// The arena's network, as a wiring diagram, as tables of weights, and as a raster of spikes.
import { type Surface, write } from "../../canvas/canvas";
import { translucent } from "../../canvas/palette";
import { circles } from "../../canvas/pen";
import { type ArenaFields, BEHAVIOURS, INPUTS, SOUND_INPUTS, senseColour } from "./fields";

const largestOf = (weights: number[][]) => Math.max(...weights.flat(), 1e-6);

export function drawWiring(
  surface: Surface,
  { inputs, behaviour, teacher, network }: ArenaFields,
): void {
  const { context, colours, width, height } = surface;
  const [left, right] = [150, width - 84];
  const inputY = (input: number) =>
    10 + ((input + (input < SOUND_INPUTS ? 0 : 0.5)) * (height - 20)) / (INPUTS.length - 0.5);
  const outputY = (output: number) => ((output + 0.5) * height) / BEHAVIOURS.length;
  const weights = network?.weights ?? [];
  const largest = largestOf(weights);

  for (const [input, row] of weights.entries()) {
    for (const [output, weight] of row.entries()) {
      const [share, middle] = [weight / largest, (left + right) / 2];
      context.beginPath();
      context.moveTo(left, inputY(input));
      context.bezierCurveTo(middle, inputY(input), middle, outputY(output), right, outputY(output));
      context.strokeStyle = translucent(
        colours[senseColour(input)],
        (inputs[input] ? 1 : 0.35) * (0.2 + 0.8 * share),
      );
      context.lineWidth = 0.4 + 4 * share;
      context.stroke();
    }
  }
  const neuron = (x: number, y: number, colour: string, on: boolean) => {
    const body = circles([[x, y]], 6);
    context.fillStyle = on ? colour : colours.surface;
    context.strokeStyle = colour;
    context.lineWidth = 1.5;
    context.fill(body);
    context.stroke(body);
  };
  for (const [input, name] of INPUTS.entries()) {
    neuron(left, inputY(input), colours[senseColour(input)], Boolean(inputs[input]));
    write(
      surface,
      name,
      [left - 13, inputY(input)],
      inputs[input] ? colours.ink : colours.muted,
      "right",
    );
  }
  write(surface, "Sound", [0, inputY(0)], colours.ink, "left");
  write(surface, "Light", [0, inputY(SOUND_INPUTS)], colours.ink, "left");
  for (const [output, [word, name]] of BEHAVIOURS.entries()) {
    const y = outputY(output);
    neuron(right, y, colours.ink, behaviour === word);
    write(surface, name, [right + 17, y], behaviour === word ? colours.ink : colours.muted, "left");
    context.strokeStyle = colours.green;
    context.lineWidth = 2;
    if (teacher[output]) context.stroke(circles([[right, y]], 10));
  }
}

/** A column for each input and a row for each behaviour. A square's area is its weight. */
export function drawWeightTable(surface: Surface, weights: number[][]): void {
  const { context, colours, width, height } = surface;
  const cell = Math.min(width / INPUTS.length, height / BEHAVIOURS.length);
  const largest = largestOf(weights);
  const square = (input: number, output: number, side: number, colour: string) => {
    context.fillStyle = colour;
    context.beginPath();
    context.roundRect(
      (input + 0.5) * cell - side / 2,
      (output + 0.5) * cell - side / 2,
      side,
      side,
      2,
    );
    context.fill();
  };
  for (const [input, row] of weights.entries()) {
    for (const [output, weight] of row.entries()) {
      square(input, output, cell - 2, colours.sunken);
      square(
        input,
        output,
        (cell - 2) * Math.sqrt(Math.max(weight, 0) / largest),
        colours[senseColour(input)],
      );
    }
  }
}

/** `rows` each hold the spikes of the `every` ticks up to their own. */
export function drawRaster(
  surface: Surface,
  rows: { tick: number; spikes: number[][] }[],
  span: number,
): void {
  const { context, colours, width, height } = surface;
  const last = rows.at(-1);
  if (!last) return;
  const groups = [
    { name: "sound", size: SOUND_INPUTS, colour: colours.blue },
    { name: "light", size: INPUTS.length - SOUND_INPUTS, colour: colours.orange },
    { name: "steering", size: BEHAVIOURS.length, colour: colours.ink },
    {
      name: "taught",
      size: last.spikes.length - INPUTS.length - BEHAVIOURS.length,
      colour: colours.green,
    },
  ];
  const [left, gap] = [56, 4];
  const pitch = (height - 16 - gap * groups.length) / last.spikes.length;
  let [neuron, top] = [0, 0];
  for (const { name, size, colour } of groups) {
    context.fillStyle = colours.sunken;
    context.fillRect(left, top, width - left, size * pitch);
    write(surface, name, [left - 8, top + (size * pitch) / 2], colours.muted, "right");
    context.fillStyle = colour;
    for (const end = neuron + size; neuron < end; neuron++, top += pitch) {
      for (const { tick, spikes } of rows) {
        for (const age of spikes?.[neuron] ?? []) {
          context.fillRect(
            width - 1 - ((last.tick - tick + age) / span) * (width - left - 1),
            top + 1,
            1,
            pitch - 2,
          );
        }
      }
    }
    top += gap;
  }
  write(surface, `${span} ms ago`, [left, height - 7], colours.muted, "left");
  write(surface, "now", [width, height - 7], colours.muted, "right");
}
