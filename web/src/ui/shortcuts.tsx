// Keys belong to whatever is on the page, so the list that ? shows is always true.
import { useLayoutEffect, useRef } from "preact/hooks";
import { Dialog } from "./dialog";
import { attempt } from "./notices";

export interface Shortcut {
  /** As `KeyboardEvent.key`, in lower case for letters, after "Ctrl+" or "Ctrl+Shift+". */
  keys: string[];
  does: string;
  run(key: string): unknown;
}

const mounted = new Set<{ current: Shortcut[] }>();
const active = () => [...mounted].flatMap((shortcuts) => shortcuts.current);

export function useShortcuts(shortcuts: Shortcut[]): void {
  const latest = useRef(shortcuts);
  latest.current = shortcuts;
  useLayoutEffect(() => {
    mounted.add(latest);
    return () => mounted.delete(latest);
  }, []);
}

function nameOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  const name = key === " " ? "Space" : key.length === 1 ? key.toLowerCase() : key;
  if (ctrlKey || metaKey) return `Ctrl+${shiftKey ? "Shift+" : ""}${name}`;
  return shiftKey && name.startsWith("Arrow") ? `Shift+${name}` : name;
}

function isForTarget(event: KeyboardEvent): boolean {
  const within = (selector: string) => Boolean((event.target as Element).closest?.(selector));
  const presses = event.key === " " || event.key === "Enter";
  return (
    event.defaultPrevented ||
    within("input:not([type=checkbox]), select, textarea, dialog") ||
    (presses && within("button, a, summary, input"))
  );
}

addEventListener("keydown", (event) => {
  const name = nameOf(event);
  const shortcut = active().find(({ keys }) => keys.includes(name));
  if (!shortcut || event.altKey || isForTarget(event)) return;
  event.preventDefault();
  void attempt(() => shortcut.run(name));
});

const ARROWS: Record<string, string> = { Left: "←", Right: "→", Up: "↑", Down: "↓" };

export function Key({ name }: { name: string }) {
  return <kbd>{name.replace(/Arrow(\w+)/, (_, way) => ARROWS[way] ?? way)}</kbd>;
}

export function ShortcutList({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keys in this view" onClose={onClose}>
      <dl class="dialog-body shortcuts" tabIndex={0}>
        {active().map(({ keys, does }) => (
          <div key={does}>
            <dt>{does}</dt>
            <dd>
              {keys.map((key) => (
                <Key key={key} name={key} />
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
