import { effect, useComputed } from "@preact/signals";
import type { SessionSummary } from "hebbd";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { href } from "../app/route";
import { Canvas } from "../canvas/canvas";
import { stateOf, titleOf } from "../session/names";
import { Badge } from "../ui/badge";
import { count } from "../ui/format";
import { useSize } from "../ui/use-size";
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
      <Picture thumbnail={thumbnail}>{dense && <Badge state={state} />}</Picture>
      {!dense && (
        <div class="caption">
          <strong>{title}</strong>
          <Badge state={state} />
          <span class="note">
            {[summary.name && summary.controller, summary.owner].filter(Boolean).join(" · ")}
          </span>
          <span class="note">tick {tick}</span>
        </div>
      )}
    </a>
  );
}

/** The robot is an element, since moving a hundred of those costs far less than repainting. */
function Picture({ thumbnail, children }: { thumbnail: Thumbnail; children: ComponentChildren }) {
  const element = useRef<HTMLDivElement>(null);
  const robot = useRef<HTMLElement>(null);
  const size = useSize(element);
  useEffect(
    () =>
      effect(() => {
        const at = thumbnail.robotIn(size.value);
        robot.current?.style.setProperty(
          "transform",
          at ? `translate(${at[0]}px, ${at[1]}px)` : "",
        );
      }),
    [thumbnail, size],
  );
  return (
    <div ref={element} class="picture">
      <Canvas paint={thumbnail.paint} />
      <i ref={robot} class="robot" />
      {children}
    </div>
  );
}
