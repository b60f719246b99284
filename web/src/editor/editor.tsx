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
import { useFileDrop } from "../ui/use-file-drop";
import { useListener } from "../ui/use-listener";
import { useTitle } from "../ui/use-title";
import { mapBounds } from "../worlds/maze/map";
import { Board } from "./board";
import { BLANK, MapDraft, type StoredSheet } from "./draft";
import { Inspector, removeSelected } from "./inspector";
import { Library } from "./library";
import { KINDS, partsOf } from "./parts";
import { defaultMap, fromFiles, fromStore, type Open } from "./sources";
import { OtherMaps, useStoredMaps } from "./stored-maps";
import { type EditorState, TOOLS, type Tool } from "./tools";
import { Trial } from "./trial";

export function Editor({ place }: ViewProps) {
  const draft = useAsync(() => MapDraft.restore(identity().user), []);
  useTitle("Map editor");
  return draft.value ? <MapEditor draft={draft.value} place={place} /> : <Pending of={draft} />;
}

function MapEditor({ draft, place }: ViewProps & { draft: MapDraft }) {
  const editor = useMemo<EditorState>(
    () => ({ draft, selected: signal(), corner: signal(), fault: signal() }),
    [draft],
  );
  // The view fits the map when it is opened, and does not shift under the pen as the map grows.
  const framed = useSignal(draft.sheet.peek().map);
  const camera = useMemo(() => new Camera(() => mapBounds(framed.value)), [framed]);
  const [tool, setTool] = useState<Tool>(TOOLS[0]);
  const [waiting, setWaiting] = useState<StoredSheet>();
  const maps = useStoredMaps();
  const robot = place.get("robot");

  const deselect = () => {
    editor.corner.value = undefined;
    editor.selected.value = undefined;
  };
  const chooseTool = (next: Tool) => {
    editor.corner.value = undefined;
    setTool(next);
  };
  const show = (stored: StoredSheet) => {
    deselect();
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
  const undoOrRedo = (step: () => boolean) => () => {
    deselect();
    if (step()) framed.value = draft.map.value;
  };
  useListener("focus", () => draft.storeAgain());
  useEffect(() => {
    const name = place.get("editor") || (draft.sheet.peek() === BLANK && defaultMap());
    amend({ editor: "" });
    if (name) void open(fromStore(name));
  }, []);
  useShortcuts([
    { keys: ["Ctrl+z"], does: "Undo", run: undoOrRedo(draft.undo) },
    { keys: ["Ctrl+Shift+z", "Ctrl+y"], does: "Redo", run: undoOrRedo(draft.redo) },
    {
      keys: ["[", "]"],
      does: "Select the part before or after",
      run: (key) => selectNext(editor, key === "[" ? -1 : 1),
    },
    {
      keys: ["Delete", "Backspace"],
      does: "Remove what is selected",
      run: () => removeSelected(editor),
    },
    { keys: ["Escape"], does: "Finish the wall, and select nothing", run: deselect },
  ]);

  const drop = useFileDrop((...files) => open(fromFiles(files)));

  return (
    <section
      class={drop.isOver ? "editor dropping" : "editor"}
      aria-label="Map editor"
      {...drop.handlers}
    >
      <h1 class="unseen">Map editor</h1>
      <div class="toolbar">
        <Tools current={tool} onChoose={chooseTool} />
        <span class="spacer" />
        <Button
          quiet
          icon={Undo2}
          label="Undo"
          disabled={draft.done.value.length === 0}
          onClick={undoOrRedo(draft.undo)}
        />
        <Button
          quiet
          icon={Redo2}
          label="Redo"
          disabled={draft.undone.value.length === 0}
          onClick={undoOrRedo(draft.redo)}
        />
      </div>
      <div class="scene">
        <p class="hint note">
          <strong>{tool.name}.</strong> {tool.hint}
        </p>
        <Board editor={editor} tool={tool} camera={camera} />
      </div>
      <div class="side">
        <Library draft={draft} maps={maps} open={open} />
        <Trial
          editor={editor}
          origin={robot ? { session: robot, tick: tickIn(place) } : undefined}
        />
        <div class="group">
          <Inspector editor={editor} />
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

function Tools({ current, onChoose }: { current: Tool; onChoose(tool: Tool): void }) {
  useShortcuts(
    TOOLS.map((tool) => ({ keys: [tool.key], does: tool.name, run: () => onChoose(tool) })),
  );
  return TOOLS.map((tool) => (
    <Button
      key={tool}
      quiet
      icon={tool.icon}
      pressed={tool === current}
      title={`${tool.name} (${tool.key})`}
      onClick={() => onChoose(tool)}
    >
      {tool.name}
    </Button>
  ));
}

function selectNext({ draft, selected }: EditorState, step: number): void {
  const parts = KINDS.flatMap((kind) =>
    partsOf(draft.map.value, kind).map((_, index) => ({ kind, index })),
  );
  const now = parts.findIndex(
    ({ kind, index }) => kind === selected.value?.kind && index === selected.value.index,
  );
  selected.value = parts.at(now < 0 ? Math.min(step, 0) : (now + step) % parts.length);
}
