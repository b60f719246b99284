import { useComputed, useSignal } from "@preact/signals";
import { ChevronFirst, ChevronLast, Pause, Play, StepBack, StepForward } from "lucide";
import type { ComponentChildren } from "preact";
import { Button } from "../ui/button";
import { Form, Select } from "../ui/form";
import { count, figure } from "../ui/format";
import { attempt } from "../ui/notices";
import { useShortcuts } from "../ui/shortcuts";
import { type Clock, SPEEDS } from "./clock";
import { useThrottled } from "./pacing";

export function Transport({ clock, children }: { clock: Clock; children?: ComponentChildren }) {
  const playing = clock.playing.value;
  const speed = clock.speed.value;
  const speeds = [...new Set([...SPEEDS, speed])].sort((a, b) => a - b);
  const changeSpeed = (by: number) => clock.setSpeed(speeds[speeds.indexOf(speed) + by] ?? speed);
  useShortcuts([
    { keys: ["Space"], does: "Play or pause", run: () => clock.toggle() },
    {
      keys: [",", "."],
      does: "Step back or forward",
      run: (key) => clock.step(key === "," ? -1 : 1),
    },
    { keys: ["[", "]"], does: "Slower or faster", run: (key) => changeSpeed(key === "[" ? -1 : 1) },
    {
      keys: ["Home", "End"],
      does: "Go to the start or the present",
      run: (key) => clock.jump(key === "Home" ? 0 : Infinity),
    },
  ]);
  return (
    <div class="transport">
      <div class="row tight">
        <Button quiet icon={ChevronFirst} label="Go to the start" onClick={() => clock.jump(0)} />
        <Button quiet icon={StepBack} label="Step back" onClick={() => clock.step(-1)} />
        <Button
          primary
          class="play"
          icon={playing ? Pause : Play}
          label={playing ? "Pause" : "Play"}
          onClick={() => clock.toggle()}
        />
        <Button quiet icon={StepForward} label="Step forward" onClick={() => clock.step(1)} />
        <Button
          quiet
          icon={ChevronLast}
          label="Go to the present"
          onClick={() => clock.jump(Infinity)}
        />
      </div>
      <Select
        label="Speed"
        value={String(speed)}
        options={speeds.map((each) => [
          String(each),
          Number.isFinite(each) ? `${figure(each)}×` : "Fastest",
        ])}
        onChange={(value) => attempt(() => clock.setSpeed(Number(value)))}
      />
      <TickBox clock={clock} />
      <span class="spacer" />
      {children}
    </div>
  );
}

function TickBox({ clock }: { clock: Clock }) {
  const typed = useSignal<string | null>(null);
  const tick = useThrottled(clock.tick);
  const text = useComputed(() => typed.value ?? count(tick.value));
  const submit = () => {
    const digits = text.value.replace(/[,\s_]/g, "");
    if (!/^\d+$/.test(digits)) throw new Error("A tick is a whole number.");
    typed.value = null;
    return clock.jump(Number(digits));
  };
  return (
    <Form class="tick-box" onSubmit={submit}>
      <label>
        Tick
        <input
          inputMode="numeric"
          value={text}
          onFocus={({ currentTarget }) => {
            typed.value = text.value;
            currentTarget.select();
          }}
          onInput={({ currentTarget }) => {
            typed.value = currentTarget.value;
          }}
          onBlur={() => {
            typed.value = null;
          }}
        />
      </label>
    </Form>
  );
}
