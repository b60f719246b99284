import { Copy } from "lucide";
import { Button } from "./button";
import { notify } from "./notices";

async function copy(text: string): Promise<void> {
  if (!isSecureContext)
    throw new Error(
      "The browser does not let the page copy over plain HTTP. Select the text instead.",
    );
  await navigator.clipboard.writeText(text);
  notify("Copied.");
}

export function CopyableLine({ label, text }: { label: string; text: string }) {
  return (
    <div class="row copyable">
      <input
        readOnly
        aria-label={label}
        value={text}
        onFocus={(event) => event.currentTarget.select()}
      />
      <Button icon={Copy} label="Copy" onClick={() => copy(text)} />
    </div>
  );
}

export function CopyableCode({ code }: { code: string }) {
  return (
    <div class="code">
      <pre>{code}</pre>
      <Button quiet icon={Copy} label="Copy the code" onClick={() => copy(code)} />
    </div>
  );
}
