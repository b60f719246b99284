import type { Camera } from "../canvas/camera";
import { surfaceOf } from "../canvas/canvas";
import { Pen } from "../canvas/pen";
import type { Playback } from "../playback/playback";
import { readTrace } from "../playback/rows";
import { csvOf } from "../ui/csv";
import { download, downloadJson } from "../ui/files";
import { count } from "../ui/format";
import { notify } from "../ui/notices";
import { fileNameOf } from "./names";
import { drawRobot, drawTrail } from "./picture";
import { layersOf } from "./stage";

const CSV_ROWS = 50_000;
/** The same in nearly every row, or too costly to work out for each. */
const NOT_TRACED = ["hash", "seed", "terminated", "truncated"];
const PICTURE_DENSITY = 2;

export const recordingFileOf = ({ details }: Playback) => `${fileNameOf(details.peek())}.json`;

/** Like every file here, it ends at the tick on show. */
export async function saveRecording(playback: Playback): Promise<void> {
  const wanted = { session: playback.session.id, to: playback.past.peek()?.tick };
  const { recording } = await playback.via.call("session.export", wanted);
  downloadJson(recordingFileOf(playback), recording);
}

export async function savePicture(playback: Playback, camera: Camera): Promise<void> {
  const { clientWidth: width, clientHeight: height } = document.querySelector(
    ".viewport",
  ) as Element;
  const canvas = document.createElement("canvas");
  const surface = surfaceOf(canvas, { width, height }, PICTURE_DENSITY);
  surface.context.fillStyle = surface.colours.ground;
  surface.context.fillRect(0, 0, width, height);
  const [moment, layers] = [playback.shown.peek(), layersOf(playback)];
  Pen.draw(surface, camera.framing(surface), (pen) => {
    playback.world.drawScene(pen, playback.setting.peek(), layers);
    drawTrail(pen, playback, moment, layers, "blue");
    drawRobot(pen, playback, layers, "blue");
  });
  const picture = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (picture) download(`${fileNameOf(playback.details.peek())}-${moment.tick}.png`, picture);
}

export async function saveTraces(playback: Playback): Promise<void> {
  const { tick: to, ...present } = playback.shown.peek();
  const isSingle = (value: unknown) =>
    typeof value !== "object" || value === null || (Array.isArray(value) && value.length === 1);
  const singles = Object.keys(present).filter(
    (name) => isSingle(present[name]) && !NOT_TRACED.includes(name),
  );
  const wanted = new Set(["pose", ...singles, ...playback.world.traces.map(({ field }) => field)]);
  const pinned = playback.pins.traces.peek().map(({ field }) => field);
  const fields = [...[...wanted].filter((name) => playback.has(name)), ...pinned, "reward"];
  const every = Math.ceil((to - playback.details.peek().first_tick + 1) / CSV_ROWS);
  const { rows } = await readTrace(playback.session, { fields, to, every });
  // The last tick has the outcome, so thinning must not pass over it.
  if (rows.at(-1)?.tick !== to)
    rows.push(...(await readTrace(playback.session, { fields, from: to, to })).rows);
  download(`${fileNameOf(playback.details.peek())}.csv`, csvOf(rows));
  if (every > 1)
    notify(`The session is long, so the file has one tick in every ${count(every)}, and the last.`);
}
