import { GitFork, Map as MapIcon, PenLine } from "lucide";
import { useState } from "preact/hooks";
import { disconnect, isGuest } from "../app/connection";
import { amend, href } from "../app/route";
import type { Playback } from "../playback/playback";
import { Button, Icon } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { count, plural } from "../ui/format";
import { useShortcuts } from "../ui/shortcuts";
import { useEdits } from "./edits";
import { fork, forkOnto } from "./fork";
import { MapField, useMaps } from "./map-choice";

export function ForkButtons({ playback }: { playback: Playback }) {
  const [ontoAt, askOnto] = useState<number>();
  const edits = useEdits(playback);
  const forkHere = () => fork(playback, edits.changes).then(edits.clear);
  const signInToFork = () => {
    amend({ tick: playback.shown.peek().tick });
    disconnect();
  };
  useShortcuts(
    isGuest() ? [] : [{ keys: ["f"], does: "Fork from this tick", once: true, run: forkHere }],
  );
  if (isGuest()) {
    return (
      <Button icon={GitFork} onClick={signInToFork}>
        Sign in to fork
      </Button>
    );
  }
  return (
    <div class="row forks">
      <Button once icon={GitFork} onClick={forkHere}>
        Fork from here{edits.total > 0 && `, with ${plural(edits.total, "change")}`}
      </Button>
      <Button once icon={MapIcon} onClick={() => askOnto(playback.shown.peek().tick)}>
        Fork onto a map
      </Button>
      {ontoAt !== undefined && (
        <Onto playback={playback} tick={ontoAt} onClose={() => askOnto(undefined)} />
      )}
    </div>
  );
}

interface OntoProps {
  playback: Playback;
  tick: number;
  onClose(): void;
}

function Onto({ playback, tick, onClose }: OntoProps) {
  const { session, world } = playback.details.peek();
  const maps = useMaps(world);
  const [chosen, choose] = useState<string>();
  const map = chosen ?? (maps.find(({ builtin }) => !builtin) ?? maps[0])?.name ?? "";
  return (
    <FormDialog
      title="Fork onto a map"
      verb="Fork"
      onSubmit={() => forkOnto({ session, tick }, map)}
      onClose={onClose}
    >
      <p>
        The robot begins a new episode there, with all that it had learned by tick {count(tick)}.
      </p>
      <div class="row ending">
        <MapField maps={maps} map={map} onChange={choose} />
        {playback.world.drafting && (
          <a class="button" href={href({ editor: "", robot: session, tick })}>
            <Icon of={PenLine} />
            <span>Draw one</span>
          </a>
        )}
      </div>
    </FormDialog>
  );
}
