import { computed } from "@preact/signals";
import { CircleAlert, CircleCheck, GitFork, Play } from "lucide";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { worlds } from "../app/catalogue";
import { client, failIfOffline } from "../app/connection";
import { onChange } from "../playback/pacing";
import type { Playback } from "../playback/playback";
import { useMaps } from "../session/map-choice";
import { accountOf, divergenceIn } from "../state/divergence";
import { sizeOf } from "../state/layout";
import { Button, Icon } from "../ui/button";
import { Select } from "../ui/form";
import { plural } from "../ui/format";
import { attempt, messageOf } from "../ui/notices";
import { useShortcuts } from "../ui/shortcuts";
import { useAsync } from "../ui/use-async";
import { check, chooseWorldFor, useCheck } from "./checking";
import { Code, type CodeFault, type CodeHandle } from "./code";
import { type Check, complete, ownNames } from "./completion";
import type { RuleDraft } from "./draft";
import { Files, useSaving } from "./files";
import type { LiveRobot } from "./live-robot";
import { type WorldChoice, worldChoice } from "./world-choice";

interface RuleEditorProps {
  draft: RuleDraft;
  live: LiveRobot;
  /** Of the robot on show, if there is one. */
  playback?: Playback;
}

/** The editor, with what the daemon says of its text and the buttons that run it. */
export function RuleEditor({ draft, live, playback }: RuleEditorProps) {
  const { source, original, saved } = draft.doc.value;
  const openings = draft.openings.value;
  const [loweredAt, showLowered] = useState<number>();
  const showsOriginal = original !== undefined && loweredAt !== openings;
  const code = useRef<CodeHandle>(null);
  const { verdict, compiled } = useCheck(source);
  const names = useAsync(() => client.call("rule.names"), []).value?.names ?? [];
  const { save, question } = useSaving(draft);
  const isRunning = playback?.controller.rule?.source === source;
  const canApply =
    playback !== undefined && playback.details.peek().world === worldChoice.value.world;
  const diverged = useDivergence(playback);
  const fault = verdict?.error ?? (isRunning ? diverged : undefined);

  /** Puts the cursor on the fault of a text that does not compile. */
  const withCompiled = async (use: (checked: Check) => Promise<void>) => {
    const checked = await failIfOffline(check(draft.doc.peek().source));
    if (!checked.error) return use(checked);
    if (checked.error.line > 0) code.current?.goTo(checked.error);
    const { line, message } = checked.error;
    throw new Error(line > 0 ? `Line ${line}: ${message}` : message);
  };
  const run = () => withCompiled(() => live.run(draft.doc.peek()));
  const apply = () =>
    canApply
      ? withCompiled(({ params = [] }) => live.apply(playback, draft.doc.peek(), params))
      : run();
  useShortcuts([
    { keys: ["Ctrl+Enter"], does: "Run the rule on a new robot", once: true, run },
    { keys: ["Ctrl+Shift+Enter"], does: "Apply the rule to this robot", once: true, run: apply },
    { keys: ["Ctrl+s"], does: "Save the rule", once: true, run: save },
  ]);
  useEffect(
    () => onChange(draft.openings, () => attempt(() => chooseWorldFor(draft.doc.peek().source))),
    [draft],
  );
  const move = (to: WorldChoice) => {
    worldChoice.value = to;
    void attempt(run);
  };

  return (
    <div class="rule-editor">
      <Files draft={draft} shownText={showsOriginal ? original : source} save={save} />
      {showsOriginal && (
        <p class="banner">
          This class came from Python, which turned it into simpler text for the daemon.
          <Button onClick={() => showLowered(openings)}>Edit that text</Button>
        </p>
      )}
      <Code
        key={`${openings} ${showsOriginal}`}
        text={showsOriginal ? original : source}
        readOnly={showsOriginal}
        fault={showsOriginal ? undefined : fault}
        complete={(context) => complete(context, [...names, ...ownNames(compiled)])}
        keys={{ "Mod-Enter": run, "Mod-Shift-Enter": apply, "Mod-s": save }}
        handle={code}
        onEdit={(text) => draft.edit(text)}
      />
      <div class="rule-verdict" role="status">
        {fault ? (
          <button type="button" class="problem" onClick={() => code.current?.goTo(fault)}>
            <Icon of={CircleAlert} />
            <span>
              {fault.line > 0 && <strong>Line {fault.line}: </strong>}
              {fault.line > 0 ? fault.message : messageOf(fault.message)}
            </span>
          </button>
        ) : (
          <Verdict verdict={verdict} isRunning={isRunning} canApply={canApply} saved={saved} />
        )}
      </div>
      <div class="rule-actions">
        <Button primary once icon={Play} title="Start a new robot (Ctrl+Enter)" onClick={run}>
          Run
        </Button>
        <Button
          once
          icon={GitFork}
          title="Continue from the tick that you see, with what the robot has learned (Ctrl+Shift+Enter)"
          disabled={!canApply}
          onClick={apply}
        >
          Apply
        </Button>
        <span class="spacer" />
        <WorldMenus onChange={move} />
      </div>
      {question}
    </div>
  );
}

/** Where the rule diverged, if it has at the tick on show. */
function useDivergence(playback?: Playback): CodeFault | undefined {
  const divergence = useMemo(
    () => computed(() => playback && JSON.stringify(divergenceIn(playback.reading.value))),
    [playback],
  ).value;
  return useMemo(() => {
    const found = playback && divergenceIn(playback.reading.peek());
    if (!found) return undefined;
    const message = `It diverged here ${accountOf(found)}`;
    return { line: found.line, column: 0, message };
  }, [divergence]);
}

interface VerdictProps {
  verdict?: Check;
  isRunning: boolean;
  canApply: boolean;
  saved: boolean;
}

function Verdict({ verdict, isRunning, canApply, saved }: VerdictProps) {
  if (!verdict) return <p class="note">Checking…</p>;
  const numbers = (verdict.state ?? []).reduce((sum, { shape }) => sum + sizeOf(shape), 0);
  return (
    <p class="verdict">
      <Icon of={CircleCheck} />
      {isRunning
        ? "The robot runs this text."
        : `It compiles. Run it${canApply ? ", or apply it" : ""}.`}
      <span class="note">
        It remembers {plural(numbers, "number")}. {!saved && "Unsaved, but kept in this browser."}
      </span>
    </p>
  );
}

function WorldMenus({ onChange }: { onChange(to: WorldChoice): void }) {
  const { world, map } = worldChoice.value;
  const maps = useMaps(world).map(({ name }) => name);
  return (
    <>
      <Select
        label="World"
        value={world}
        options={worlds().map(({ name }) => name)}
        onChange={(chosen) => onChange({ world: chosen })}
      />
      <Select
        label="Map"
        value={map ?? maps[0] ?? ""}
        options={maps}
        onChange={(chosen) => onChange({ world, map: chosen })}
      />
    </>
  );
}
