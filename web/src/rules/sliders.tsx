import type { ParamInfo } from "hebbd";
import { Undo2 } from "lucide";
import { useId, useMemo, useState } from "preact/hooks";
import { roundStep } from "../canvas/geometry";
import { coalesced } from "../playback/pacing";
import type { Playback } from "../playback/playback";
import { isLive } from "../session/damage";
import { ParamInput, type Value } from "../session/param-form";
import { Button } from "../ui/button";
import { Form } from "../ui/form";
import { attempt } from "../ui/notices";

/** Each change is kept in the session's history, so a drag sends only a few a second. */
const SEND_MS = 200;

interface SlidersProps {
  playback: Playback;
  forkWith(params: Record<string, Value>): Promise<void>;
}

/** A control for each of the rule's own parameters. */
export function Sliders({ playback, forkWith }: SlidersProps) {
  const { params, rule } = playback.controller;
  const own = params.filter(({ name }) => rule?.params.includes(name));
  return (
    <div class="sliders">
      {own.map((param) => (
        <Slider key={param.name} param={param} playback={playback} forkWith={forkWith} />
      ))}
      <p class="note">
        {own.length > 0
          ? "These change this robot, and not the text. Run starts again from the values in the text."
          : "This rule has no parameters. A line such as “rate = 0.1” in its class makes one."}
      </p>
    </div>
  );
}

/** From 0 to a few times the value in the text, which is our only hint of a sensible range. */
function rangeOf({ type, default: usual, minimum = -Infinity, maximum = Infinity }: ParamInfo) {
  const size = Math.abs(Number(usual));
  // A value just under 1 is usually a share or a decay, which must not pass 1.
  const reach = size > 0.2 && size < 1 ? 1 : roundStep(3 * size || 1);
  const [low, high] = Number(usual) > 0 ? [0, reach] : [-reach, reach];
  const step = type === "integer" ? 1 : reach / 500;
  return { min: Math.max(low, minimum), max: Math.min(high, maximum), step };
}

function Slider({ param, playback, forkWith }: SlidersProps & { param: ParamInfo }) {
  const id = useId();
  const [held, hold] = useState<Value>();
  const value = held === undefined ? (playback.setting.value.params[param.name] ?? null) : held;
  const actsAtOnce = param.live && isLive(playback);

  const sender = useMemo(() => {
    const own = {
      value: null as Value,
      send: coalesced(async () => {
        await playback.session.set({ params: { [param.name]: own.value } });
        await playback.refresh();
      }, SEND_MS),
    };
    return own;
  }, [playback, param]);
  const slide = (next: Value) => {
    hold(next);
    sender.value = next;
    if (actsAtOnce) void attempt(sender.send);
  };
  const settle = async (next: Value) => {
    hold(next);
    sender.value = next;
    await attempt(() => (actsAtOnce ? sender.send() : forkWith({ [param.name]: next })));
    hold((now) => (now === next ? undefined : now));
  };

  const isNumber = param.type === "number" || param.type === "integer";
  const isChanged = value !== param.default;
  return (
    <Form
      class={isChanged ? "slider changed" : "slider"}
      onSubmit={() => held !== undefined && settle(held)}
    >
      <p class="note">
        <label for={id}>{param.name}</label> {param.meaning}
      </p>
      {isNumber ? (
        <input
          type="range"
          aria-label={`Slide ${param.name}`}
          {...rangeOf(param)}
          value={Number(value)}
          onInput={({ currentTarget }) => slide(Number(currentTarget.value))}
          onChange={({ currentTarget }) => settle(Number(currentTarget.value))}
        />
      ) : (
        <span />
      )}
      <div onFocusOut={({ currentTarget }) => currentTarget.closest("form")?.requestSubmit()}>
        <ParamInput id={id} param={param} value={value} onChange={isNumber ? hold : settle} />
      </div>
      <Button
        quiet
        icon={Undo2}
        label={`Put ${param.name} back to ${param.default}`}
        disabled={!isChanged}
        onClick={() => settle(param.default)}
      />
    </Form>
  );
}
