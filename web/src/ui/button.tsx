import type { IconNode } from "lucide";
import { type ComponentChildren, h } from "preact";
import { useState } from "preact/hooks";
import { attempt } from "./notices";

export function Icon({ of }: { of: IconNode }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      {of.map(([tag, attributes]) => h(tag, attributes))}
    </svg>
  );
}

interface ButtonProps {
  icon?: IconNode;
  /** Names a button that shows only its icon. */
  label?: string;
  title?: string;
  primary?: boolean;
  quiet?: boolean;
  pressed?: boolean;
  disabled?: boolean;
  /** A double click counts as one, as it always does on a submit button. */
  once?: boolean;
  type?: "button" | "submit";
  class?: string;
  /** If it returns a promise, the button waits for it, and a failure becomes a notice. */
  onClick?(): unknown;
  children?: ComponentChildren;
}

export function Button({ icon, label, onClick, children, ...props }: ButtonProps) {
  const [busy, setBusy] = useState(false);
  const click = async (event: MouseEvent) => {
    // The first click may have been on the view before this one.
    if (event.detail > 1 && (props.once || props.type === "submit")) return event.preventDefault();
    if (busy || !onClick) return;
    setBusy(true);
    await attempt(onClick);
    setBusy(false);
  };
  const classes = [
    "button",
    props.primary && "primary",
    props.quiet && "quiet",
    !children && "square",
    props.class,
  ];
  return (
    <button
      type={props.type ?? "button"}
      class={classes.filter(Boolean).join(" ")}
      aria-label={label}
      aria-pressed={props.pressed}
      aria-busy={busy}
      title={props.title ?? label}
      disabled={props.disabled}
      onClick={click}
    >
      {icon && <Icon of={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}

interface FileButtonProps {
  icon: IconNode;
  /** Lets several files be chosen at once. */
  multiple?: boolean;
  onFile(...files: [File, ...File[]]): unknown;
  children: ComponentChildren;
}

export function FileButton({ icon, multiple, onFile, children }: FileButtonProps) {
  return (
    <label class="button">
      <Icon of={icon} />
      <span>{children}</span>
      <input
        type="file"
        multiple={multiple}
        class="unseen"
        onChange={({ currentTarget: input }) => {
          const [file, ...others] = input.files ?? [];
          if (file) void attempt(() => onFile(file, ...others));
          input.value = ""; // so that the same file can be chosen again
        }}
      />
    </label>
  );
}
