const TONES: Record<string, string> = {
  running: "blue",
  paused: "faint",
  cancelled: "faint",
  finished: "green",
  optimal: "green",
  success: "green",
  detour: "purple",
  failed: "orange",
  timeout: "orange",
};

/** A state in a word. Those that are not known here count as failures. */
export function Badge({ state }: { state: string }) {
  return (
    <span class="badge">
      <i class={`swatch ${TONES[state] ?? "vermilion"}`} />
      {state}
    </span>
  );
}
