// The draft's way to and from the daemon and files.
import { isError, type RuleSummary } from "hebbd";
import { Download, Save, Trash2, Undo2, Upload } from "lucide";
import { useState } from "preact/hooks";
import { client, connections, mayChange, promptly } from "../app/connection";
import type { Shelved } from "../app/shelf";
import { ShareButton } from "../people/share";
import { Button, FileButton } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { downloadPython } from "../ui/files";
import { Form, Select } from "../ui/form";
import { dateAndTime } from "../ui/format";
import { attempt, notify } from "../ui/notices";
import { useAsync } from "../ui/use-async";
import { site } from "./bench";
import { type Draft, fromFile, fromStore, isStillStored, type Page } from "./draft";

/** Another tab or a script may store and delete rules too. */
const REFRESH_MS = 5000;

const labelOf = ({ name, time }: Shelved<Page>) =>
  `Unsaved: ${name || "no name"}, ${dateAndTime(time)}`;

/** Saves over the text that the draft came from, and asks before it replaces any other. */
export function useSaving(draft: Draft) {
  const [isAsking, setAsking] = useState(false);
  const send = async (replace: boolean) => {
    const { name: typed, source, original } = draft.page.peek();
    const name = typed.trim();
    if (!name) throw new Error("Give the rule a name to save it under.");
    await client.call("rule.put", { name, source, original, replace, ...site.peek() });
    draft.change({
      stored: name,
      storedSource: source,
      saved: source === draft.page.peek().source,
    });
    notify(`Saved ${name}.`);
  };
  const save = async () => {
    const page = draft.page.peek();
    const { name, stored } = page;
    try {
      await send(name.trim() === stored && (await promptly(isStillStored(page))));
    } catch (error) {
      const { rules } = await client.call("rule.list");
      const isTaken = rules.some((each) => !each.builtin && each.name === name.trim());
      if (!isError(error, "conflict") || !isTaken) throw error;
      setAsking(true);
    }
  };
  const question = isAsking && (
    <FormDialog
      danger
      title={`Replace ${draft.page.value.name}?`}
      verb="Replace"
      onSubmit={() => send(true)}
      onClose={() => setAsking(false)}
    >
      <p>
        {draft.page.value.name.trim() === draft.page.value.stored
          ? "It has been changed elsewhere since you opened it, and that change would be lost."
          : "You have a rule of that name already."}{" "}
        Sessions keep the text that they began with.
      </p>
    </FormDialog>
  );
  return { save, question };
}

interface FilesProps {
  draft: Draft;
  /** What Download saves. */
  shownText: string;
  save(): Promise<void>;
}

export function Files({ draft, shownText, save }: FilesProps) {
  const page = draft.page.value;
  const listed = useAsync(
    async () => {
      await draft.checkSaved();
      return { ...(await client.call("rule.list")), shelved: await draft.shelf.others() };
    },
    [connections.value, page.stored, draft.shelvings.value],
    () => REFRESH_MS,
  );
  const { rules = [], shelved = [] } = listed.value ?? {};
  const stored = rules.find(({ name }) => name === page.stored);
  const choose = async (value: string) =>
    draft.open(shelved.find(({ key }) => key === value) ?? (await fromStore(value)));
  return (
    <Form class="rule-files" onSubmit={save}>
      <Select
        label="Open a rule"
        value=""
        options={[
          ["", "Open…"],
          ...shelved.map((each) => [each.key, labelOf(each)] as const),
          ...rules.map(({ name }) => name),
        ]}
        onChange={(value) => attempt(() => choose(value))}
      />
      <input
        aria-label="Name"
        placeholder="Name"
        required
        maxLength={100}
        value={page.name}
        onInput={({ currentTarget }) => draft.change({ name: currentTarget.value })}
      />
      <Button type="submit" icon={Save}>
        Save
      </Button>
      <div class="row tight">
        <FileButton icon={Upload} onFile={async (file) => draft.open(await fromFile(file))}>
          Import
        </FileButton>
        <Button
          quiet
          icon={Download}
          label="Download as a .py file"
          onClick={() => downloadPython(page.name || "rule", shownText)}
        />
        {!page.saved && <Discard draft={draft} first={stored ?? rules[0]} />}
        {stored && !stored.builtin && mayChange(stored) && (
          <StoredActions draft={draft} rule={stored} />
        )}
      </div>
    </Form>
  );
}

function StoredActions({ draft, rule: { name } }: { draft: Draft; rule: RuleSummary }) {
  const [isAsking, setAsking] = useState(false);
  const remove = async () => {
    await client.call("rule.delete", { name });
    draft.change({ stored: null, saved: false });
  };
  return (
    <>
      <ShareButton subject={{ rule: name }} />
      <Button quiet icon={Trash2} label={`Delete ${name}`} onClick={() => setAsking(true)} />
      {isAsking && (
        <FormDialog
          danger
          title={`Delete ${name}?`}
          verb="Delete"
          onSubmit={remove}
          onClose={() => setAsking(false)}
        >
          <p>Sessions that use it keep it, and its text stays here as a draft.</p>
        </FormDialog>
      )}
    </>
  );
}

/** `first` takes the draft's place. */
function Discard({ draft, first }: { draft: Draft; first?: RuleSummary }) {
  const [isAsking, setAsking] = useState(false);
  if (!first) return null;
  return (
    <>
      <Button quiet icon={Undo2} label="Discard this draft" onClick={() => setAsking(true)} />
      {isAsking && (
        <FormDialog
          danger
          title="Discard this draft?"
          verb="Discard"
          onSubmit={async () => draft.open(await fromStore(first.name), { discard: true })}
          onClose={() => setAsking(false)}
        >
          <p>It has not been saved, so it goes for good, and {first.name} is opened.</p>
        </FormDialog>
      )}
    </>
  );
}
