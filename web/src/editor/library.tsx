// The draft's way to and from the daemon and files.
import { isError } from "hebbd";
import { CircleCheck, Download, Play, Save, Trash2, Upload } from "lucide";
import { useState } from "preact/hooks";
import { client, controllersOf, mayChange, worlds } from "../app/connection";
import { go } from "../app/route";
import { ShareButton } from "../people/share";
import { useThrottled } from "../playback/pacing";
import { launch } from "../session/start";
import { Button, FileButton, Icon } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { downloadJson, textOf } from "../ui/files";
import { Field, Form, Problem, Select, TextField } from "../ui/form";
import { plural } from "../ui/format";
import { attempt, notify } from "../ui/notices";
import { useAsync } from "../ui/use-async";
import type { MazeMap } from "../worlds/maze/map";
import { BLANK, type Draft, type Sheet } from "./draft";

const WORLD = "maze";
const CHECK_MS = 400;

export const defaultMap = () => worlds().find(({ name }) => name === WORLD)?.maps[0];

export type Open = (sheet: Sheet) => void;

/** A map that the world makes for itself has no walls to edit until a session has made them. */
async function drawable(map: object): Promise<MazeMap> {
  if ("walls" in map) return map as MazeMap;
  const session = await client.create({ world: WORLD, map: { ...map }, temporary: true });
  const { scene } = await session.observe({ fields: ["scene"] }).finally(() => session.delete());
  return scene as unknown as MazeMap;
}

/** An arena's readings cannot be drawn on, so they are stored as they are. */
export async function importFile(file: File, open: Open): Promise<void> {
  const name = file.name.replace(/\.[^.]*$/, "");
  const { world, map } = await client.call("map.convert", { map: await textOf(file) });
  if (world === WORLD) return open({ name, map: await drawable(map) });
  await client.call("map.put", { name, map });
  notify(`Stored ${name} as a map of the ${world}. Choose it for a new session.`);
}

export async function openStored(stored: string, draft: Draft, open: Open): Promise<void> {
  const { map, builtin, world } = await client.call("map.get", { name: stored });
  if (world !== WORLD)
    throw new Error(`The map ${stored} is of the ${world}, and only a maze can be drawn.`);
  const sheet = {
    name: builtin ? `my-${stored}` : (stored.split("/").pop() ?? ""),
    map: await drawable(map),
  };
  open(sheet);
  draft.markSaved(sheet);
}

export function Library({ draft, open }: { draft: Draft; open: Open }) {
  const listed = useAsync(() => client.call("map.list"), []);
  const [asking, ask] = useState<"replace" | "delete" | null>(null);
  const sheet = draft.sheet.value;
  const name = sheet.name.trim();
  const maps = (listed.value?.maps ?? []).filter(({ world }) => world === WORLD);
  const stored = maps.some((each) => each.name === name && !each.builtin && mayChange(each));

  const save = async (replace: boolean) => {
    await client.call("map.put", { name, map: { ...sheet.map }, replace });
    draft.markSaved(sheet);
    listed.reload();
    notify(`Saved ${name}.`);
  };
  const saveNew = () =>
    save(false).catch((error) =>
      isError(error, "conflict") ? ask("replace") : Promise.reject(error),
    );
  const remove = () => client.call("map.delete", { name }).then(listed.reload);
  const choose = (value: string) =>
    attempt(() => (value === "/" ? open(BLANK) : openStored(value, draft, open)));

  return (
    <Form class="group" onSubmit={saveNew}>
      <div class="row">
        <Select
          label="Open a map"
          value=""
          options={[["", "Open…"], ["/", "An empty room"], ...maps.map((each) => each.name)]}
          onChange={choose}
        />
        <FileButton icon={Upload} onFile={(file) => importFile(file, open)}>
          Import
        </FileButton>
        <Button
          icon={Download}
          label="Download as JSON"
          onClick={() => downloadJson(`${name || "map"}.json`, sheet.map)}
        />
      </div>
      <TextField
        label="Name"
        required
        maxLength={100}
        value={sheet.name}
        onInput={(text) => draft.rename(text)}
      />
      <div class="row">
        <Button type="submit" icon={Save}>
          Save
        </Button>
        <span class="note spacer">
          {draft.unsaved.value && "Unsaved, but kept in this browser"}
        </span>
        {stored && <ShareButton subject={{ map: name }} />}
        {stored && (
          <Button quiet icon={Trash2} label="Delete the stored map" onClick={() => ask("delete")} />
        )}
      </div>
      {asking === "replace" && (
        <FormDialog
          title={`Replace ${name}?`}
          verb="Replace"
          onSubmit={() => save(true)}
          onClose={() => ask(null)}
        >
          <p>Sessions keep the map that they began on.</p>
        </FormDialog>
      )}
      {asking === "delete" && (
        <FormDialog
          danger
          title={`Delete ${name}?`}
          verb="Delete"
          onSubmit={remove}
          onClose={() => ask(null)}
        >
          <p>Sessions that use it keep it, and the drawing stays here.</p>
        </FormDialog>
      )}
    </Form>
  );
}

/** The daemon's verdict on the map, and a way to run it. */
export function Trial({ draft }: { draft: Draft }) {
  const { map } = useThrottled(draft.sheet, CHECK_MS).value;
  const checked = useAsync(() => client.call("map.convert", { map: { ...map } }), [map]);
  const [chosen, choose] = useState<string>();
  const controllers = controllersOf(WORLD);
  const teachable = Boolean(map.autopilot?.length && map.crumbs?.length);
  const controller =
    chosen ?? controllers.find(({ takes_actions }) => takes_actions !== teachable)?.name ?? "";
  const [error, setError] = useState<unknown>();
  const run = async () => {
    const { name, map: newest } = draft.sheet.peek();
    go({
      session: await launch({
        world: WORLD,
        controller,
        map: { ...newest },
        name: name || undefined,
      }),
    });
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
      <div class="row ending">
        <Field label="Controller">
          <Select
            value={controller}
            options={controllers.map(({ name }) => name)}
            onChange={choose}
          />
        </Field>
        <Button primary type="submit" icon={Play}>
          Try it
        </Button>
      </div>
    </Form>
  );
}
