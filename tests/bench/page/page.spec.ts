// Each row is Chromium's whole CPU, beside the floor of measure.ts. It draws in software here, so a
// machine with a GPU does better.
import { setTimeout } from "node:timers/promises";
import type { Daemon } from "../../browser/daemon";
import { test } from "../../browser/fixtures";
import { atRest, cpuDuring, finished, floorOf, openPage, report, show } from "./measure";
import type { Tab } from "./tab";

const MEMORY_SECONDS = Number(process.env.PAGE_SECONDS ?? 2);
const WARM_UP_MS = 1000;
const COUNTING_MS = 2000;
const FLOOR = { unit: "ms", against: "a bare page that gets the same replies", target: "< 3" };
/** An episode that outlasts the measurement. */
const ENDLESS = { train_ticks: 100_000_000 };

/** The default track, beside a town of square blocks. */
async function townOf(daemon: Daemon, walls: number) {
  const track = (await daemon.call("map.get", { name: "two-detours" })).map as {
    walls: number[][];
  };
  const side = Math.ceil(Math.sqrt(walls / 4));
  const blocks = Array.from({ length: walls / 4 }, (_, at) => {
    const [x, y] = [4200 + 25 * (at % side), 25 * Math.floor(at / side)];
    const [right, top] = [x + 12, y + 12];
    return [
      [x, y, right, y],
      [right, y, right, top],
      [right, top, x, top],
      [x, top, x, y],
    ];
  });
  return { ...track, walls: [...track.walls, ...blocks.flat()] };
}

async function running(daemon: Daemon, ticks: number, params = {}, spec = {}): Promise<string> {
  const session = await daemon.create({ ...spec, params: { ...ENDLESS, ...params } }, ticks);
  await daemon.call("session.run", { session, rate: 120 });
  return `session=${session}`;
}

async function hundredRunning(daemon: Daemon): Promise<string> {
  for (let seed = 0; seed < 100; seed++)
    await running(daemon, 3000 + 17 * seed, {}, { seed, controller: "hebb" });
  return "sessions";
}

function swept(daemon: Daemon, trials: number, axes = {}): Promise<string> {
  const spec = { world: "arena", controllers: ["fnn"], params: { time_limit: 1 }, trials, axes };
  return finished(daemon, spec);
}

const click = (tab: Tab, selector: string) =>
  tab.evaluate((button) => document.querySelector<HTMLElement>(button)?.click(), selector);

const ONE = {
  robots: ".viewport [role=img]",
  hz: 60,
  why: "it also draws rays, a trail, figures and a timeline",
};

/** Each gives the fragment that shows it. Those that are `usual` report their rate and memory too. */
const WATCHED = [
  {
    ...ONE,
    name: "watching a session of 3,000,000 ticks",
    usual: true,
    make: (daemon: Daemon) => running(daemon, 3_000_000),
  },
  {
    ...ONE,
    name: "watching 360 rays, 1,000 features, 10,000 crumbs and 100,000 walls",
    async make(daemon: Daemon) {
      const params = { ray_count: 360, features: 1000, crumb_seed: 1, crumb_count: 10_000 };
      return running(daemon, 3000, params, { map: await townOf(daemon, 100_000) });
    },
  },
  {
    name: "watching 100 thumbnails",
    usual: true,
    robots: ".card .robot",
    hz: 30,
    make: hundredRunning,
    why: "it moves 100 robots and draws their trails",
  },
];

const HUNDRED_VALUES = { from: 0.01, to: 1, step: 0.01 };

/** `sign` is on the page once it is shown. */
const OPENED = [
  {
    name: "opening a map of 100,000 walls in the editor",
    sign: "[aria-label='Delete the stored map']",
    why: "the floor draws nothing; the page joins, draws and stores the walls",
    async make(daemon: Daemon) {
      await daemon.call("map.put", { name: "town", map: await townOf(daemon, 100_000) });
      return "editor=town";
    },
  },
  {
    name: "listing 20,000 sessions",
    sign: ".card",
    why: "the floor draws nothing; the page lays out a screen of cards",
    async make(daemon: Daemon) {
      for (const _ of Array(5))
        await daemon.call("group.create", {
          world: "maze",
          controller: "client",
          count: 4000,
          temporary: true,
        });
      return "sessions";
    },
  },
  {
    name: "drawing 10,000 conditions",
    sign: ".trials tbody tr",
    why: "each is an SVG element, so that the figure can be saved",
    make: (daemon: Daemon) =>
      swept(daemon, 1, { sound_noise: HUNDRED_VALUES, light_noise: HUNDRED_VALUES }),
  },
  {
    name: "sorting 100,000 trials",
    why: "it also draws the figures",
    sign: ".trials tbody tr",
    andThen: { click: ".trials th:last-child button", sign: ".trials:has([aria-sort]) tbody tr" },
    make: (daemon: Daemon) => swept(daemon, 100_000),
  },
];

/** In how many frames a second each robot was drawn, on average. */
async function countFrames([selector, ms]: readonly [string, number]) {
  const robots = new Set(document.querySelectorAll(selector));
  const changed = new Set<Node>();
  const moves = new MutationObserver((records) => {
    for (const { target } of records) changed.add(target);
  });
  for (const robot of robots) moves.observe(robot, { attributeFilter: ["style"] });
  const { prototype } = CanvasRenderingContext2D;
  const { clearRect } = prototype;
  prototype.clearRect = function (...area) {
    if (robots.has(this.canvas)) changed.add(this.canvas);
    clearRect.apply(this, area);
  };
  const start = await new Promise(requestAnimationFrame);
  let [now, drawn] = [start, 0];
  changed.clear();
  while (now < start + ms) {
    now = await new Promise(requestAnimationFrame);
    drawn += changed.size;
    changed.clear();
  }
  prototype.clearRect = clearRect;
  moves.disconnect();
  return (1000 * drawn) / robots.size / (now - start);
}

/** Scripts' objects and the browser's own, such as nodes and paths, after a collection. */
async function megabytes(tab: Tab): Promise<number> {
  await tab.send("HeapProfiler.collectGarbage");
  const { totalSize: _, ...used } = await tab.send<Record<string, number>>("Runtime.getHeapUsage");
  return Object.values(used).reduce((sum, bytes) => sum + bytes) / 1e6;
}

async function reportMemory(page: Tab, name: string): Promise<void> {
  await setTimeout(50 * MEMORY_SECONDS); // for trails to reach their full length
  const theirs = await megabytes(page);
  await setTimeout(1000 * MEMORY_SECONDS);
  const work = `${name}, heap after ${MEMORY_SECONDS} s`;
  report({
    work,
    unit: "MB",
    ours: await megabytes(page),
    against: "before",
    theirs,
    target: "< 1.2",
  });
}

for (const { name, make, robots, hz, why, ...scene } of WATCHED) {
  test(name, async ({ daemon, browser }) => {
    const page = await openPage(browser, daemon);
    await show(page, await make(daemon), robots);
    await click(page, "[aria-label='Small thumbnails']");
    await setTimeout(WARM_UP_MS);
    const msAFrame = async () =>
      (await cpuDuring(browser, () => setTimeout(COUNTING_MS))) / ((hz * COUNTING_MS) / 1000);
    const ours = await msAFrame();
    if ("usual" in scene) {
      report({
        work: `${name}, frames drawn`,
        unit: "a second",
        ours: await page.evaluate(countFrames, [robots, COUNTING_MS] as const),
        against: "the rate meant",
        theirs: hz,
        target: ">= 0.98",
        why: "Chromium draws in software here, and shares two cores with the daemon",
      });
      await reportMemory(page, name);
    }
    const floor = await floorOf(page, browser, daemon);
    await atRest(browser);
    await floor.start();
    await setTimeout(WARM_UP_MS);
    report({ ...FLOOR, work: `${name}, a frame`, ours, theirs: await msAFrame(), why });
    await floor.tab.close();
  });
}

for (const { name, make, sign, andThen, why } of OPENED) {
  test(name, async ({ daemon, browser }) => {
    const fragment = await make(daemon);
    const page = await openPage(browser, daemon);
    await atRest(browser);
    const ours = await cpuDuring(browser, async () => {
      await show(page, fragment, sign);
      if (!andThen) return;
      await click(page, andThen.click);
      await page.waitFor(andThen.sign);
    });
    const floor = await floorOf(page, browser, daemon);
    await atRest(browser);
    report({ ...FLOOR, work: name, ours, theirs: await cpuDuring(browser, floor.start), why });
    await floor.tab.close();
  });
}
