// The draft's way to and from the daemon and files.
import { isError } from "hebbd";
import { Download, Save, Trash2, Upload } from "lucide";
import { useState } from "preact/hooks";
import { client, mayChange } from "../app/connection";
import { ShareButton } from "../people/share";
import { Button, FileButton } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { downloadJson } from "../ui/files";
import { Form, Select, TextField } from "../ui/form";
import { notify } from "../ui/notices";
import { useAsync } from "../ui/use-async";
import { BLANK, type Draft } from "./draft";
import { fromFile, fromStore, type Open, WORLD } from "./sources";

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
    open(value === "/" ? { sheet: BLANK, saved: true } : fromStore(value));

  return (
    <Form class="group" onSubmit={saveNew}>
      <div class="row">
        <Select
          label="Open a map"
          value=""
          options={[["", "Open…"], ["/", "An empty room"], ...maps.map((each) => each.name)]}
          onChange={choose}
        />
        <FileButton icon={Upload} onFile={(file) => open(fromFile(file))}>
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
