// The view in which a rule is written, beside a live robot.
import { isError } from "hebbd";
import { Bot } from "lucide";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { identity, reach } from "../app/connection";
import { amend, tickIn } from "../app/route";
import type { ViewProps } from "../app/views";
import { controllerOf, type Playback } from "../playback/playback";
import { useClock } from "../playback/use-clock";
import { attempt, messageOf } from "../ui/notices";
import { Empty, Loading, Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";
import { useTitle } from "../ui/use-title";
import { Bench, site } from "./bench";
import { findSiteFor } from "./checking";
import { Draft, fromFile, fromStore } from "./draft";
import { Robot } from "./robot";
import { Writing } from "./writing";

async function openRobot(draft: Draft, bench: Bench, session: string): Promise<void> {
  const [details, via] = await reach(session, (each) => each.call("session.get", { session }));
  const { name, rule } = await controllerOf(via.session(session));
  if (!rule) throw new Error(`That robot has the built-in ${name}, which has no text to edit.`);
  const { source, original } = rule;
  await draft.open({ name, stored: null, source, original: original ?? undefined, saved: true });
  site.value = { world: details.world, map: details.map ?? undefined };
  bench.adopt(session);
}

/** Opens what the address names, and makes sure of a robot to show if the text can run. */
async function arrive(place: URLSearchParams) {
  const [draft, bench] = [await Draft.restore(identity().user), new Bench()];
  const [name, robot] = [place.get("rules"), place.get("robot")];
  if (robot) await openRobot(draft, bench, robot);
  else if (name) await draft.open(await fromStore(name));
  const isNew = !robot && (Boolean(name) || !(await bench.hasRobot()));
  if (isNew) {
    await findSiteFor(draft.page.peek().source);
    await bench.runIfItCan(draft.page.peek());
  }
  amend({ rules: "", robot: undefined });
  return { draft, bench, tick: isNew ? undefined : tickIn(place) };
}

export function Rules({ place }: ViewProps) {
  const arrived = useAsync(() => arrive(place), []);
  useTitle("Rules");
  return arrived.value ? <Workshop {...arrived.value} /> : <Pending of={arrived} />;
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

function Workshop({ draft, bench, tick }: { draft: Draft; bench: Bench; tick?: number }) {
  const { shown } = bench.robots.value;
  const first = useMemo(() => shown, []);
  const [playback, setPlayback] = useState<Playback>();
  const last = useRef<Playback>(undefined);
  const onLoad = (loaded?: Playback) => {
    if (loaded && last.current) carryPins(last.current, loaded);
    last.current = loaded ?? last.current;
    setPlayback(loaded);
  };
  const [dropping, setDropping] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    addEventListener("focus", () => draft.secure(), listening);
    return () => listening.abort();
  }, [draft]);

  // This hears a file first, or the editor would paste its text into the draft.
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    setDropping(event.type === "dragover");
    const [file, ...others] = event.type === "drop" ? event.dataTransfer.files : [];
    if (!file) return;
    void attempt(async () => {
      if (others.length > 0) throw new Error("Drop one rule at a time.");
      await draft.open(await fromFile(file));
    });
  };

  return (
    <section
      class={dropping ? "rules dropping" : "rules"}
      aria-label="Rules"
      onDragOverCapture={onDrag}
      onDragLeaveCapture={onDrag}
      onDropCapture={onDrag}
    >
      <h1 class="unseen">Rules</h1>
      <Writing draft={draft} bench={bench} playback={playback} />
      {shown ? (
        <Loaded
          key={shown}
          session={shown}
          tick={shown === first ? tick : undefined}
          draft={draft}
          bench={bench}
          onLoad={onLoad}
        />
      ) : (
        <NoRobot why={bench.failure.value} />
      )}
    </section>
  );
}

const GONE = "The last one was temporary, and the daemon no longer has it. Your text is kept.";

interface LoadedProps {
  session: string;
  tick?: number;
  draft: Draft;
  bench: Bench;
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
    const wasTemporary = rest.bench.robots.value.made.includes(session);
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
        <p>{Boolean(why) && messageOf(why)} Run starts one.</p>
      </Empty>
    </div>
  );
}
