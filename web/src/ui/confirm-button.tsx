import type { IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "./button";
import { FormDialog } from "./dialog";

interface ConfirmButtonProps {
  icon: IconNode;
  label: string;
  question: string;
  /** The words on the dialog's own button. */
  verb: string;
  onConfirm(): unknown;
  /** A sentence or two that say what will happen. */
  children: ComponentChildren;
}

/** A button for something that cannot be undone. It asks first. */
export function ConfirmButton(props: ConfirmButtonProps) {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button quiet icon={props.icon} label={props.label} onClick={() => setAsking(true)} />
      {isAsking && (
        <FormDialog
          danger
          title={props.question}
          verb={props.verb}
          onSubmit={props.onConfirm}
          onClose={() => setAsking(false)}
        >
          <p>{props.children}</p>
        </FormDialog>
      )}
    </>
  );
}
