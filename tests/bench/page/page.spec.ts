// Chromium draws in software here, so these figures are a floor for any machine with a GPU.
import { appendFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import type { Daemon } from "../../browser/daemon";
import { button, eventually, test } from "../../browser/fixtures";

const SECONDS = Number(process.env.PAGE_SECONDS ?? 4);
const WARM_UP_MS = 2000;
const COUNTING_MS = 3000;
/** An episode that outlasts the measurement. */
const ENDLESS = { params: { train_ticks: 100_000_000 } };

function report(work: string, ours: number, unit: string, against: string, theirs: number, target: string): void {
  const columns = [work, `${ours.toFixed(1)} ${unit}`, against, `${theirs.toFixed(1)} ${unit}`, (ours / theirs).toFixed(2), target];
  appendFileSync(process.env.PAGE_RESULTS ?? "/dev/stdout", `${columns.join("\t")}\n`);
}

async function watchOne(page: Page, daemon: Daemon): Promise<void> {
  // Far enough on that the trail and the traces have reached their bounds.
  const session = await daemon.create(ENDLESS, 200_000);
  await daemon.call("session.run", { session, rate: 240 });
  await page.goto(`${daemon.url}#token=${daemon.token}&session=${session}`);
  await button(page, "Pause").waitFor();
}

async function watchHundred(page: Page, daemon: Daemon): Promise<void> {
  for (let seed = 0; seed < 100; seed++) {
    const session = await daemon.create({ ...ENDLESS, seed, controller: "hebb" }, 1 + 17 * seed);
    await daemon.call("session.run", { session, rate: 120 });
  }
  await page.goto(`${daemon.url}#token=${daemon.token}&sessions`);
  await page.getByLabel("Search sessions").fill("hebb");
  await button(page, "Small thumbnails").click();
  await page.locator(".cards").evaluate((cards) => cards.scrollIntoView());
  await eventually(() => page.locator(".card").count()).toBe(100);
}

/** How often each of the canvases is repainted, on average. */
function repaintRate(page: Page, selector: string): Promise<number> {
  return page.evaluate(
    async ([canvases, ms]) => {
      const watched = new Set(document.querySelectorAll(canvases));
      const { prototype } = CanvasRenderingContext2D;
      const { clearRect } = prototype;
      let repaints = 0;
      prototype.clearRect = function (...area) {
        if (watched.has(this.canvas)) repaints++;
        clearRect.apply(this, area);
      };
      const start = performance.now();
      await new Promise((resolve) => setTimeout(resolve, ms));
      prototype.clearRect = clearRect;
      return (1000 * repaints) / watched.size / (performance.now() - start);
    },
    [selector, COUNTING_MS] as const,
  );
}

async function mainThreadSeconds(page: Page): Promise<() => Promise<number>> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  return async () => (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime")?.value ?? NaN;
}

/** Scripts' objects and the browser's own, such as nodes and paths, after a collection. */
async function megabytes(page: Page): Promise<number> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("HeapProfiler.collectGarbage");
  const { usedSize, embedderHeapUsedSize, backingStorageSize } = await devtools.send("Runtime.getHeapUsage");
  return (usedSize + embedderHeapUsedSize + backingStorageSize) / 1e6;
}

const VIEWS = [
  { name: "one session", watch: watchOne, canvases: ".viewport [role=img]", rate: 60 },
  { name: "100 thumbnails", watch: watchHundred, canvases: ".card canvas", rate: 30 },
];

for (const { name, watch, canvases, rate } of VIEWS) {
  test(name, async ({ page, daemon }) => {
    await watch(page, daemon);
    await page.waitForTimeout(WARM_UP_MS);
    const cpu = await mainThreadSeconds(page);
    const [before, started] = [await cpu(), performance.now()];
    const frames = await repaintRate(page, canvases);
    const framesDrawn = (frames * (performance.now() - started)) / 1000;
    const cost = (1000 * ((await cpu()) - before)) / framesDrawn;
    report(`the page: ${name}, frames`, frames, "a second", "the rate asked for", rate, ">= 0.95");
    report(`the page: ${name}, main thread's CPU a frame`, cost, "ms", "a frame's time", 1000 / rate, "< 1");

    const early = await megabytes(page);
    await page.waitForTimeout(1000 * SECONDS);
    report(`the page: ${name}, heap after ${SECONDS} s more`, await megabytes(page), "MB", "before", early, "< 1.2");
  });
}
