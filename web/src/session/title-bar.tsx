import { useComputed } from "@preact/signals";
import { Columns2, Pencil, RotateCcw, Trash2 } from "lucide";
import { useState } from "preact/hooks";
import { client, getSession, isGuest } from "../app/connection";
import { go, href } from "../app/route";
import { ShareButton } from "../people/share";
import type { Clock } from "../playback/clock";
import type { Playback } from "../playback/playback";
import { Badge } from "../ui/badge";
import { Button, Icon } from "../ui/button";
import { ConfirmButton } from "../ui/confirm-button";
import { FormDialog } from "../ui/dialog";
import { Check, TextField } from "../ui/form";
import { attempt } from "../ui/notices";
import { useAsync } from "../ui/use-async";
import { useTitle } from "../ui/use-title";
import { originOf } from "./fork";
import { stateOf, titleOf } from "./names";

/** The session that this one was forked from, if the user can still see it. */
function useOriginal({ details }: Playback, given: string | null): string | undefined {
  const session = given ?? originOf(details.value)?.session;
  const read = async () => session && getSession(session);
  return useAsync(read, [session]).value ? session : undefined;
}

/** `parent` is a session that the address says to compare this one with. */
export function TitleBar({ clock, parent }: { clock: Clock; parent: string | null }) {
  const { details, session, present, mine } = clock.lead;
  const original = useOriginal(clock.lead, parent);
  const [asking, ask] = useState<"rename" | "restart" | null>(null);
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

  const learns = !clock.lead.controller.takes_actions;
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
          <Button
            quiet
            once
            icon={RotateCcw}
            onClick={() => (learns ? ask("restart") : restart(clock))}
          >
            New episode
          </Button>
        )}
        {!isGuest() && (
          <a
            class="button quiet"
            href={href({ compare: [original, session.id].filter(Boolean).join() })}
          >
            <Icon of={Columns2} />
            <span>{original ? "Compare with the original" : "Compare"}</span>
          </a>
        )}
        {mine && !temporary && <ShareButton subject={{ session: session.id }} />}
        {mine && (
          <ConfirmButton
            icon={Trash2}
            label="Delete"
            question="Delete this session?"
            verb="Delete"
            onConfirm={remove}
          >
            Its history is deleted too, and this cannot be undone. Its forks are not affected.
          </ConfirmButton>
        )}
      </div>
      {asking === "rename" && <Rename playback={clock.lead} onClose={() => ask(null)} />}
      {asking === "restart" && <Restart clock={clock} onClose={() => ask(null)} />}
    </div>
  );
}

async function restart(clock: Clock, keep_weights?: boolean): Promise<void> {
  await client.call("session.reset", { session: clock.lead.session.id, keep_weights });
  await clock.jump(Infinity);
  // The episode has begun, even if a quota keeps it paused.
  if (!clock.lead.controller.takes_actions) await attempt(() => clock.run());
}

function Restart({ clock, onClose }: { clock: Clock; onClose(): void }) {
  const [keep, setKeep] = useState(true);
  return (
    <FormDialog
      title="New episode"
      verb="Start"
      onSubmit={() => restart(clock, keep)}
      onClose={onClose}
    >
      <Check checked={keep} onChange={() => setKeep(!keep)}>
        Keep what the robot has learned
      </Check>
      <p class="note">
        {keep
          ? "It starts again with the weights that it has now."
          : "It starts again with new weights, and has to learn everything again."}{" "}
        Earlier episodes stay on the timeline.
      </p>
    </FormDialog>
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
