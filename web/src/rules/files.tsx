// Opens and saves the draft, on the daemon and as files.
import { isError, type RuleSummary } from "hebbd";
import { Download, Save, Trash2, Undo2, Upload } from "lucide";
import { useState } from "preact/hooks";
import { client, connections, failIfOffline, mayChange } from "../app/connection";
import { draftLabel } from "../app/draft-store";
import { ShareButton } from "../people/share";
import { Button, FileButton } from "../ui/button";
import { ConfirmButton } from "../ui/confirm-button";
import { FormDialog } from "../ui/dialog";
import { downloadPython } from "../ui/files";
import { Form, Select } from "../ui/form";
import { attempt, notify } from "../ui/notices";
import { useAsync } from "../ui/use-async";
import { fromFile, fromStore, isStillStored, type RuleDraft } from "./draft";
import { worldChoice } from "./world-choice";

/** Another tab or a script may store and delete rules too. */
const REFRESH_MS = 5000;

/** Saves over the text that the draft came from, and asks before it replaces any other. */
export function useSaving(draft: RuleDraft) {
  const [isAsking, setAsking] = useState(false);
  const send = async (replace: boolean) => {
    const { name: typed, source, original } = draft.doc.peek();
    const name = typed.trim();
    if (!name) throw new Error("Give the rule a name to save it under.");
    await client.call("rule.put", { name, source, original, replace, ...worldChoice.peek() });
    draft.change({
      stored: name,
      storedSource: source,
      saved: source === draft.doc.peek().source,
    });
    notify(`Saved ${name}.`);
  };
  const save = async () => {
    const doc = draft.doc.peek();
    const { name, stored } = doc;
    try {
      await send(name.trim() === stored && (await failIfOffline(isStillStored(doc))));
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
      title={`Replace ${draft.doc.value.name}?`}
      verb="Replace"
      onSubmit={() => send(true)}
      onClose={() => setAsking(false)}
    >
      <p>
        {draft.doc.value.name.trim() === draft.doc.value.stored
          ? "It has been changed elsewhere since you opened it, and that change would be lost."
          : "You have a rule of that name already."}{" "}
        Sessions keep the text that they began with.
      </p>
    </FormDialog>
  );
  return { save, question };
}

interface FilesProps {
  draft: RuleDraft;
  /** What Download saves. */
  shownText: string;
  save(): Promise<void>;
}

export function Files({ draft, shownText, save }: FilesProps) {
  const doc = draft.doc.value;
  const listed = useAsync(
    async () => {
      await draft.checkSaved();
      return { ...(await client.call("rule.list")), otherDrafts: await draft.store.others() };
    },
    [connections.value, doc.stored, draft.storeChanges.value],
    () => REFRESH_MS,
  );
  const { rules = [], otherDrafts = [] } = listed.value ?? {};
  const stored = rules.find(({ name }) => name === doc.stored);
  const choose = async (value: string) =>
    draft.open(otherDrafts.find(({ key }) => key === value) ?? (await fromStore(value)));
  return (
    <Form class="rule-files" onSubmit={save}>
      <Select
        label="Open a rule"
        value=""
        options={[
          ["", "Open…"],
          ...otherDrafts.map((each) => [each.key, draftLabel(each.name, each.time)] as const),
          ...rules.map(({ name }) => name),
        ]}
        onChange={(value) => attempt(() => choose(value))}
      />
      <input
        aria-label="Name"
        placeholder="Name"
        required
        maxLength={100}
        value={doc.name}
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
          onClick={() => downloadPython(doc.name || "rule", shownText)}
        />
        {!doc.saved && <Discard draft={draft} first={stored ?? rules[0]} />}
        {stored && !stored.builtin && mayChange(stored) && (
          <StoredActions draft={draft} rule={stored} />
        )}
      </div>
    </Form>
  );
}

function StoredActions({ draft, rule: { name } }: { draft: RuleDraft; rule: RuleSummary }) {
  const remove = async () => {
    await client.call("rule.delete", { name });
    draft.change({ stored: null, saved: false });
  };
  return (
    <>
      <ShareButton subject={{ rule: name }} />
      <ConfirmButton
        icon={Trash2}
        label={`Delete ${name}`}
        question={`Delete ${name}?`}
        verb="Delete"
        onConfirm={remove}
      >
        Sessions that use it keep their own copy, and its text stays here as a draft.
      </ConfirmButton>
    </>
  );
}

/** `first` takes the draft's place. */
function Discard({ draft, first }: { draft: RuleDraft; first?: RuleSummary }) {
  if (!first) return null;
  return (
    <ConfirmButton
      icon={Undo2}
      label="Discard this draft"
      question="Discard this draft?"
      verb="Discard"
      onConfirm={async () => draft.open(await fromStore(first.name), { discard: true })}
    >
      It has not been saved, so it will be lost. {first.name} is opened in its place.
    </ConfirmButton>
  );
}
