import { signal, useSignal } from "@preact/signals";
import { Redo2, Undo2 } from "lucide";
import { useEffect, useMemo, useState } from "preact/hooks";
import { identity } from "../app/connection";
import { amend, tickIn } from "../app/route";
import type { ViewProps } from "../app/views";
import { Camera } from "../canvas/camera";
import { Button } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { attempt, notify } from "../ui/notices";
import { useShortcuts } from "../ui/shortcuts";
import { Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";
import { useTitle } from "../ui/use-title";
import { mapBounds } from "../worlds/maze/map";
import { Board } from "./board";
import { BLANK, Draft, type Stored } from "./draft";
import { Inspector, removeSelected } from "./inspector";
import { Library } from "./library";
import { KINDS, partsOf } from "./parts";
import { defaultMap, fromFiles, fromStore, type Open } from "./sources";
import { OtherMaps, useStoredMaps } from "./stored-maps";
import { type Desk, TOOLS, type Tool } from "./tools";
import { Trial } from "./trial";

export function Editor({ place }: ViewProps) {
  const draft = useAsync(() => Draft.restore(identity().user), []);
  useTitle("Map editor");
  return draft.value ? <Workshop draft={draft.value} place={place} /> : <Pending of={draft} />;
}

function Workshop({ draft, place }: ViewProps & { draft: Draft }) {
  const desk = useMemo<Desk>(
    () => ({ draft, selected: signal(), corner: signal(), fault: signal() }),
    [draft],
  );
  // The view fits the map when it is opened, and does not shift under the pen as the map grows.
  const framed = useSignal(draft.sheet.peek().map);
  const camera = useMemo(() => new Camera(() => mapBounds(framed.value)), [framed]);
  const [tool, setTool] = useState<Tool>(TOOLS[0]);
  const [dropping, setDropping] = useState(false);
  const [waiting, setWaiting] = useState<Stored>();
  const maps = useStoredMaps();
  const robot = place.get("robot");

  const letGo = () => {
    desk.corner.value = undefined;
    desk.selected.value = undefined;
  };
  const take = (next: Tool) => {
    desk.corner.value = undefined;
    setTool(next);
  };
  const show = (stored: Stored) => {
    letGo();
    draft.open(stored);
    framed.value = stored.sheet.map;
    camera.reset();
  };
  const open: Open = (coming) =>
    attempt(async () => {
      const arrived = await coming;
      if ("sheet" in arrived) return draft.unsaved.peek() ? setWaiting(arrived) : show(arrived);
      const { name, world, map } = arrived;
      await maps.put(name, map, () =>
        notify(`Stored ${name} as a map of the ${world}. Choose it for a new session.`),
      );
    });
  const travel = (way: () => boolean) => () => {
    letGo();
    if (way()) framed.value = draft.map.value;
  };
  useEffect(() => {
    const listening = new AbortController();
    addEventListener("focus", () => draft.secure(), listening);
    return () => listening.abort();
  }, [draft]);
  useEffect(() => {
    const name = place.get("editor") || (draft.sheet.peek() === BLANK && defaultMap());
    amend({ editor: "" });
    if (name) void open(fromStore(name));
  }, []);
  useShortcuts([
    { keys: ["Ctrl+z"], does: "Undo", run: travel(draft.undo) },
    { keys: ["Ctrl+Shift+z", "Ctrl+y"], does: "Redo", run: travel(draft.redo) },
    {
      keys: ["[", "]"],
      does: "Select the part before or after",
      run: (key) => selectNext(desk, key === "[" ? -1 : 1),
    },
    {
      keys: ["Delete", "Backspace"],
      does: "Remove what is selected",
      run: () => removeSelected(desk),
    },
    { keys: ["Escape"], does: "Finish the wall, and select nothing", run: letGo },
  ]);

  const onDrag = (event: DragEvent) => {
    event.preventDefault();
    setDropping(event.type === "dragover");
    const files = [...(event.dataTransfer?.files ?? [])];
    if (event.type === "drop" && files.length > 0) void open(fromFiles(files));
  };

  return (
    <section
      class={dropping ? "editor dropping" : "editor"}
      aria-label="Map editor"
      onDragOver={onDrag}
      onDragLeave={onDrag}
      onDrop={onDrag}
    >
      <h1 class="unseen">Map editor</h1>
      <div class="toolbar">
        <Tools inHand={tool} take={take} />
        <span class="spacer" />
        <Button
          quiet
          icon={Undo2}
          label="Undo"
          disabled={draft.done.value.length === 0}
          onClick={travel(draft.undo)}
        />
        <Button
          quiet
          icon={Redo2}
          label="Redo"
          disabled={draft.undone.value.length === 0}
          onClick={travel(draft.redo)}
        />
      </div>
      <div class="scene">
        <p class="hint note">
          <strong>{tool.name}.</strong> {tool.hint}
        </p>
        <Board desk={desk} tool={tool} camera={camera} />
      </div>
      <div class="side">
        <Library draft={draft} maps={maps} open={open} />
        <Trial desk={desk} origin={robot ? { session: robot, tick: tickIn(place) } : undefined} />
        <div class="group">
          <Inspector desk={desk} />
        </div>
        <OtherMaps maps={maps} />
        <p class="group note">
          Drop a file here to import it: hebbd's JSON, a picture, a ROS map's YAML with its picture,
          a micromouse or novelty search maze, RAAHN's XML, or an arena's readings.
        </p>
      </div>
      {maps.question}
      {waiting && (
        <FormDialog
          title="Open it in place of your drawing?"
          verb="Open"
          onSubmit={() => show(waiting)}
          onClose={() => setWaiting(undefined)}
        >
          <p>Your drawing is not saved. Undo can bring it back, until you leave the editor.</p>
        </FormDialog>
      )}
    </section>
  );
}

function Tools({ inHand, take }: { inHand: Tool; take(tool: Tool): void }) {
  useShortcuts(TOOLS.map((tool) => ({ keys: [tool.key], does: tool.name, run: () => take(tool) })));
  return TOOLS.map((tool) => (
    <Button
      key={tool}
      quiet
      icon={tool.icon}
      pressed={tool === inHand}
      title={`${tool.name} (${tool.key})`}
      onClick={() => take(tool)}
    >
      {tool.name}
    </Button>
  ));
}

function selectNext({ draft, selected }: Desk, step: number): void {
  const parts = KINDS.flatMap((kind) =>
    partsOf(draft.map.value, kind).map((_, index) => ({ kind, index })),
  );
  const now = parts.findIndex(
    ({ kind, index }) => kind === selected.value?.kind && index === selected.value.index,
  );
  selected.value = parts.at(now < 0 ? Math.min(step, 0) : (now + step) % parts.length);
}
