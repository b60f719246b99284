import { useEffect, useRef, useState } from "preact/hooks";
import { client, connections } from "../app/connection";
import { messageOf } from "../ui/notices";
import { useAsync } from "../ui/use-async";
import type { Check } from "./completion";
import { worldChoice } from "./world-choice";

/** A line is nearly always wrong while it is being typed. */
const PAUSE_MS = 350;

/** The daemon's message begins with the place, which the page shows in its own way. */
export async function check(source: string): Promise<Check> {
  const checked = await client.call("rule.check", { source, ...worldChoice.peek() });
  if (!checked.error) return checked;
  const message = checked.error.message.replace(/^line \d+, column \d+: /, "");
  return { error: { ...checked.error, message } };
}

/** If the text does not compile in the chosen world, chooses one in which it does. */
export async function chooseWorldFor(source: string): Promise<void> {
  const here = await check(source).catch(() => undefined); // the map may have been deleted
  if (here && !here.error) return;
  const { world } = await client.call("rule.check", { source });
  if (world) worldChoice.value = { world };
}

/**
 * `verdict` is the daemon's answer about the present text, once it has come. `compiled` is its last
 * answer about a text that had no fault.
 */
export function useCheck(source: string) {
  const [settled, settle] = useState(source);
  useEffect(() => {
    const timer = setTimeout(() => settle(source), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [source]);
  const { value } = useAsync(async () => {
    const refusal = (cause: unknown) => ({
      error: { line: 0, column: 0, message: messageOf(cause) },
    });
    return { source: settled, verdict: (await check(settled).catch(refusal)) as Check };
  }, [settled, worldChoice.value, connections.value]);
  const compiled = useRef<Partial<Check>>({});
  if (value && !value.verdict.error) compiled.current = value.verdict;
  const verdict = value?.source === source ? value.verdict : undefined;
  return { verdict, compiled: compiled.current };
}
