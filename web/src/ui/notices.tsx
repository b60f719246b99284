import { signal } from "@preact/signals";

interface Notice {
  text: string;
  failed: boolean;
}

const notices = signal<Notice[]>([]);
/** Notices keep away from the last press, so that they never cover the button they are about. */
const edge = signal<"top" | "bottom">("bottom");
let pressedAt = 0;

addEventListener("pointerdown", ({ clientY }) => {
  pressedAt = clientY;
});
addEventListener("keydown", ({ target }) => {
  pressedAt = (target as Element).getBoundingClientRect?.().top ?? 0;
});

export function notify(text: string, failed = false): void {
  const notice = { text, failed };
  edge.value = pressedAt > innerHeight / 2 ? "top" : "bottom";
  notices.value = [...notices.value.filter((other) => other.text !== text).slice(-2), notice];
  setTimeout(() => dismiss(notice), failed ? 12_000 : 4000);
}

function dismiss(notice: Notice): void {
  notices.value = notices.value.filter((other) => other !== notice);
}

/** The daemon's messages are clauses, and the page shows them as sentences. */
export function messageOf(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text
    .replace(/^[a-z]+ /, (word) => word.charAt(0).toUpperCase() + word.slice(1))
    .replace(/[^.?!]$/, "$&.");
}

/** Does what the user asked for, and tells them if it failed. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    notify(messageOf(error), true);
  }
}

export function Notices() {
  return (
    <div class={`notices ${edge.value}`} aria-live="polite">
      {notices.value.map((notice) => (
        <p key={notice} class={notice.failed ? "notice failed" : "notice"}>
          {notice.text}
          <button type="button" aria-label="Dismiss" onClick={() => dismiss(notice)}>
            ×
          </button>
        </p>
      ))}
    </div>
  );
}
