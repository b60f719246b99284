import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { useKept } from "../app/visits";

interface TabsProps {
  label: string;
  class?: string;
  /** A name under which the choice outlasts the tabs themselves. */
  kept?: string;
  /** By name. Only the chosen one is rendered. */
  tabs: Record<string, ComponentChildren>;
}

export function Tabs({ label, tabs, kept, ...props }: TabsProps) {
  const names = Object.keys(tabs);
  const id = useId();
  const [own, lasting] = [useState(0), useKept(kept ?? id, 0)];
  const [chosen, choose] = kept ? lasting : own;
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const next = (chosen + step + names.length) % names.length;
    choose(next);
    document.getElementById(`${id}-${next}`)?.focus();
  };
  return (
    <div class={`tabs ${props.class ?? ""}`}>
      <div role="tablist" aria-label={label} onKeyDown={onKeyDown}>
        {names.map((name, index) => (
          <button
            key={name}
            id={`${id}-${index}`}
            type="button"
            role="tab"
            aria-selected={index === chosen}
            tabIndex={index === chosen ? 0 : -1}
            onClick={() => choose(index)}
          >
            {name}
          </button>
        ))}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <div key={chosen} role="tabpanel" aria-labelledby={`${id}-${chosen}`} tabIndex={0}>
        {tabs[names[chosen] ?? ""]}
      </div>
    </div>
  );
}
