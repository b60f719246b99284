import { useComputed } from "@preact/signals";
import type { Params } from "hebbd";
import { useMemo } from "preact/hooks";
import { isGuest } from "../app/connection";
import { tickIn } from "../app/route";
import type { ViewProps } from "../app/views";
import type { Clock } from "../playback/clock";
import { Timeline } from "../playback/timeline";
import { useClock } from "../playback/use-clock";
import { messageOf } from "../ui/notices";
import { Pending } from "../ui/states";
import { Tabs } from "../ui/tabs";
import { Damage } from "./damage";
import { Driving } from "./driving";
import { fork } from "./fork";
import { ForkButtons } from "./fork-buttons";
import { Learning } from "./learning";
import { Narration } from "./narration";
import { Parameters } from "./parameters";
import { Readouts } from "./readouts";
import { RuleText } from "./rule-text";
import { cameraFor, Stage } from "./stage";
import { TakeAway } from "./take-away";
import { TitleBar } from "./title-bar";

export function SessionView({ place }: ViewProps) {
  const clock = useClock([place.get("session") ?? ""], tickIn(place));
  return clock.value ? (
    <SessionPage key={clock.value} clock={clock.value} parent={place.get("parent")} />
  ) : (
    <Pending of={clock} />
  );
}

function SessionPage({ clock, parent }: { clock: Clock; parent: string | null }) {
  const playback = clock.lead;
  const camera = useMemo(() => cameraFor(playback), [playback]);
  const pausedBy = useComputed(() => playback.details.value.paused_by).value;
  const { controller } = playback;
  const forkWith = (params: Params) =>
    fork(playback, { controller: controller.name, params }, { running: true });
  return (
    <div class="session-page">
      <TitleBar clock={clock} parent={parent} />
      <div class="scene">
        {pausedBy && (
          <p class="banner" role="status">
            The daemon paused this robot. {messageOf(pausedBy)}
          </p>
        )}
        <Narration clock={clock} />
        <Stage playback={playback} camera={camera} />
        {playback.mine && controller.takes_actions && <Driving clock={clock} />}
        {!isGuest() && <Damage playback={playback} forkWith={forkWith} />}
      </div>
      <Timeline clock={clock}>
        <ForkButtons playback={playback} />
      </Timeline>
      <Tabs
        class="side"
        label="About this session"
        tabs={{
          Learning: <Learning playback={playback} />,
          ...(controller.rule
            ? { Rule: <RuleText playback={playback} rule={controller.rule} /> }
            : {}),
          ...(isGuest() ? {} : { Parameters: <Parameters playback={playback} /> }),
          Values: <Readouts playback={playback} />,
          "Take away": <TakeAway playback={playback} camera={camera} />,
        }}
      />
    </div>
  );
}
