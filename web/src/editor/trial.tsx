import { isError } from "hebbd";
import { CircleCheck, GitFork, Play } from "lucide";
import { useEffect, useState } from "preact/hooks";
import { controllerInfo, controllersOf } from "../app/catalogue";
import { client } from "../app/connection";
import { go } from "../app/route";
import { useThrottled } from "../playback/pacing";
import { forkOnto, makeFork, type Origin } from "../session/fork";
import { launch, type Spec } from "../session/launch";
import { Button, Icon } from "../ui/button";
import { Field, Form, Problem, Select } from "../ui/form";
import { plural } from "../ui/format";
import { useAsync } from "../ui/use-async";
import type { MazeMap } from "../worlds/maze/map";
import { worldNamed } from "../worlds/worlds";
import { faultOf, type MapFault } from "./fault";
import type { EditorState } from "./tools";

/** Every check sends the whole map, so a large one is checked less often. */
const checkMs = (walls: number) => 400 * Math.ceil((walls + 1) / 20_000);

function gapsFilledFor(world: string, controller: string, map: MazeMap) {
  if (controllerInfo(world, controller).takes_actions) return undefined;
  return worldNamed(world).drafting?.fillGaps(map);
}

function specFor(world: string, controller: string, map: MazeMap): Spec {
  return {
    world,
    controller,
    map: { ...map },
    params: gapsFilledFor(world, controller, map)?.params,
  };
}

/** Starts the same robot as the button would, in a temporary session. */
async function faultWith(
  world: string,
  map: MazeMap,
  robot: string | Origin,
): Promise<MapFault | undefined> {
  try {
    const session =
      typeof robot === "string"
        ? await client.create({ ...specFor(world, robot, map), temporary: true })
        : await makeFork(robot, { map: { ...map }, temporary: true });
    await session.delete();
    return undefined;
  } catch (error) {
    if (isError(error, "disconnected")) throw error;
    return faultOf(error);
  }
}

/** The daemon's verdict on the map, and a way to run a new robot on it, or the one of `origin`. */
export function Trial({ editor, origin }: { editor: EditorState; origin?: Origin }) {
  const { world, name, map } = editor.draft.sheet.value;
  const settled = useThrottled(editor.draft.sheet, checkMs(map.walls.length)).value.map;
  const [chosen, choose] = useState<string>();
  const controller = chosen ?? worldNamed(world).drafting?.controllerFor(settled) ?? "";
  const checked = useAsync(
    async () => ({
      map: settled,
      controller,
      fault: await faultWith(world, settled, origin ?? controller),
    }),
    [settled, controller],
    () => undefined, // only a check that could not reach the daemon is made again
  ).value;
  const [error, setError] = useState<unknown>();
  useEffect(() => setError(undefined), [map, controller]);
  useEffect(() => {
    editor.fault.value = checked?.fault;
  }, [checked]);

  const run = async () => {
    if (origin) return forkOnto(origin, name || "a drawing", map);
    go({ session: await launch({ ...specFor(world, controller, map), name: name || undefined }) });
  };
  const counts = { wall: map.walls, crumb: map.crumbs, gate: map.gates, waypoint: map.autopilot };
  const problem = checked?.fault?.message ?? error;
  const isCurrent = checked?.map === map && checked.controller === controller;
  return (
    <Form class="group" onSubmit={run} onError={setError}>
      <p class="note">
        {Object.entries(counts)
          .map(([noun, items]) => plural(items?.length ?? 0, noun))
          .join(" · ")}
      </p>
      {problem ? <Problem error={problem} /> : <Verdict isCurrent={isCurrent} />}
      {origin ? (
        <Button primary type="submit" icon={GitFork}>
          Fork the robot onto this map
        </Button>
      ) : (
        <>
          <div class="row ending">
            <Field label="Controller">
              <Select
                value={controller}
                options={controllersOf(world).map((each) => each.name)}
                onChange={choose}
              />
            </Field>
            <Button primary type="submit" icon={Play}>
              Try it
            </Button>
          </div>
          <p class="note">
            {controllerInfo(world, controller).summary}{" "}
            {gapsFilledFor(world, controller, map)?.note}
          </p>
        </>
      )}
    </Form>
  );
}

function Verdict({ isCurrent }: { isCurrent: boolean }) {
  if (!isCurrent) return <p class="note checking">Checking…</p>;
  return (
    <p class="verdict">
      <Icon of={CircleCheck} /> A robot can run here.
    </p>
  );
}
