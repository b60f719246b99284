import { useComputed } from "@preact/signals";
import { Columns2, Plus, X } from "lucide";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { go, href, tickIn } from "../app/route";
import type { ViewProps } from "../app/views";
import type { Camera } from "../canvas/camera";
import { SERIES } from "../canvas/palette";
import type { Clock } from "../playback/clock";
import type { Playback } from "../playback/playback";
import { Timeline } from "../playback/timeline";
import { useClock } from "../playback/use-clock";
import { stateOf, titleOf } from "../session/names";
import { cameraFor, Stage } from "../session/stage";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { count, paramText } from "../ui/format";
import { Empty, Pending } from "../ui/states";
import { useTitle } from "../ui/use-title";
import { Picker } from "./picker";

const MOST_COMPARED = SERIES.length;

export function Compare({ place }: ViewProps) {
  const ids = [...new Set(place.get("compare")?.split(",").filter(Boolean))].slice(
    0,
    MOST_COMPARED,
  );
  const [picking, setPicking] = useState(ids.length === 1);
  useTitle("Compare");
  const choose = (
    <Button primary={ids.length < 2} icon={Plus} onClick={() => setPicking(true)}>
      Choose sessions
    </Button>
  );
  return (
    <>
      {ids.length > 0 ? (
        <Comparison ids={ids} tick={tickIn(place)} choose={choose} />
      ) : (
        <Empty icon={Columns2} title="Compare sessions tick by tick">
          <p>Put up to four side by side, under one timeline. Try a session beside its own fork.</p>
          {choose}
        </Empty>
      )}
      {picking && <Picker chosen={ids} most={MOST_COMPARED} onClose={() => setPicking(false)} />}
    </>
  );
}

function Comparison({
  ids,
  tick,
  choose,
}: {
  ids: string[];
  tick?: number;
  choose: ComponentChildren;
}) {
  const loaded = useClock(ids, tick, true);
  const clock = loaded.value;
  const cameras = useMemo(() => clock && camerasOf(clock), [clock]);
  if (!clock || !cameras) return <Pending of={loaded} />;
  const drop = ({ session }: Playback) =>
    go({ compare: ids.filter((id) => id !== session.id).join(), tick: clock.tick.peek() });
  return (
    <div key={clock} class="comparison">
      <h1 class="unseen">Compare</h1>
      <div class={`panes of-${ids.length}`}>
        {clock.playbacks.map((playback, index) => (
          <section key={playback} class="pane" aria-label={`Session ${index + 1}`}>
            <header>
              <i class={`swatch ${SERIES[index]}`} />
              <a href={href({ session: playback.session.id })}>{titleOf(playback.details.value)}</a>
              <span class="note">{differences(playback, clock.playbacks)}</span>
              <Button
                quiet
                icon={X}
                label="Take out of the comparison"
                onClick={() => drop(playback)}
              />
            </header>
            <Stage
              playback={playback}
              camera={cameras[index] as Camera}
              colour={SERIES[index]}
              controls={index === 0}
            />
            <Progress clock={clock} playback={playback} />
          </section>
        ))}
      </div>
      <Timeline clock={clock}>{choose}</Timeline>
    </div>
  );
}

/** Sessions whose worlds are the same size pan and zoom together. */
function camerasOf({ playbacks }: Clock): Camera[] {
  const shared = new Map<string, Camera>();
  return playbacks.map((playback) => {
    const { left, bottom, right, top } = playback.world.bounds(playback.setting.peek());
    const key = [left, bottom, right, top].join();
    const camera = cameraFor(playback, shared.get(key));
    shared.set(key, camera);
    return camera;
  });
}

/** What sets this session apart from the others. */
function differences(playback: Playback, all: Playback[]): string {
  const factsOf = ({ details, setting }: Playback): Record<string, unknown> => {
    const { controller, map, seed } = details.value;
    return { controller, map: map ?? "of its own", ...setting.value.params, seed };
  };
  const others = all.map(factsOf);
  return Object.entries(factsOf(playback))
    .filter(([name, value]) => others.some((other) => name in other && other[name] !== value))
    .map(([name, value]) => (name === "controller" ? value : paramText(name, value)))
    .join(" · ");
}

/** Why a pane does not show the clock's tick, if it does not. */
function lagOf(clock: Clock, playback: Playback): string | undefined {
  const [wanted, { tick: last }] = [clock.tickOf(playback), playback.present.value];
  const first = playback.details.value.first_tick;
  if (wanted < first) return `Begins at tick ${count(first)}`;
  if (wanted <= last) return undefined;
  return `${playback.ended.value ? "Ended" : "Only"} at tick ${count(last)}`;
}

function Progress({ clock, playback }: { clock: Clock; playback: Playback }) {
  const { world, setting, reading, controller } = playback;
  const lag = useComputed(() => lagOf(clock, playback)).value;
  return (
    <footer>
      <span>
        {lag && <strong class="lag">{lag} · </strong>}
        {world.narrate(setting.value, reading.value, controller.takes_actions).headline}
      </span>
      {reading.value.outcome && <Badge state={stateOf(reading.value)} />}
    </footer>
  );
}
