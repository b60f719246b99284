import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useRef } from "preact/hooks";
import { attempt, messageOf } from "./notices";

interface FormProps {
  class?: string;
  onSubmit(): unknown;
  /** Takes a failure to show it in place; otherwise it becomes a notice. */
  onError?(error: unknown): void;
  children: ComponentChildren;
}

export function Form({ onSubmit, onError, children, ...props }: FormProps) {
  const busy = useRef(false);
  const submit = async (event: Event) => {
    event.preventDefault();
    event.stopPropagation(); // a dialog's form may lie within another
    if (busy.current) return;
    busy.current = true;
    onError?.(undefined);
    await attempt(() => (async () => onSubmit())().catch(onError));
    busy.current = false;
  };
  return (
    <form class={props.class} onSubmit={submit}>
      {children}
    </form>
  );
}

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface SelectProps {
  value: string;
  /** Each is a value, or a value and its words. */
  options: readonly (string | readonly [string, string])[];
  label?: string;
  id?: string;
  onChange(value: string): void;
}

export function Select({ value, options, label, id, onChange }: SelectProps) {
  return (
    <select
      id={id}
      aria-label={label}
      value={value}
      onChange={({ currentTarget: select }) => {
        const chosen = select.value;
        select.value = value; // a menu of actions goes back to its heading
        onChange(chosen);
      }}
    >
      {options.map((option) => {
        const [key, words] = typeof option === "string" ? [option, option] : option;
        return (
          <option key={key} value={key}>
            {words}
          </option>
        );
      })}
    </select>
  );
}

interface SearchProps {
  label: string;
  value: string;
  onInput(value: string): void;
}

export function Search({ label, value, onInput }: SearchProps) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={(event) => onInput(event.currentTarget.value)}
      onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
    />
  );
}

/** Whether every word of the query is somewhere in the texts. */
export function matches(query: string, texts: unknown[]): boolean {
  const text = texts.join(" ").toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

export function Problem({ error }: { error: unknown }) {
  return error ? (
    <p class="problem" role="alert">
      {messageOf(error)}
    </p>
  ) : null;
}

interface TextFieldProps extends Omit<InputHTMLAttributes<HTMLInputElement>, "onInput" | "value"> {
  label: string;
  value: string;
  onInput(value: string): void;
}

export function TextField({ label, onInput, ...input }: TextFieldProps) {
  return (
    <Field label={label}>
      <input {...(input as object)} onInput={(event) => onInput(event.currentTarget.value)} />
    </Field>
  );
}

/** The list with `item` taken out if it was there, and put in if not. */
export const toggled = <Item,>(list: Item[], item: Item) =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];

interface CheckProps {
  checked: boolean;
  disabled?: boolean;
  onChange(): unknown;
  children: ComponentChildren;
}

export function Check({ children, ...input }: CheckProps) {
  return (
    <label class="check">
      <input type="checkbox" {...input} />
      {children}
    </label>
  );
}
