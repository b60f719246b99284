import { useComputed } from "@preact/signals";
import { FastForward, Rewind } from "lucide";
import type { Clock } from "../playback/clock";
import type { Playback } from "../playback/playback";
import { between, type Mark, readTrace } from "../playback/rows";
import { phasesAhead } from "../playback/ruler";
import { accountOf, divergenceIn } from "../state/divergence";
import { Button } from "../ui/button";

/** How long before a failure to rewind to, at the pace that it is watched at. */
const LEAD_IN_SECONDS = 1;
/** How far back a failure may have begun, in points of the trail. */
const ONSET_POINTS = 250;

/** What is going on, and a way to the next moment that matters. */
export function Narration({ clock }: { clock: Clock }) {
  const playback = clock.lead;
  const { world, setting, reading, controller } = playback;
  const story = useComputed(() =>
    world.narrate(setting.value, reading.value, controller.takes_actions),
  );
  const headline = useComputed(() => story.value.headline);
  const drivable = playback.mine && controller.takes_actions;
  const text = useComputed(() => {
    const divergence = divergenceIn(reading.value);
    if (divergence)
      return `Its rule diverged${divergence.line > 0 ? ` on line ${divergence.line},` : ""} ${accountOf(divergence)}`;
    const mayDrive = drivable && !playback.past.value && !playback.ended.value;
    return mayDrive ? `${story.value.text} Hold an arrow key to drive.` : story.value.text;
  });
  return (
    <div class="narration">
      <p>
        <strong>{headline}</strong> <span>{text}</span>
      </p>
      {playback.mine && <Skip clock={clock} />}
      <BeforeFailure clock={clock} />
      <BeforeDivergence clock={clock} />
    </div>
  );
}

function Skip({ clock }: { clock: Clock }) {
  const { reading, controller } = clock.lead;
  const phases = useComputed(() => phasesAhead(clock.lead));
  const index = useComputed(() => {
    const { tick, outcome } = reading.value;
    return outcome ? -1 : phases.value.findIndex(({ from, to }) => from <= tick && tick < to);
  }).value;
  const last = index === phases.peek().length - 1;
  if (index < 0 || (last && controller.takes_actions)) return null;
  return (
    <Button once icon={FastForward} onClick={() => clock.skipTo(phases.peek()[index]?.to ?? 0)}>
      Skip to the {last ? "end" : "release"}
    </Button>
  );
}

/** The first of the worst things that went wrong in the episode on show, once it is over. */
function failureOf({ world, reading, traces }: Playback) {
  const { tick, episode_tick = tick, outcome } = reading.value;
  const covered = traces.covered.value;
  if (!outcome || outcome === "diverged" || !covered || covered.to + covered.every < tick)
    return undefined;
  const marks = between(traces.marks, tick - episode_tick, tick);
  return world.failureEvents.flatMap((name) => marks.find(({ event }) => event === name) ?? [])[0];
}

/** A tick shortly before the failure began, within its own episode. */
async function tickBefore(playback: Playback, { tick: to, event }: Mark): Promise<number> {
  const { world, setting, reading, details, controller, ticksPerPoint, session } = playback;
  const { tick, episode_tick = tick } = reading.peek();
  const start = Math.max(tick - episode_tick, details.peek().first_tick);
  const from = Math.max(start, to - ONSET_POINTS * ticksPerPoint);
  const { rows } = await readTrace(session, { fields: ["pose"], from, to, every: ticksPerPoint });
  const began = world.onset?.(setting.peek(), event, rows) ?? to;
  return Math.max(start, began - LEAD_IN_SECONDS * controller.watching_rate);
}

function BeforeFailure({ clock }: { clock: Clock }) {
  const failure = useComputed(() => failureOf(clock.lead)).value;
  if (!failure) return null;
  return (
    <Button
      once
      icon={Rewind}
      onClick={async () => clock.jump(await tickBefore(clock.lead, failure))}
    >
      Just before the {failure.event}
    </Button>
  );
}

/** Goes to the last tick with a valid state, from which a fork can continue. */
function BeforeDivergence({ clock }: { clock: Clock }) {
  const { reading } = clock.lead;
  const hasDiverged = useComputed(() => reading.value.outcome === "diverged").value;
  if (!hasDiverged) return null;
  return (
    <Button once icon={Rewind} onClick={() => clock.jump(reading.peek().tick - 1)}>
      Just before it diverged
    </Button>
  );
}
