import { signal, useSignal } from "@preact/signals";
import { Redo2, Undo2 } from "lucide";
import { useEffect, useMemo, useState } from "preact/hooks";
import { identity } from "../app/connection";
import { amend } from "../app/route";
import type { ViewProps } from "../app/views";
import { Camera } from "../canvas/camera";
import { Button } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { attempt } from "../ui/notices";
import { useShortcuts } from "../ui/shortcuts";
import { Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";
import { useTitle } from "../ui/use-title";
import { mapBounds } from "../worlds/maze/map";
import { Board } from "./board";
import { BLANK, Draft, type Sheet } from "./draft";
import { Inspector, removeSelected } from "./inspector";
import { defaultMap, importFile, Library, openStored, Trial } from "./library";
import { KINDS, shapesOf } from "./parts";
import { type Desk, TOOLS, type Tool } from "./tools";

export function Editor({ place }: ViewProps) {
  const draft = useAsync(() => Draft.restore(identity().user), []);
  useTitle("Map editor");
  return draft.value ? (
    <Workshop draft={draft.value} wanted={place.get("editor")} />
  ) : (
    <Pending of={draft} />
  );
}

/** `wanted` is a stored map that the address asks for. */
function Workshop({ draft, wanted }: { draft: Draft; wanted: string | null }) {
  const desk = useMemo<Desk>(() => ({ draft, selected: signal(), corner: signal() }), [draft]);
  // The view fits the map when it is opened, and does not shift under the pen as the map grows.
  const framed = useSignal(draft.sheet.peek().map);
  const camera = useMemo(() => new Camera(() => mapBounds(framed.value)), [framed]);
  const [tool, setTool] = useState<Tool>(TOOLS[0]);
  const [dropping, setDropping] = useState(false);

  const letGo = () => {
    desk.corner.value = undefined;
    desk.selected.value = undefined;
  };
  const take = (next: Tool) => {
    desk.corner.value = undefined;
    setTool(next);
  };
  const open = (sheet: Sheet) => {
    letGo();
    draft.replace(sheet);
    framed.value = sheet.map;
    camera.reset();
  };
  const travel = (way: () => void) => () => {
    letGo();
    const before = draft.sheet.value.name;
    way();
    if (draft.sheet.value.name !== before) framed.value = draft.map.value;
  };
  // Whoever follows a link has not seen the draft that it would replace.
  const [asking, setAsking] = useState(Boolean(wanted) && draft.unsaved.peek());
  const stopAsking = () => {
    setAsking(false);
    amend({ editor: "" });
  };
  useEffect(() => {
    const name = wanted || (draft.sheet.peek() === BLANK && defaultMap());
    if (name && !asking) void attempt(() => openStored(name, draft, open).then(stopAsking));
  }, []);
  useShortcuts([
    ...TOOLS.map((each) => ({ keys: [each.key], does: each.name, run: () => take(each) })),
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
    const file = event.type === "drop" ? event.dataTransfer?.files[0] : undefined;
    if (file) void attempt(() => importFile(file, open));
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
        {TOOLS.map((each) => (
          <Button
            key={each}
            quiet
            icon={each.icon}
            pressed={each === tool}
            title={`${each.name} (${each.key})`}
            onClick={() => take(each)}
          >
            {each.name}
          </Button>
        ))}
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
        <p class="hint note">{tool.hint}</p>
        <Board desk={desk} tool={tool} camera={camera} />
      </div>
      <div class="side">
        <Library draft={draft} open={open} />
        <Trial draft={draft} />
        <div class="group">
          <Inspector desk={desk} />
        </div>
        <p class="group note">
          Drop a file here to import it: hebbd's JSON, a novelty search maze, RAAHN's XML, or an
          arena's readings.
        </p>
      </div>
      {asking && wanted && (
        <FormDialog
          title={`Open ${wanted}?`}
          verb="Open"
          onSubmit={() => openStored(wanted, draft, open)}
          onClose={stopAsking}
        >
          <p>It takes the place of your drawing, which is not saved.</p>
        </FormDialog>
      )}
    </section>
  );
}

function selectNext({ draft, selected }: Desk, step: number): void {
  const parts = KINDS.flatMap((kind) =>
    shapesOf(draft.map.value, kind).map((_, index) => ({ kind, index })),
  );
  const now = parts.findIndex(
    ({ kind, index }) => kind === selected.value?.kind && index === selected.value.index,
  );
  selected.value = parts.at(now < 0 ? Math.min(step, 0) : (now + step) % parts.length);
}
