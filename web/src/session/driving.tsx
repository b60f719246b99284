import { useRef } from "preact/hooks";
import type { Clock } from "../playback/clock";
import { attempt } from "../ui/notices";
import { Key, useShortcuts } from "../ui/shortcuts";
import { useListener } from "../ui/use-listener";
import { actionOf } from "../worlds/driving";

/** Drives a `client` session by the arrow keys, or by buttons that stand for them. */
export function Driving({ clock }: { clock: Clock }) {
  const driving = clock.lead.world.driving(clock.lead.setting.peek());
  const { keys } = driving;
  const held = useRef<string[]>([]);

  const hold = (next: string[]) => {
    if (next.join() === held.current.join()) return;
    held.current = next;
    void attempt(() => clock.steer(actionOf(driving, next)));
  };
  const press = (key: string) => held.current.includes(key) || hold([...held.current, key]);
  const release = (key: string) => hold(held.current.filter((other) => other !== key));

  useShortcuts(Object.entries(keys).map(([key, { does }]) => ({ keys: [key], does, run: press })));
  useListener("keyup", ({ key }) => release(key));
  useListener("blur", () => hold([]));

  return (
    <div class="driving">
      {Object.entries(keys).map(([key, { does }]) => (
        <button
          key={key}
          type="button"
          class="button"
          onPointerDown={() => press(key)}
          onPointerUp={() => release(key)}
          onPointerLeave={() => release(key)}
        >
          <Key name={key} /> {does}
        </button>
      ))}
    </div>
  );
}
