import { X } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { client, failIfOffline } from "../app/connection";
import { Button } from "./button";
import { Form, Problem } from "./form";
import { notify } from "./notices";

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
  /** It asks the daemon for something that cannot be undone. */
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
  const { current: progress } = useRef({ closed: false, sent: false });
  const submit = async () => {
    // First check that the daemon answers. One that hangs would act later, even if the user
    // cancelled.
    if (danger) await failIfOffline(client.call("auth.identity"));
    if (progress.closed) return;
    progress.sent = true;
    try {
      await onSubmit();
    } finally {
      progress.sent = false;
    }
    if (!progress.closed) dialog.onClose();
  };
  const cancel = () => {
    progress.closed = true;
    if (progress.sent)
      notify("This was already sent to the daemon, so it was not cancelled.", true);
    dialog.onClose();
  };
  useLayoutEffect(() => {
    return () => {
      progress.closed = true;
    };
  }, [progress]);
  const report = (cause: unknown) => {
    if (progress.closed && cause) throw cause; // it becomes a notice
    setError(cause);
    onError?.(cause);
  };
  return (
    <Dialog {...dialog} onClose={cancel}>
      <Form onSubmit={submit} onError={report}>
        <div class="dialog-body">{children}</div>
        <footer>
          <Problem error={error} />
          <Button onClick={cancel}>Cancel</Button>
          <Button primary type="submit" class={danger ? "danger" : undefined}>
            {verb}
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
