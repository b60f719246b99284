import { CircleCheck, GitFork, Play } from "lucide";
import { useEffect, useState } from "preact/hooks";
import { client, controllersOf } from "../app/connection";
import { go } from "../app/route";
import { useThrottled } from "../playback/pacing";
import { forkOnto, type Origin } from "../session/fork";
import { launch } from "../session/start";
import { Button, Icon } from "../ui/button";
import { Field, Form, Problem, Select } from "../ui/form";
import { plural } from "../ui/format";
import { useAsync } from "../ui/use-async";
import type { Draft } from "./draft";
import { WORLD } from "./sources";

/** Every check sends the whole map, so a large one is checked less often. */
const checkMs = (walls: number) => 400 * Math.ceil((walls + 1) / 20_000);

/** The daemon's verdict on the map, and a way to run a new robot on it, or the one of `origin`. */
export function Trial({ draft, origin }: { draft: Draft; origin?: Origin }) {
  const { name, map } = draft.sheet.value;
  const settled = useThrottled(draft.sheet, checkMs(map.walls.length)).value.map;
  const checked = useAsync(() => client.call("map.convert", { map: { ...settled } }), [settled]);
  const [error, setError] = useState<unknown>();
  useEffect(() => setError(undefined), [map]);
  const [chosen, choose] = useState<string>();
  const controllers = controllersOf(WORLD);
  const teachable = Boolean(map.autopilot?.length && map.crumbs?.length);
  const controller =
    chosen ?? controllers.find(({ takes_actions }) => takes_actions !== teachable)?.name ?? "";

  const run = async () => {
    if (origin) return forkOnto(origin, name || "a drawing", map);
    const spec = { world: WORLD, controller, map: { ...map }, name: name || undefined };
    go({ session: await launch(spec) });
  };
  const counts = { wall: map.walls, crumb: map.crumbs, gate: map.gates, waypoint: map.autopilot };
  return (
    <Form class="group" onSubmit={run} onError={setError}>
      <p class="note">
        {Object.entries(counts)
          .map(([noun, items]) => plural(items?.length ?? 0, noun))
          .join(" · ")}
      </p>
      <Problem error={checked.error ?? error} />
      {checked.value && !checked.error && !error && (
        <p class="verdict">
          <Icon of={CircleCheck} /> A robot can run here.
        </p>
      )}
      {origin ? (
        <Button primary type="submit" icon={GitFork}>
          Fork the robot onto this map
        </Button>
      ) : (
        <div class="row ending">
          <Field label="Controller">
            <Select
              value={controller}
              options={controllers.map((each) => each.name)}
              onChange={choose}
            />
          </Field>
          <Button primary type="submit" icon={Play}>
            Try it
          </Button>
        </div>
      )}
    </Form>
  );
}
