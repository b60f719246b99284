// Opens and saves the draft, on the daemon and as files.
import { Download, Save, Upload } from "lucide";
import { useEffect } from "preact/hooks";
import { draftLabel } from "../app/draft-store";
import { Button, FileButton } from "../ui/button";
import { downloadJson } from "../ui/files";
import { Form, Select, TextField } from "../ui/form";
import { notify } from "../ui/notices";
import { useAsync } from "../ui/use-async";
import { draftedWorlds } from "../worlds/worlds";
import { BLANK, type MapDraft } from "./draft";
import { fromFiles, fromStore, type Open } from "./sources";
import { MapActions, type StoredMaps } from "./stored-maps";

/** No map's name begins with a slash. */
const EMPTY_ROOM = "/";

interface LibraryProps {
  draft: MapDraft;
  maps: StoredMaps;
  open: Open;
}

export function Library({ draft, maps, open }: LibraryProps) {
  const sheet = draft.sheet.value;
  const name = sheet.name.trim();
  const drawable = maps.all?.filter(({ world }) => draftedWorlds().includes(world)) ?? [];
  const source = drawable.find((each) => each.name === sheet.source);
  const otherDrafts = useAsync(() => draft.store.others(), [maps.all]).value ?? [];
  useEffect(() => {
    if (maps.all && sheet.source && !source) draft.markDeleted();
  }, [maps.all]);

  const save = () =>
    maps.put(name, sheet.map, () => {
      draft.markSaved(sheet.map, name);
      notify(`Saved ${name}.`);
    });
  const choose = (value: string) => {
    if (value === EMPTY_ROOM) return open({ sheet: BLANK, saved: true });
    return open(otherDrafts.find(({ key }) => key === value) ?? fromStore(value));
  };

  return (
    <Form class="group" onSubmit={save}>
      <div class="row">
        <Select
          label="Open a map"
          value=""
          options={[
            ["", "Open…"],
            [EMPTY_ROOM, "An empty room"],
            ...otherDrafts.map(
              (each) => [each.key, draftLabel(each.sheet.name, each.time)] as const,
            ),
            ...drawable.map((each) => each.name),
          ]}
          onChange={choose}
        />
        <FileButton icon={Upload} multiple onFile={(...files) => open(fromFiles(files))}>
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
      </div>
      {source && !source.builtin && (
        <div class="row tight">
          <span class="note spacer name">Stored as {source.name}</span>
          <MapActions map={source} onDeleted={maps.reload} />
        </div>
      )}
    </Form>
  );
}
