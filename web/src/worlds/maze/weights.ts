import { type Surface, write } from "../../canvas/canvas";
import { circles } from "../../canvas/pen";
import { figure } from "../../ui/format";
import type { MazeFields } from "./fields";

const AXIS_WIDTH = 26;
const LABEL_HEIGHT = 16;
const GROUP_GAP = 14;

/** A bar for each input of the output neuron. */
export function drawWeights(
  surface: Surface,
  { network, observation, sensors, features }: MazeFields,
): void {
  const { context, colours, width, height } = surface;
  const groups = [
    { name: "rangefinders, left to right", weights: network?.ray_weights, inputs: observation },
    { name: "crumb sensors", weights: network?.crumb_weights, inputs: sensors.crumbs },
    { name: "features", weights: network?.feature_weights, inputs: features },
  ].flatMap(({ weights, ...group }) => (weights ? [{ ...group, weights }] : []));
  const limit = Math.ceil(
    groups
      .flatMap(({ weights }) => weights)
      .reduce((most, each) => Math.max(most, Math.abs(each)), 1),
  );
  // A long list must not crowd out the rangefinders.
  const shares = groups.map(({ weights }) => Math.min(weights.length, 16));
  const room =
    (width - AXIS_WIDTH - GROUP_GAP * (groups.length - 1)) / shares.reduce((a, b) => a + b);
  const zero = (height - LABEL_HEIGHT) / 2;
  const unit = (zero - 5) / limit;

  for (const level of [-limit, 0, limit]) {
    context.fillStyle = level ? colours.line : colours.faint;
    context.fillRect(AXIS_WIDTH, Math.round(zero - level * unit), width, 1);
    write(surface, figure(level), [AXIS_WIDTH - 7, zero - level * unit], colours.muted, "right");
  }
  let left = AXIS_WIDTH;
  for (const [index, { name, weights, inputs }] of groups.entries()) {
    const span = room * (shares[index] ?? 0);
    const pitch = span / weights.length;
    for (const pulling of [false, true]) {
      context.globalAlpha = pulling ? 1 : 0.33;
      for (const [at, weight] of weights.entries()) {
        const rise = weight * (pulling ? (inputs?.[at] ?? 0) : 1) * unit;
        context.fillStyle = weight < 0 ? colours.blue : colours.orange;
        context.fillRect(left + (at + 0.12) * pitch, zero, 0.76 * pitch, -rise);
      }
    }
    write(surface, name, [left + span / 2, height - 7], colours.muted);
    left += span + GROUP_GAP;
  }
}

/** A dial from full left to full right. */
export function drawSteering(
  surface: Surface,
  { own_action, applied_action, phase, coached }: MazeFields,
): void {
  const { context, colours, width } = surface;
  const [left, right, y] = [AXIS_WIDTH + 8, width - 40, 22];
  const xOf = (turn: number) => left + ((1 - turn) / 2) * (right - left);
  context.fillStyle = colours.line;
  context.fillRect(left, y - 1, right - left, 2);
  context.fillRect(xOf(0), y - 5, 1, 10);
  write(surface, "left", [left - 12, y], colours.muted, "right");
  write(surface, "right", [right + 12, y], colours.muted, "left");
  const needle = (name: string, turn: number, radius: number, colour: string, labelY: number) => {
    context.fillStyle = colour;
    context.fill(circles([[xOf(turn), y]], radius));
    write(surface, name, [xOf(turn), labelY], colours.muted);
  };
  if (phase === "training")
    needle(coached ? "turn made" : "autopilot", Number(applied_action), 6.5, colours.faint, y + 15);
  if (own_action !== null) needle("network", own_action, 4.5, colours.ink, y - 14);
  else if (phase !== "training") needle("turn", Number(applied_action), 4.5, colours.ink, y - 14);
}

const MOTORS = { inertial: ["turn", "speed"], wheels: ["left wheel", "right wheel"] };

/** A bar from −1 to 1 for each number of the action. */
export function drawMotors(
  surface: Surface,
  drive: keyof typeof MOTORS,
  { applied_action }: MazeFields,
): void {
  const { context, colours, width } = surface;
  const [left, right] = [76, width - 44];
  const [middle, unit] = [(left + right) / 2, (right - left) / 2];
  for (const [index, name] of MOTORS[drive].entries()) {
    const [value = 0, y] = [(applied_action as number[] | null)?.[index], 12 + 21 * index];
    write(surface, name, [left - 10, y], colours.muted, "right");
    write(surface, figure(Number(value.toFixed(2))), [right + 10, y], colours.muted, "left");
    context.fillStyle = colours.sunken;
    context.fillRect(left, y - 5, right - left, 10);
    context.fillStyle = value < 0 ? colours.blue : colours.orange;
    context.fillRect(middle, y - 5, value * unit, 10);
    context.fillStyle = colours.faint;
    context.fillRect(middle, y - 7, 1, 14);
  }
}
