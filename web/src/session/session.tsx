import { useComputed } from "@preact/signals";
import { FastForward, GitFork } from "lucide";
import { useMemo } from "preact/hooks";
import { isGuest } from "../app/connection";
import { tickIn } from "../app/route";
import type { ViewProps } from "../app/views";
import type { Clock } from "../playback/clock";
import { phasesAhead } from "../playback/ruler";
import { Timeline } from "../playback/timeline";
import { useClock } from "../playback/use-clock";
import { Button } from "../ui/button";
import { useShortcuts } from "../ui/shortcuts";
import { Pending } from "../ui/states";
import { Tabs } from "../ui/tabs";
import { Driving } from "./driving";
import { fork } from "./fork";
import { Parameters } from "./parameters";
import { Readouts } from "./readouts";
import { cameraFor, Stage } from "./stage";
import { TakeAway } from "./take-away";
import { TitleBar } from "./title-bar";

export function SessionView({ place }: ViewProps) {
  const clock = useClock([place.get("session") ?? ""], tickIn(place));
  return clock.value ? (
    <Lab key={clock.value} clock={clock.value} parent={place.get("parent")} />
  ) : (
    <Pending of={clock} />
  );
}

function Lab({ clock, parent }: { clock: Clock; parent: string | null }) {
  const playback = clock.lead;
  const camera = useMemo(() => cameraFor(playback), [playback]);
  const { Figures } = playback.world;
  useShortcuts(
    isGuest() ? [] : [{ keys: ["f"], does: "Fork from this tick", run: () => fork(playback) }],
  );
  return (
    <div class="lab">
      <TitleBar clock={clock} parent={parent} />
      <div class="scene">
        <Narration clock={clock} />
        <Stage playback={playback} camera={camera}>
          {playback.mine && playback.controller.takes_actions && <Driving clock={clock} />}
        </Stage>
      </div>
      <Timeline clock={clock}>
        {!isGuest() && (
          <Button icon={GitFork} onClick={() => fork(playback)}>
            Fork from here
          </Button>
        )}
      </Timeline>
      <Tabs
        class="side"
        label="About this session"
        tabs={{
          Learning: <Figures playback={playback} />,
          ...(isGuest() ? {} : { Parameters: <Parameters playback={playback} /> }),
          Values: <Readouts playback={playback} />,
          "Take away": <TakeAway playback={playback} camera={camera} />,
        }}
      />
    </div>
  );
}

function Narration({ clock }: { clock: Clock }) {
  const playback = clock.lead;
  const { world, setting, reading, controller } = playback;
  const story = useComputed(() =>
    world.narrate(setting.value, reading.value, controller.takes_actions),
  );
  const headline = useComputed(() => story.value.headline);
  const text = useComputed(() => story.value.text);
  const nextPhase = useComputed(() => {
    const [phases, { tick }] = [phasesAhead(playback), reading.value];
    return tick >= (phases[0]?.from ?? 0)
      ? phases.find(({ from }) => from > tick)?.from
      : undefined;
  }).value;
  return (
    <div class="narration">
      <p>
        <strong>{headline}</strong> <span>{text}</span>
      </p>
      {nextPhase !== undefined && playback.mine && (
        <Button icon={FastForward} onClick={() => clock.skipTo(nextPhase)}>
          Skip to the release
        </Button>
      )}
    </div>
  );
}
