// Chromium draws in software here, so these figures are a floor for any machine with a GPU.
import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Browser } from "@playwright/test";
import type { Daemon } from "../../browser/daemon";
import { eventually, test } from "../../browser/fixtures";
import { Tab } from "./tab";

const SECONDS = Number(process.env.PAGE_SECONDS ?? 4);
const WARM_UP_MS = 2000;
const COUNTING_MS = 3000;
/** An episode that outlasts the measurement. */
const ENDLESS = { params: { train_ticks: 100_000_000 } };

function report(
  work: string,
  ours: number,
  unit: string,
  against: string,
  theirs: number,
  target: string,
): void {
  const columns = [
    work,
    `${ours.toFixed(1)} ${unit}`,
    against,
    `${theirs.toFixed(1)} ${unit}`,
    (ours / theirs).toFixed(2),
    target,
  ];
  appendFileSync(process.env.PAGE_RESULTS ?? "/dev/stdout", `${columns.join("\t")}\n`);
}

const counted = (tab: Tab, selector: string) =>
  eventually(() =>
    tab
      .evaluate((elements) => document.querySelectorAll(elements).length, selector)
      .catch(() => "still loading"),
  );

async function watchOne(browser: Browser, daemon: Daemon): Promise<Tab> {
  // Far enough on that the trail and the traces have reached their bounds.
  const session = await daemon.create(ENDLESS, 900_000);
  await daemon.call("session.run", { session, rate: 240 });
  const tab = await Tab.open(browser, `${daemon.url}#token=${daemon.token}&session=${session}`);
  await counted(tab, ".viewport").toBe(1);
  return tab;
}

async function watchHundred(browser: Browser, daemon: Daemon): Promise<Tab> {
  for (const { session } of (await daemon.call("session.list", {})).sessions)
    await daemon.call("session.delete", { session });
  for (let seed = 0; seed < 100; seed++) {
    const session = await daemon.create({ ...ENDLESS, seed, controller: "hebb" }, 3000 + 17 * seed);
    await daemon.call("session.run", { session, rate: 120 });
  }
  const tab = await Tab.open(browser, `${daemon.url}#token=${daemon.token}&sessions`);
  const denser = "[aria-label='Small thumbnails']";
  await counted(tab, denser).toBe(1);
  await tab.evaluate((button) => document.querySelector<HTMLElement>(button)?.click(), denser);
  await counted(tab, ".card").toBe(100);
  return tab;
}

/** In how many animation frames a second each element changed, on average. */
function frameRate(tab: Tab, selector: string): Promise<number> {
  return tab.evaluate(
    async ([elements, ms]) => {
      const watched = new Set(document.querySelectorAll(elements));
      const changed = new Set<Node>();
      const moves = new MutationObserver((records) => {
        for (const { target } of records) changed.add(target);
      });
      for (const element of watched) moves.observe(element, { attributeFilter: ["style"] });
      const { prototype } = CanvasRenderingContext2D;
      const { clearRect } = prototype;
      prototype.clearRect = function (...area) {
        if (watched.has(this.canvas)) changed.add(this.canvas);
        clearRect.apply(this, area);
      };
      let changes = 0;
      const start = performance.now();
      while ((await new Promise(requestAnimationFrame)) < start + ms) {
        changes += changed.size;
        changed.clear();
      }
      prototype.clearRect = clearRect;
      moves.disconnect();
      return (1000 * changes) / watched.size / ms;
    },
    [selector, COUNTING_MS] as const,
  );
}

/** Of all of Chromium's processes. */
async function cpuSeconds(browser: Browser): Promise<number> {
  const devtools = await browser.newBrowserCDPSession();
  const { processInfo } = await devtools.send("SystemInfo.getProcessInfo");
  return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

/** Scripts' objects and the browser's own, such as nodes and paths, after a collection. */
async function megabytes(tab: Tab): Promise<number> {
  await tab.send("HeapProfiler.collectGarbage");
  const { totalSize: _, ...used } = await tab.send<Record<string, number>>("Runtime.getHeapUsage");
  return Object.values(used).reduce((sum, bytes) => sum + bytes) / 1e6;
}

async function timeFrames(
  browser: Browser,
  name: string,
  tab: Tab,
  robots: string,
  rate: number,
): Promise<void> {
  await setTimeout(WARM_UP_MS);
  const [before, started] = [await cpuSeconds(browser), performance.now()];
  const frames = await frameRate(tab, robots);
  const drawn = (frames * (performance.now() - started)) / 1000;
  const cost = (1000 * ((await cpuSeconds(browser)) - before)) / drawn;
  report(`the page: ${name}, frames`, frames, "a second", "the rate asked for", rate, ">= 0.95");
  report(
    `the page: ${name}, Chromium's CPU a frame`,
    cost,
    "ms",
    "a frame's time",
    1000 / rate,
    "< 1",
  );
}

test("frames, and then memory", async ({ daemon, browser }) => {
  const alone = await watchOne(browser, daemon);
  await timeFrames(browser, "one session", alone, ".viewport [role=img]", 60);
  await alone.close();
  const hundred = await watchHundred(browser, daemon);
  await timeFrames(browser, "100 thumbnails", hundred, ".card .robot", 30);

  const tabs = { "one session": await watchOne(browser, daemon), "100 thumbnails": hundred };
  await setTimeout(WARM_UP_MS + 50 * SECONDS);
  await Promise.all(
    Object.entries(tabs).map(async ([name, tab]) => {
      const before = await megabytes(tab);
      await setTimeout(1000 * SECONDS);
      report(
        `the page: ${name}, heap after ${SECONDS} s`,
        await megabytes(tab),
        "MB",
        "before",
        before,
        "< 1.2",
      );
    }),
  );
});
