import type { Playback } from "../playback/playback";
import { RuleState } from "../state/rule-state";

/** What the robot has learned and what it senses, at the tick on show. */
export function Learning({ playback }: { playback: Playback }) {
  const { world, controller } = playback;
  return (
    <>
      {controller.rule && <RuleState playback={playback} rule={controller.rule} />}
      <world.Figures playback={playback} />
    </>
  );
}
