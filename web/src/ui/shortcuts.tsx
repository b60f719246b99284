// Each component registers its keys while it is mounted, so the list that ? shows is always right.
import { useLayoutEffect, useRef } from "preact/hooks";
import { Dialog } from "./dialog";
import { attempt } from "./notices";

export interface Shortcut {
  /** As `KeyboardEvent.key`, in lower case for letters, after "Ctrl+" or "Ctrl+Shift+". */
  keys: string[];
  does: string;
  /** Holding the key down does not repeat it. */
  once?: boolean;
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

/** Whether the focus is where a click left it, as opposed to where Tab took it. */
let clicked = false;
addEventListener("pointerdown", () => {
  clicked = true;
});

/** Whether the key is for the focused control. A button takes keys only if Tab led to it. */
function isForTarget(event: KeyboardEvent): boolean {
  const { key, shiftKey } = event;
  const [target] = event.composedPath(); // the code editor is in a shadow tree
  const within = (selector: string) => Boolean((target as Element).closest?.(selector));
  if (within("input[type=range]")) return key.length > 1; // it has no use for Space or letters
  if (within("input:not([type=checkbox], [type=file]), textarea, [contenteditable], dialog"))
    return true;
  if (key.startsWith("Arrow") && !shiftKey && within("[role=slider]")) return true;
  if (within("select")) return !clicked || /^\w$/.test(key);
  if (clicked) return false;
  if (key.startsWith("Arrow")) return within("[role=tab], [data-keeps-arrows]");
  return key === " " && within("button, a, summary, input");
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.key === "Tab") clicked = false;
  const name = nameOf(event);
  const shortcut = active().find(({ keys }) => keys.includes(name));
  if (!shortcut || event.altKey || isForTarget(event)) return;
  event.preventDefault();
  event.stopPropagation();
  // Firefox would still press a button, or open a menu, when the key came up.
  if (clicked) (event.target as HTMLElement).blur?.();
  if (!(shortcut.once && event.repeat)) void attempt(() => shortcut.run(name));
}

addEventListener("keydown", onKeyDown, { capture: true });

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
