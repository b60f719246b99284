import type { Driving } from "./world";

/** The action while these keys are held. They are in the order in which they were pressed. */
export function actionOf({ keys, adds }: Driving, held: string[]): number[] {
  const actions = (adds ? held : held.slice(-1)).map((key) => keys[key]?.action ?? []);
  const rest = Object.values(keys)[0]?.action.map(() => 0) ?? [];
  return rest.map((_, index) => actions.reduce((sum, action) => sum + (action[index] ?? 0), 0));
}
