// What is measured in a tab, and the floor: a bare page that sends the daemon the same calls as the
// page did, parses every message, and on each frame clears a canvas as large and draws one dot.
import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Browser } from "@playwright/test";
import type { ParamsOf } from "hebbd";
import type { Daemon } from "../../browser/daemon";
import { eventually } from "../../browser/fixtures";
import { Tab } from "./tab";

declare global {
  /** The calls that the tab has made. */
  var sent: string[];
}

interface Row {
  work: string;
  unit: string;
  ours: number;
  against: string;
  theirs: number;
  /** How many times larger our work is than theirs, by which the ratio is divided. */
  growth?: number;
  target: string;
  /** The reason, should it miss its target. */
  why?: string;
}

export function report({ work, unit, ours, against, theirs, growth = 1, target, why }: Row): void {
  const figures = [`${ours.toFixed(1)} ${unit}`, against, `${theirs.toFixed(1)} ${unit}`];
  const line = [
    `${work}`,
    ...figures,
    (ours / theirs / growth).toFixed(2),
    target,
    why ?? [],
  ].flat();
  appendFileSync(process.env.PAGE_RESULTS ?? "/dev/stdout", `${line.join("\t")}\n`);
}

/** The milliseconds of CPU that all of Chromium's processes spend during `work`. */
export async function cpuDuring(browser: Browser, work: () => Promise<unknown>): Promise<number> {
  const devtools = await browser.newBrowserCDPSession();
  const spent = async () => {
    const { processInfo } = await devtools.send("SystemInfo.getProcessInfo");
    return new Map(processInfo.map(({ id, cpuTime }) => [id, 1000 * cpuTime]));
  };
  const before = await spent();
  await work();
  return [...(await spent())].reduce((sum, [id, ms]) => sum + ms - (before.get(id) ?? 0), 0);
}

/** Waits until Chromium has finished opening and closing tabs, which is nobody's work. */
export const atRest = (browser: Browser) =>
  eventually(() => cpuDuring(browser, () => setTimeout(200))).toBeLessThan(15);

/** Runs an experiment to its end, and gives the fragment that shows it. */
export async function finished(daemon: Daemon, spec: ParamsOf<"experiment.start">["spec"]) {
  const { experiment } = await daemon.call("experiment.start", { spec });
  await eventually(() => daemon.call("experiment.status", { experiment })).toMatchObject({
    state: "finished",
  });
  return `experiment=${experiment}`;
}

/** The page, signed in and at rest on a view that shows nothing. */
export async function openPage(browser: Browser, daemon: Daemon): Promise<Tab> {
  const tab = await Tab.open(browser, `${daemon.url}#token=${daemon.token}&compare`);
  await tab.waitFor(".state h2");
  await tab.evaluate(() => {
    globalThis.sent = [];
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (text: string) {
      sent.push(text);
      send.call(this, text);
    };
  }, null);
  return tab;
}

export async function show(tab: Tab, fragment: string, sign: string): Promise<void> {
  await tab.evaluate((hash) => location.assign(hash), `#${fragment}`);
  await tab.waitFor(sign);
}

/** Closes the page, and opens its floor, which `start` sets going. */
export async function floorOf(page: Tab, browser: Browser, daemon: Daemon) {
  const { calls, area } = await page.evaluate(() => {
    const { width, height } = (
      document.querySelector(".viewport, .cards") ?? document.body
    ).getBoundingClientRect();
    return { calls: sent, area: { width, height: Math.min(height, innerHeight) } };
  }, null);
  await page.close();
  const tab = await Tab.open(browser, `${daemon.url}licences.txt`);
  await tab.waitFor("pre");
  const login = { jsonrpc: "2.0", id: 0, method: "auth.login", params: { token: daemon.token } };
  const start = () => tab.evaluate(barePage, { calls: [JSON.stringify(login), ...calls], area });
  return { tab, start };
}

async function barePage({ calls, area }: { calls: string[]; area: object }): Promise<void> {
  const canvas = Object.assign(document.createElement("canvas"), area);
  document.body.replaceChildren(canvas);
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  let [drawing, x] = [false, 0];
  const draw = () => {
    drawing = false;
    context.clearRect(0, 0, canvas.width, canvas.height);
    context.fillRect(x++ % canvas.width, 10, 4, 4);
  };
  const socket = new WebSocket(`ws://${location.host}/rpc`);
  let answered = (_: unknown) => {};
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (!message.method) answered(message);
    else if (!drawing) requestAnimationFrame(draw);
    drawing ||= Boolean(message.method);
  };
  await new Promise((resolve) => socket.addEventListener("open", resolve));
  for (const call of calls) {
    await new Promise((resolve) => {
      answered = resolve;
      socket.send(call);
    });
  }
}
