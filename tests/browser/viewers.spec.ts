import type { Page } from "@playwright/test";
import { connect } from "../../proto/js/src/index";
import { button, eventually, expect, inked, readout, shownTick, tab, test } from "./fixtures";

const hide = (page: Page, hidden: boolean) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);

test("a hidden tab is sent nothing, and comes back to the present with its events", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.create({ controller: "hebb" });
  await open(`session=${session}`);
  await button(page, "Step forward").click();
  await eventually(() => shownTick(page)).toBe(1);
  await hide(page, true);
  await eventually(async () => {
    const before = await daemon.counts();
    await daemon.call("session.step", { session });
    await page.waitForTimeout(60);
    return (await daemon.counts()).frames_sent - before.frames_sent;
  }).toBe(0);
  const { tick } = await daemon.call("session.step", { session, ticks: 30_000 });
  await hide(page, false);
  await eventually(() => shownTick(page)).toBe(tick);
  await eventually(() => page.keyboard.press("p").then(() => shownTick(page))).toBe(30_000);
});

test("a stalled page holds nothing up, and still learns how the trial ended @chromium", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.create({ controller: "hebb" });
  await open(`session=${session}`);
  await expect(button(page, "Play")).toBeVisible();
  const debug = await page.context().newCDPSession(page);
  await debug.send("Debugger.enable");
  const paused = new Promise((resolve) => debug.once("Debugger.paused", resolve));
  void debug.send("Runtime.evaluate", { expression: "debugger" });
  await paused;
  await daemon.call("session.run", { session, rate: 100_000 });
  await eventually(() => daemon.get(session)).toMatchObject({ tick: 40_000, outcome: "detour" });
  await debug.send("Debugger.resume");
  await expect(page.locator(".title-bar .badge")).toHaveText("detour");
  await eventually(() => shownTick(page)).toBe(40_000);
});

test("a reload or a restart mid-run shows the same session, with its past", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.create({}, 2000);
  const { hash } = await daemon.observe(session, 0);
  await daemon.call("session.run", { session, rate: 100 });
  await open(`session=${session}`);
  await eventually(() => shownTick(page)).toBeGreaterThan(2000);
  await page.reload();
  await eventually(() => shownTick(page)).toBeGreaterThan(2000);

  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    await daemon.stop(signal);
    await expect(page.getByText("Reconnecting")).toBeVisible();
    await daemon.start();
    await expect(page.getByText("Reconnecting")).toBeHidden();
    const { tick } = await daemon.call("session.pause", { session });
    await eventually(() => shownTick(page)).toBe(tick);
    await button(page, "Play").click();
    await eventually(() => shownTick(page)).toBeGreaterThan(tick + 10);
  }
  await tab(page, "Values");
  await button(page, "Go to the start").click();
  await expect(readout(page, "hash")).toHaveText(String(hash));

  await daemon.call("session.delete", { session });
  await expect(page.getByRole("alert")).toContainText("deleted");
});

test("200 viewers that ask as the page does cost one encoding a frame @chromium", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.create();
  const asked = new Promise<{ fields: string[]; max_hz: number }>((resolve) => {
    page.on("websocket", (socket) =>
      socket.on("framesent", ({ payload }) => {
        const { method, params } = JSON.parse(String(payload));
        if (method === "session.subscribe") resolve(params);
      }),
    );
  });
  await open(`session=${session}`);
  const { fields, max_hz } = await asked;
  const ticks = new Array<number>(199).fill(-1);
  const viewers = [];
  for (const index of ticks.keys()) {
    const viewer = await connect(daemon);
    viewer.watch(session, { fields, max_hz, frame: ({ tick }) => ticks.splice(index, 1, tick) });
    viewers.push(viewer);
  }
  const allAt = (tick: number) => eventually(() => Math.min(...ticks)).toBe(tick);
  await allAt(0);
  const before = await daemon.counts();
  for (let step = 0; step < 5; step++)
    await allAt((await daemon.call("session.step", { session })).tick);
  await eventually(() => shownTick(page)).toBe(5);
  const after = await daemon.counts();
  expect(after.frames_sent - before.frames_sent).toBeGreaterThanOrEqual(5 * 199 + 1);
  expect(after.frames_encoded - before.frames_encoded).toBe(5);
  for (const viewer of viewers) viewer.close();
});

test("a temporary session can be watched and rewound while it forgets its past", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.create({ temporary: true }, 50);
  await open(`session=${session}`);
  await button(page, "Go to the start").click();
  for (let episode = 0; episode < 30; episode++) {
    await daemon.call("session.reset", { session });
    await daemon.call("session.step", { session, ticks: 50 });
    if (episode % 10 === 0) await page.keyboard.press(".");
  }
  const { first_tick } = await daemon.get(session);
  await eventually(() => page.keyboard.press("Home").then(() => shownTick(page))).toBe(first_tick);
  await expect(page.locator(".notice")).toHaveCount(0);
});

test("a large network stays out of the frames, and is still kept up to date @chromium", async ({
  page,
  daemon,
  open,
}) => {
  const frames: string[] = [];
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => {
      if (payload.includes("session.frame")) frames.push(String(payload));
    }),
  );
  const session = await daemon.create({ params: { features: 100 } });
  await open(`session=${session}`);
  const weights = page.getByRole("img", { name: "Feature 1's weights" });
  const drawn = () => weights.evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  await eventually(() => inked(page, "Feature 1's weights")).toBeGreaterThan(100);
  const untrained = await drawn();
  await daemon.call("session.step", { session, ticks: 900 });
  await eventually(drawn).not.toBe(untrained);
  expect(frames).not.toEqual([]);
  expect(frames.filter((frame) => frame.includes("encoder_weights"))).toEqual([]);
});
