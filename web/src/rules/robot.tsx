import type { Params } from "hebbd";
import { Columns2, Pin } from "lucide";
import { useMemo } from "preact/hooks";
import { client } from "../app/connection";
import { go } from "../app/route";
import type { Clock } from "../playback/clock";
import { Timeline } from "../playback/timeline";
import { Damage } from "../session/damage";
import { makeFork } from "../session/fork";
import { Learning } from "../session/learning";
import { Narration } from "../session/narration";
import { cameraFor, Stage } from "../session/stage";
import { Button } from "../ui/button";
import { Tabs } from "../ui/tabs";
import type { RuleDraft } from "./draft";
import type { LiveRobot } from "./live-robot";
import { RuleTest } from "./rule-test";
import { Sliders } from "./sliders";

interface RobotProps {
  clock: Clock;
  live: LiveRobot;
  draft: RuleDraft;
}

/** All that the view shows of the live robot. */
export function Robot({ clock, live, draft }: RobotProps) {
  const playback = clock.lead;
  const { id } = playback.session;
  const camera = useMemo(() => cameraFor(playback), [playback]);
  const { before, made } = live.robots.value;
  const forkWith = (params: Params) => live.fork(playback, { params });
  const compare = async () => {
    await client.session(id).pause();
    go({ compare: [before, id].join() });
  };
  const keep = async () => {
    const name = playback.details.peek().name ?? undefined;
    go({ session: (await makeFork({ session: id }, { name })).id });
  };
  return (
    <>
      <div class="scene">
        <Narration clock={clock} />
        <Stage playback={playback} camera={camera} />
        <Damage playback={playback} forkWith={forkWith} />
      </div>
      <Timeline clock={clock}>
        <div class="row forks">
          {before && (
            <Button icon={Columns2} title="Show it beside the robot before it" onClick={compare}>
              Compare
            </Button>
          )}
          {made.includes(id) && (
            <Button once icon={Pin} title="Store it among your sessions" onClick={keep}>
              Keep
            </Button>
          )}
        </div>
      </Timeline>
      <Tabs
        class="side"
        label="About this robot"
        kept="rule tab"
        tabs={{
          Learning: <Learning playback={playback} />,
          Parameters: <Sliders playback={playback} forkWith={forkWith} />,
          Test: <RuleTest draft={draft} />,
        }}
      />
    </>
  );
}
