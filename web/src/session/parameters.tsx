import { useComputed } from "@preact/signals";
import type { Params } from "hebbd";
import { GitFork } from "lucide";
import { useState } from "preact/hooks";
import { controllersOf } from "../app/catalogue";
import type { Playback } from "../playback/playback";
import { Button } from "../ui/button";
import { Field, Form, Problem, Select } from "../ui/form";
import { plural } from "../ui/format";
import { notify } from "../ui/notices";
import { useAsync } from "../ui/use-async";
import { useEdits } from "./edits";
import { fork } from "./fork";
import { ownFirst, ParamForm } from "./param-form";

/** The parameters at the tick on show, which a fork starts from. The present ones may differ. */
function useShownParams({ session, past, reading, setting }: Playback): Params {
  const tick = useComputed(() => (past.value ? reading.value.tick : undefined)).value;
  const seen = useAsync(() => session.observe({ tick, fields: ["params"] }), [tick, setting.value]);
  return (seen.value?.params as Params | undefined) ?? setting.value.params;
}

/** Changes apply to the live session if they can, and to a fork of it in any case. */
export function Parameters({ playback }: { playback: Playback }) {
  const { world, controller: own } = playback.details.peek();
  const edits = useEdits(playback);
  const { controller, params: changes } = edits.changes;
  const [error, setError] = useState<unknown>();
  const { params, summary } = edits.info;
  const base = useShownParams(playback);
  const changed = params.filter(({ name }) => name in changes);
  const atPresent = useComputed(() => playback.past.value === null && !playback.ended.value).value;
  const live =
    playback.mine && atPresent && controller === own && changed.every((param) => param.live);
  const { total } = edits;

  const forkIt = () => fork(playback, edits.changes).then(edits.clear);
  const apply = async () => {
    await playback.session.set({ params: changes });
    await playback.refresh();
    edits.clear();
    notify(`Changed ${changed.map(({ name }) => name).join(", ")}.`);
  };

  return (
    <Form
      class="parameters"
      onSubmit={() => total > 0 && (live ? apply() : forkIt())}
      onError={setError}
    >
      <Field label="Controller">
        <Select
          value={controller}
          options={[...new Set([...controllersOf(world).map(({ name }) => name), own])]}
          onChange={(chosen) => edits.edit({ controller: chosen })}
        />
      </Field>
      <p class="note">{summary}</p>
      <ParamForm
        live
        params={ownFirst(edits.info)}
        base={base}
        changes={changes}
        error={error}
        onChange={(values) => edits.edit({ params: values })}
      />
      {total > 0 && (
        <footer>
          <Problem error={error} />
          <span class="note">{plural(total, "change")}</span>
          {live && (
            <Button once icon={GitFork} onClick={() => forkIt().catch(setError)}>
              Fork with these
            </Button>
          )}
          <Button primary type="submit" icon={live ? undefined : GitFork}>
            {live ? "Apply" : "Fork with these"}
          </Button>
        </footer>
      )}
    </Form>
  );
}
