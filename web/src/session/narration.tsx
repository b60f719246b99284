import { useComputed } from "@preact/signals";
import { FastForward, Rewind } from "lucide";
import type { Clock } from "../playback/clock";
import type { Playback } from "../playback/playback";
import { between } from "../playback/rows";
import { phasesAhead } from "../playback/ruler";
import { Button } from "../ui/button";

/** How long before a mishap to rewind to, at the pace that it is watched at. */
const RUN_UP_SECONDS = 1;

/** What is going on, and a way to the next moment that matters. */
export function Narration({ clock }: { clock: Clock }) {
  const playback = clock.lead;
  const { world, setting, reading, controller } = playback;
  const story = useComputed(() =>
    world.narrate(setting.value, reading.value, controller.takes_actions),
  );
  const headline = useComputed(() => story.value.headline);
  const text = useComputed(() => story.value.text);
  return (
    <div class="narration">
      <p>
        <strong>{headline}</strong> <span>{text}</span>
      </p>
      {playback.mine && <Skip clock={clock} />}
      <BeforeMishap clock={clock} />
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
    <Button icon={FastForward} onClick={() => clock.skipTo(phases.peek()[index]?.to ?? 0)}>
      Skip to the {last ? "end" : "release"}
    </Button>
  );
}

/** The first of the worst things that went wrong in the episode on show, once it is over. */
function mishapOf({ world, reading, traces }: Playback) {
  const { tick, episode_tick = tick, outcome } = reading.value;
  const covered = traces.covered.value;
  if (!outcome || !covered || covered.to + covered.every < tick) return undefined;
  const marks = between(traces.marks, tick - episode_tick, tick);
  return world.mishaps.flatMap((name) => marks.find(({ event }) => event === name) ?? [])[0];
}

function BeforeMishap({ clock }: { clock: Clock }) {
  const mishap = useComputed(() => mishapOf(clock.lead)).value;
  if (!mishap) return null;
  const runUp = RUN_UP_SECONDS * clock.lead.controller.watching_rate;
  return (
    <Button icon={Rewind} onClick={() => clock.jump(mishap.tick - runUp)}>
      Just before the {mishap.event}
    </Button>
  );
}
