import type { SessionSummary } from "hebbd";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useSize } from "../ui/use-size";
import { Card } from "./card";

const LARGE = { least: 220, gap: 16, shape: 0.72, caption: 58 };
const PHONE = { ...LARGE, least: 150, gap: 10 };
const SMALL = { least: 84, gap: 6, shape: 0.86, caption: 0 };

/** Only the rows on screen exist, so thousands of sessions cost what a screenful does. */
export function Grid({ sessions, dense }: { sessions: SessionSummary[]; dense: boolean }) {
  const element = useRef<HTMLUListElement>(null);
  const { width } = useSize(element).value;
  const { least, gap, shape, caption } = dense ? SMALL : width < 500 ? PHONE : LARGE;
  const columns = Math.max(1, Math.floor((width + gap) / (least + gap)));
  const cardWidth = (width + gap) / columns - gap;
  const pitch = Math.round(cardWidth * shape) + caption + gap;

  const [first, setFirst] = useState(0);
  const [last, setLast] = useState(0);
  useLayoutEffect(() => {
    if (width === 0) return;
    const measure = () => {
      const top = element.current?.getBoundingClientRect().top ?? 0;
      // One more row each way, so that Tab always has a card to go to.
      setFirst(Math.max(0, Math.floor(-top / pitch) - 1));
      setLast(Math.max(1, Math.ceil((innerHeight - top) / pitch) + 1));
    };
    const listening = new AbortController();
    for (const type of ["scroll", "resize"]) addEventListener(type, measure, listening);
    measure();
    return () => listening.abort();
  }, [pitch, width]);

  return (
    <ul
      ref={element}
      class="cards"
      aria-label="Sessions"
      style={{ height: `${Math.ceil(sessions.length / columns) * pitch}px` }}
    >
      {sessions.slice(first * columns, last * columns).map((summary, index) => (
        <li
          key={summary.session}
          style={{
            left: `${Math.round((index % columns) * (cardWidth + gap))}px`,
            top: `${(first + Math.floor(index / columns)) * pitch}px`,
            width: `${Math.floor(cardWidth)}px`,
            height: `${pitch - gap}px`,
          }}
        >
          <Card summary={summary} dense={dense} />
        </li>
      ))}
    </ul>
  );
}
