import { useComputed } from "@preact/signals";
import type { SessionSummary } from "hebbd";
import { useEffect, useMemo } from "preact/hooks";
import { href } from "../app/route";
import { Canvas } from "../canvas/canvas";
import { stateOf, titleOf } from "../session/names";
import { Badge } from "../ui/badge";
import { count } from "../ui/format";
import { ownerOf } from "./list";
import { Thumbnail } from "./thumbnail";

export function Card({ summary, dense }: { summary: SessionSummary; dense: boolean }) {
  const thumbnail = useMemo(() => new Thumbnail(summary), [summary.session]);
  useEffect(() => thumbnail.follow(), [thumbnail]);
  const state = useComputed(() => stateOf(thumbnail.reading.value)).value;
  const tick = useComputed(() => count(thumbnail.reading.value.tick));
  const title = titleOf(summary);
  return (
    <a
      class={dense ? "card dense" : "card"}
      href={href({ session: summary.session })}
      title={title}
      aria-label={dense ? `${title}, ${state}` : undefined}
    >
      <div class="picture">
        <Canvas paint={thumbnail.paint} />
        {dense && <Badge state={state} />}
      </div>
      {!dense && (
        <div class="caption">
          <strong>{title}</strong>
          <Badge state={state} />
          <span class="note">
            {[summary.name && summary.controller, ownerOf(summary)].filter(Boolean).join(" · ")}
          </span>
          <span class="note">tick {tick}</span>
        </div>
      )}
    </a>
  );
}
