import { X } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./button";
import { Form, Problem } from "./form";

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

/** Modal for as long as it is rendered. */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => dialog?.close(); // gives the focus back
  }, []);
  return (
    <dialog ref={element} class={wide ? "wide" : undefined} aria-label={title} onCancel={onClose}>
      <header>
        <h2>{title}</h2>
        <Button quiet icon={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  verb: string;
  danger?: boolean;
  /** The dialog closes if this succeeds, and shows why if not. */
  onSubmit(): unknown;
  onError?(error: unknown): void;
}

export function FormDialog({
  verb,
  danger,
  onSubmit,
  onError,
  children,
  ...dialog
}: FormDialogProps) {
  const [error, setError] = useState<unknown>();
  const submit = async () => {
    await onSubmit();
    dialog.onClose();
  };
  const report = (cause: unknown) => {
    setError(cause);
    onError?.(cause);
  };
  return (
    <Dialog {...dialog}>
      <Form onSubmit={submit} onError={report}>
        <div class="dialog-body">{children}</div>
        <footer>
          <Problem error={error} />
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button primary type="submit" class={danger ? "danger" : undefined}>
            {verb}
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
