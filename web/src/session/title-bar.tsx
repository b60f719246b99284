import { useComputed } from "@preact/signals";
import { Columns2, Pencil, RotateCcw, Trash2 } from "lucide";
import { useState } from "preact/hooks";
import { client, isGuest } from "../app/connection";
import { go, href } from "../app/route";
import { ShareButton } from "../people/share";
import type { Clock } from "../playback/clock";
import type { Playback } from "../playback/playback";
import { Badge } from "../ui/badge";
import { Button, Icon } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { TextField } from "../ui/form";
import { useTitle } from "../ui/use-title";
import { stateOf, titleOf } from "./names";

/** `parent` is the session that this one was just forked from. */
export function TitleBar({ clock, parent }: { clock: Clock; parent: string | null }) {
  const { details, session, present, mine } = clock.lead;
  const [asking, ask] = useState<"rename" | "delete" | null>(null);
  const state = useComputed(() => stateOf(present.value)).value;
  const { name, world, controller, map, seed, temporary } = details.value;
  const title = titleOf(details.value);
  const facts = [
    name && `${controller} in the ${world}`,
    map ?? "its own map",
    `seed ${seed}`,
    temporary && "temporary",
    !mine && "shared with you",
  ];
  useTitle(title);

  const restart = async () => {
    await client.call("session.reset", { session: session.id });
    await clock.jump(Infinity);
    if (!clock.lead.controller.takes_actions) await clock.run();
  };
  const remove = async () => {
    await session.delete();
    go({ sessions: "" });
  };

  return (
    <div class="title-bar">
      <div class="title">
        <h1 title={title}>{title}</h1>
        {mine && <Button quiet icon={Pencil} label="Rename" onClick={() => ask("rename")} />}
        <Badge state={state} />
      </div>
      <p class="note">{facts.filter(Boolean).join(" · ")}</p>
      <div class="row tight">
        {mine && (
          <Button quiet icon={RotateCcw} onClick={restart}>
            New episode
          </Button>
        )}
        {!isGuest() && (
          <a
            class="button quiet"
            href={href({ compare: [parent, session.id].filter(Boolean).join() })}
          >
            <Icon of={Columns2} />
            <span>{parent ? "Compare with the original" : "Compare"}</span>
          </a>
        )}
        {mine && !temporary && <ShareButton subject={{ session: session.id }} />}
        {mine && <Button quiet icon={Trash2} label="Delete" onClick={() => ask("delete")} />}
      </div>
      {asking === "rename" && <Rename playback={clock.lead} onClose={() => ask(null)} />}
      {asking === "delete" && (
        <FormDialog
          danger
          title="Delete this session?"
          verb="Delete"
          onSubmit={remove}
          onClose={() => ask(null)}
        >
          <p>Its past goes with it, for good. Its forks stay whole.</p>
        </FormDialog>
      )}
    </div>
  );
}

function Rename({ playback, onClose }: { playback: Playback; onClose(): void }) {
  const [name, setName] = useState(playback.details.peek().name ?? "");
  const rename = () => playback.session.set({ name }).then(playback.refresh);
  return (
    <FormDialog title="Rename" verb="Save" onSubmit={rename} onClose={onClose}>
      <TextField label="Name" autofocus maxLength={200} value={name} onInput={setName} />
    </FormDialog>
  );
}
