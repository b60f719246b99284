// Code that makes a session again.
import { baseUrl } from "../app/connection";
import type { Playback } from "../playback/playback";
import type { Spec } from "./launch";
import { withTemporarySession } from "./launch";
import { mapParams } from "./map-choice";
import { baseValue, type Value } from "./param-form";

/**
 * A spec is checked by running it, so a session with more trail points than this is not checked.
 */
const LONGEST_CHECK = 200_000;

export type Recipe = { spec: Spec; ticks: number } | { recordingFile: string };

/**
 * A spec, if running it to the tick on show is seen to give the same hash. A session that was
 * driven, dragged, changed or reset needs its recording.
 */
export async function recipeOf(playback: Playback, recordingFile: string): Promise<Recipe> {
  const { world, controller, map } = playback.details.peek();
  const { tick: ticks, hash, seed } = playback.shown.peek();
  if (map === null || playback.controller.rule || ticks > LONGEST_CHECK * playback.ticksPerPoint)
    return { recordingFile };
  try {
    const spec = { world, controller, map, seed, ...(await changedParams(playback, map)) };
    if ((await hashAfter(spec, ticks)) === hash) return { spec, ticks };
  } catch {
    // Its map is gone, or it takes actions.
  }
  return { recordingFile };
}

async function changedParams(
  { controller, setting }: Playback,
  map: string,
): Promise<Pick<Spec, "params">> {
  const [base, { params }] = [await mapParams(map), setting.peek()];
  const changed = controller.params.filter(
    (param) => params[param.name] !== baseValue(param, base),
  );
  return changed.length > 0
    ? { params: Object.fromEntries(changed.map(({ name }) => [name, params[name] as Value])) }
    : {};
}

function hashAfter(spec: Spec, ticks: number): Promise<string | undefined> {
  return withTemporarySession(spec, async (session) => {
    if (ticks > 0) await session.step({ ticks });
    return (await session.observe({ fields: ["hash"] })).hash;
  });
}

const shellQuoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

export function curlOf(recipe: Recipe): string {
  const preamble = `call() {
  jq '{jsonrpc: "2.0", id: 1, method: $m, params: .}' --arg m "$1" |
    curl -sS ${shellQuoted(`${baseUrl}rpc`)} --data-binary @- \\
      -H 'Content-Type: application/json' \\
      -H "Authorization: Bearer \${HEBBD_TOKEN:-$(hebbd token)}"
}
`;
  if ("recordingFile" in recipe)
    return `${preamble}jq '{recording: .}' ${recipe.recordingFile} | call session.create\n`;
  const create = `printf %s ${shellQuoted(JSON.stringify(recipe.spec))} |\n  call session.create`;
  if (recipe.ticks === 0) return `${preamble}${create}\n`;
  return `${preamble}${create} |\n  jq '{session: .result.session, ticks: ${recipe.ticks}}' |\n  call session.step\n`;
}

function pythonLiteral(value: unknown): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return JSON.stringify(value);
  const members = Object.entries(value).map(([key, inner]) => `"${key}": ${pythonLiteral(inner)}`);
  return `{${members.join(", ")}}`;
}

export function pythonOf(recipe: Recipe): string {
  const connect = `import hebbd\n\nclient = hebbd.connect(${pythonLiteral(baseUrl)})\n`;
  if ("recordingFile" in recipe) {
    return `import json\n\n${connect}with open("${recipe.recordingFile}") as file:\n    session = client.create(recording=json.load(file))\n`;
  }
  const spec = Object.entries(recipe.spec).map(
    ([key, value]) => `    ${key}=${pythonLiteral(value)},\n`,
  );
  const step = recipe.ticks > 0 ? `session.step(ticks=${recipe.ticks})\n` : "";
  return `${connect}session = client.create(\n${spec.join("")})\n${step}`;
}
