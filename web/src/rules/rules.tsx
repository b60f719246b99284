// The view in which a rule is written, beside a live robot.
import { isError } from "hebbd";
import { Bot } from "lucide";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { getSession, identity } from "../app/connection";
import { amend, tickIn } from "../app/route";
import type { ViewProps } from "../app/views";
import { controllerOf, type Playback } from "../playback/playback";
import { useClock } from "../playback/use-clock";
import { messageOf } from "../ui/notices";
import { Empty, Loading, Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";
import { useFileDrop } from "../ui/use-file-drop";
import { useListener } from "../ui/use-listener";
import { useTitle } from "../ui/use-title";
import { chooseWorldFor } from "./checking";
import { fromFile, fromStore, RuleDraft } from "./draft";
import { LiveRobot } from "./live-robot";
import { Robot } from "./robot";
import { RuleEditor } from "./rule-editor";
import { worldChoice } from "./world-choice";

async function openRobot(draft: RuleDraft, live: LiveRobot, session: string): Promise<void> {
  const [details, via] = await getSession(session);
  const { name, rule } = await controllerOf(via.session(session));
  if (!rule) throw new Error(`That robot has the built-in ${name}, which has no text to edit.`);
  const { source, original } = rule;
  await draft.open({ name, stored: null, source, original: original ?? undefined, saved: true });
  worldChoice.value = { world: details.world, map: details.map ?? undefined };
  live.adopt(session);
}

/** Opens what the address names, and makes sure of a robot to show if the text can run. */
async function openFromAddress(place: URLSearchParams) {
  const [draft, live] = [await RuleDraft.restore(identity().user), new LiveRobot()];
  const [name, robot] = [place.get("rules"), place.get("robot")];
  if (robot) await openRobot(draft, live, robot);
  else if (name) await draft.open(await fromStore(name));
  const isNew = !robot && (Boolean(name) || !(await live.hasRobot()));
  if (isNew) {
    await chooseWorldFor(draft.doc.peek().source);
    await live.runIfItCan(draft.doc.peek());
  }
  amend({ rules: "", robot: undefined });
  return { draft, live, tick: isNew ? undefined : tickIn(place) };
}

export function Rules({ place }: ViewProps) {
  const opened = useAsync(() => openFromAddress(place), []);
  useTitle("Rules");
  return opened.value ? <RulesView {...opened.value} /> : <Pending of={opened} />;
}

/** A number stays on the timeline for as long as the rule has its attribute, in the same shape. */
function carryPins(from: Playback, to: Playback): void {
  const shapeIn = ({ controller }: Playback, attribute?: string) =>
    controller.rule?.state.find(({ name }) => name === attribute)?.shape.join();
  for (const { field, label } of from.pins.traces.peek()) {
    const attribute = field.split(".")[1];
    const shape = shapeIn(to, attribute);
    if (shape !== undefined && shape === shapeIn(from, attribute) && !to.pins.has(field))
      to.pins.toggle(field, label);
  }
}

function RulesView({ draft, live, tick }: { draft: RuleDraft; live: LiveRobot; tick?: number }) {
  const { shown } = live.robots.value;
  const first = useMemo(() => shown, []);
  const [playback, setPlayback] = useState<Playback>();
  const last = useRef<Playback>(undefined);
  const onLoad = (loaded?: Playback) => {
    if (loaded && last.current) carryPins(last.current, loaded);
    last.current = loaded ?? last.current;
    setPlayback(loaded);
  };
  useListener("focus", () => draft.storeAgain());
  const drop = useFileDrop(async (file, ...others) => {
    if (others.length > 0) throw new Error("Drop one rule at a time.");
    await draft.open(await fromFile(file));
  });

  return (
    <section class={drop.isOver ? "rules dropping" : "rules"} aria-label="Rules" {...drop.handlers}>
      <h1 class="unseen">Rules</h1>
      <RuleEditor draft={draft} live={live} playback={playback} />
      {shown ? (
        <Loaded
          key={shown}
          session={shown}
          tick={shown === first ? tick : undefined}
          draft={draft}
          live={live}
          onLoad={onLoad}
        />
      ) : (
        <NoRobot why={live.failure.value} />
      )}
    </section>
  );
}

const GONE = "The last one was temporary, and the daemon no longer has it. Your text is kept.";

interface LoadedProps {
  session: string;
  tick?: number;
  draft: RuleDraft;
  live: LiveRobot;
  onLoad(playback?: Playback): void;
}

function Loaded({ session, tick, onLoad, ...rest }: LoadedProps) {
  const { value: clock, error } = useClock([session], tick);
  useLayoutEffect(() => {
    if (tick === undefined) amend({ tick });
    onLoad(clock?.lead);
    return () => onLoad(undefined);
  }, [clock]);
  if (clock) return <Robot clock={clock} {...rest} />;
  if (error) {
    const wasTemporary = rest.live.robots.value.made.includes(session);
    return <NoRobot why={wasTemporary && isError(error, "not_found") ? GONE : error} />;
  }
  return (
    <div class="scene alone">
      <Loading />
    </div>
  );
}

function NoRobot({ why }: { why: unknown }) {
  return (
    <div class="scene alone">
      <Empty icon={Bot} title="No robot is running">
        <p>{Boolean(why) && messageOf(why)} Press Run to start one.</p>
      </Empty>
    </div>
  );
}
