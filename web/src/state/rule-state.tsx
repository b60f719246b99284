// The state of any rule, drawn by the shapes of its attributes.
import { type ReadonlySignal, useComputed, useSignal } from "@preact/signals";
import type { RuleInfo } from "hebbd";
import { ChartLine } from "lucide";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Canvas, type Surface } from "../canvas/canvas";
import { clamp } from "../canvas/geometry";
import { coalesced, READING_MS } from "../playback/pacing";
import type { Playback } from "../playback/playback";
import type { Moment } from "../playback/rows";
import { Button } from "../ui/button";
import { count, figure } from "../ui/format";
import { usePages } from "../ui/pages";
import { divergenceIn } from "./divergence";
import { type Cell, cellAt, drawArray, heightOf } from "./drawing";
import { type ArrayLayout, type Attribute, cellsOf, layoutOf, pythonName, sizeOf } from "./layout";

const ARRAYS_A_PAGE = 6;
/** With the arrays, these must fit in one call's list of fields. */
const NUMBERS_A_PAGE = 48;
/** A larger array is drawn only when the user asks. */
const LARGE_ARRAY = 20_000;
/** At about ten bytes each, this is 1 MB a second. */
const NUMBERS_A_SECOND = 100_000;

const fieldOf = (name: string, index: number[] = []) => ["state", name, ...index].join(".");

const textOf = (value: unknown) =>
  typeof value === "number" && Number.isFinite(value) ? figure(value) : "none";

/** These attributes at the tick on show, each under its field's name. */
function useAttributes(playback: Playback, attributes: Attribute[]): ReadonlySignal<Moment | null> {
  const values = useSignal<Moment | null>(null);
  const fields = attributes.map(({ name }) => fieldOf(name));
  useEffect(() => {
    const numbers = attributes.reduce((sum, { shape }) => sum + sizeOf(shape), 0);
    let isWanted = fields.length > 0;
    const read = coalesced(
      async () => {
        if (!isWanted) return;
        const seen = await playback.session.observe({ tick: playback.past.peek()?.tick, fields });
        if (isWanted) values.value = seen;
      },
      Math.max(READING_MS, (1000 * numbers) / NUMBERS_A_SECOND),
    );
    // Playback reports whatever made this fail.
    const stop = playback.reading.subscribe(() => void read().catch(() => {}));
    return () => {
      isWanted = false;
      stop();
    };
  }, [playback, fields.join()]);
  return values;
}

export function RuleState({ playback, rule }: { playback: Playback; rule: RuleInfo }) {
  const isSingle = ({ shape }: Attribute) => sizeOf(shape) === 1;
  const numbers = usePages(rule.state.filter(isSingle), NUMBERS_A_PAGE);
  const arrays = usePages(
    rule.state.filter((each) => sizeOf(each.shape) > 1),
    ARRAYS_A_PAGE,
  );
  const [opened, setOpened] = useState<Attribute[]>([]);
  const isDrawn = (each: Attribute) => sizeOf(each.shape) <= LARGE_ARRAY || opened.includes(each);
  const values = useAttributes(playback, [...numbers.shown, ...arrays.shown.filter(isDrawn)]);
  const diverged = useComputed(() => divergenceIn(playback.reading.value)?.attribute).value;
  const classOf = ({ name }: Attribute) => (name === diverged ? "attribute diverged" : "attribute");
  return (
    <section class="learning rule-state" aria-label="What the rule remembers">
      {rule.state.length === 0 && <p class="note">This rule keeps nothing in self.</p>}
      {arrays.shown.map((each) => (
        <div key={each.name} class={classOf(each)}>
          {isDrawn(each) ? (
            <ArrayFigure playback={playback} attribute={each} values={values} />
          ) : (
            <Button onClick={() => setOpened([...opened, each])}>
              Draw {each.name}, which has {count(sizeOf(each.shape))} numbers
            </Button>
          )}
        </div>
      ))}
      {arrays.pager}
      <div class="numbers">
        {numbers.shown.map((each) => (
          <div key={each.name} class={classOf(each)}>
            <Single playback={playback} attribute={each} values={values} />
          </div>
        ))}
      </div>
      {numbers.pager}
      {rule.state.length > 0 && (
        <p class="note">
          <b class="orange">Above</b> and <b class="blue">below</b> zero. Click any number to put it
          on the timeline.
        </p>
      )}
    </section>
  );
}

interface AttributeProps {
  playback: Playback;
  attribute: Attribute;
  values: ReadonlySignal<Moment | null>;
}

function Single({ playback: { pins }, attribute: { name, shape }, values }: AttributeProps) {
  const field = fieldOf(
    name,
    shape.map(() => 0),
  );
  const text = useComputed(() => textOf([values.value?.[fieldOf(name)]].flat(shape.length)[0]));
  return (
    <Button icon={ChartLine} pressed={pins.has(field)} onClick={() => pins.toggle(field, name)}>
      {name} <output aria-live="off">{text}</output>
    </Button>
  );
}

const STEPS: Record<string, Cell> = {
  ArrowLeft: { row: 0, column: -1 },
  ArrowRight: { row: 0, column: 1 },
  ArrowUp: { row: -1, column: 0 },
  ArrowDown: { row: 1, column: 0 },
};

function describeCell(layout: ArrayLayout, cells: Float32Array | undefined, { row, column }: Cell) {
  const value = textOf(cells?.[row * layout.columns.size + column]);
  const sensors = [layout.columns.names[column], layout.rows.names[row]].filter(Boolean);
  return [`${pythonName("", layout.indexOf(row, column))} = ${value}`, ...sensors].join(" · ");
}

function ArrayFigure({ playback, attribute, values }: AttributeProps) {
  const { name, shape } = attribute;
  const layout = useMemo(() => layoutOf(playback, attribute), [playback, attribute]);
  const cells = useComputed(() => {
    const nested = values.value?.[fieldOf(name)];
    return nested === undefined ? undefined : cellsOf(layout, nested);
  });
  const chosen = useSignal<Cell | undefined>(undefined);
  const description = useComputed(() =>
    chosen.value ? describeCell(layout, cells.value, chosen.value) : "",
  );

  const choose = (cell?: Cell) => {
    chosen.value = cell;
  };
  const point = ({ currentTarget, clientX, clientY }: MouseEvent) => {
    const box = (currentTarget as Element).getBoundingClientRect();
    choose(cellAt(layout, box, [clientX - box.left, clientY - box.top]));
  };
  const pin = (event: MouseEvent) => {
    if (event.detail > 0) point(event); // a key makes a click with no count, and no place
    const { row, column } = chosen.peek() ?? { row: 0, column: 0 };
    const index = layout.indexOf(row, column);
    playback.pins.toggle(fieldOf(name, index), pythonName(name, index));
  };
  const step = (event: KeyboardEvent) => {
    const by = STEPS[event.key];
    if (!by) return;
    event.preventDefault();
    const { row, column } = chosen.peek() ?? { row: 0, column: 0 };
    choose({
      row: clamp(row + by.row, 0, layout.rows.size - 1),
      column: clamp(column + by.column, 0, layout.columns.size - 1),
    });
  };
  const paint = (surface: Surface) => {
    if (cells.value) drawArray(surface, layout, cells.value, chosen.value);
  };

  return (
    <>
      <div class="row">
        <h2>{name}</h2>
        <span class="note spacer">{shape.join(" × ")}</span>
        <output class="note" aria-live="off">
          {description}
        </output>
      </div>
      <button
        type="button"
        class="cells"
        data-keeps-arrows
        aria-label={`${name}. The arrow keys choose a number, and Enter puts it on the timeline.`}
        style={{ height: `${heightOf(layout)}px` }}
        onPointerMove={point}
        onPointerLeave={() => choose()}
        onFocus={() => choose(chosen.peek() ?? { row: 0, column: 0 })}
        onBlur={() => choose()}
        onKeyDown={step}
        onClick={pin}
      >
        <Canvas label={`The numbers of ${name}`} paint={paint} />
      </button>
    </>
  );
}
