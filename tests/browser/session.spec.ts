import { execFileSync } from "node:child_process";
import {
  answer,
  button,
  downloaded,
  drag,
  eventually,
  expect,
  inked,
  openedSession,
  readout,
  shownTick,
  spot,
  tab,
  test,
} from "./fixtures";

const SHORT = { params: { train_ticks: 4000, eval_ticks: 1000 } };

test("play, pause, step, speed, skip and a new episode", async ({ page, daemon, open }) => {
  const session = await daemon.create(SHORT);
  await open(`session=${session}`);
  await button(page, "Step forward").click();
  await eventually(() => shownTick(page)).toBe(1);
  await page.keyboard.press(".");
  await eventually(() => daemon.get(session)).toMatchObject({ tick: 2, running: false });

  await button(page, "Play").click();
  await eventually(() => daemon.get(session)).toMatchObject({ running: true });
  const { rate } = await daemon.get(session);
  await page.getByLabel("Speed").selectOption("0.5×");
  await eventually(() => daemon.get(session)).toMatchObject({ rate: Number(rate) / 2 });
  await button(page, "Pause").click();
  await eventually(() => daemon.get(session)).toMatchObject({ running: false });
  await eventually(() => shownTick(page)).toBe((await daemon.get(session)).tick);

  await button(page, "Skip to the release").click();
  await expect(page.getByText(/^On its own/)).toBeVisible();
  await page.getByLabel("Speed").selectOption("Fastest");
  await eventually(async () => (await daemon.get(session)).outcome).not.toBeNull();
  await page.getByLabel("Speed").selectOption("1×");
  await button(page, "New episode").click();
  await answer(page, "Start");
  await eventually(() => daemon.get(session)).toMatchObject({ episode: 1, running: true });
  await expect(page.getByText("The autopilot is driving")).toBeVisible();
});

test("scrub to any tick or event, replay, and fork from there", async ({ page, daemon, open }) => {
  const session = await daemon.create(SHORT, 4020);
  await open(`session=${session}&tick=1234`);
  await tab(page, "Values");
  const showsTick = async (tick: number) => {
    await eventually(() => shownTick(page)).toBe(tick);
    await expect(readout(page, "hash")).toHaveText(
      String((await daemon.observe(session, tick)).hash),
    );
  };
  await showsTick(1234);
  await eventually(() => page.keyboard.press("n").then(() => shownTick(page))).toBeGreaterThan(
    1234,
  );
  await showsTick(4000); // the release

  const slider = page.getByRole("slider", { name: "Time" });
  await slider.click({ position: { x: Number((await slider.boundingBox())?.width) / 2, y: 10 } });
  await eventually(async () => Math.abs((await shownTick(page)) - 2500)).toBeLessThan(10);
  await button(page, "Play").click();
  await eventually(() => shownTick(page)).toBeGreaterThan(2520);
  await page.getByLabel("Tick", { exact: true }).fill("3,000");
  await page.keyboard.press("Enter");
  await showsTick(3000);
  expect(await daemon.get(session)).toMatchObject({ tick: 4020, running: false });

  await button(page, "Fork from here").click();
  const fork = await openedSession(page, session);
  expect(await daemon.observe(fork)).toMatchObject({
    tick: 3000,
    hash: (await daemon.observe(session, 3000)).hash,
  });
});

test("parameters change live or in a fork, and a bad value changes nothing", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.create({}, 100);
  await open(`session=${session}`);
  await tab(page, "Parameters");
  await expect(page.locator(".param", { has: page.getByLabel("turn_rate") })).toContainText(
    /degrees.*(paper|assumed|fitted)/,
  );
  await page.getByLabel("hebb_rate").fill("-5");
  await button(page, "Apply").click();
  await expect(page.getByRole("alert")).toContainText("hebb_rate");
  expect((await daemon.get(session)).params.hebb_rate).toBe(0.2);
  await page.getByLabel("hebb_rate").fill("0.05");
  await button(page, "Apply").click();
  await eventually(() => daemon.get(session)).toMatchObject({ params: { hebb_rate: 0.05 } });
  await expect(button(page, "Apply")).toBeHidden();

  await page.getByLabel("Controller").selectOption("rndfeat");
  await page.getByLabel("eval_ticks").fill("77");
  await button(page, "Fork with these").click();
  expect(await daemon.get(await openedSession(page, session))).toMatchObject({
    controller: "rndfeat",
    tick: 100,
    params: { eval_ticks: 77, hebb_rate: 0.05 },
  });
});

test("follow, layers, dragging the robot and driving it by keyboard", async ({
  page,
  daemon,
  open,
}) => {
  const map = {
    walls: [
      [-5000, 5000, 5000, 5000],
      [-5000, -5000, 5000, -5000],
    ],
    start: { x: 0, y: 0, heading: 0 },
  };
  const session = await daemon.create({ controller: "client", map, params: { ray_length: 900 } });
  const pose = async () => (await daemon.observe(session)).pose ?? { x: NaN, y: NaN, heading: NaN };
  await open(`session=${session}`);
  await button(page, "Follow the robot").click();
  await eventually(() => inked(page, /^The maze/)).toBeGreaterThan(1500);
  await page.getByLabel("Layers").click();
  for (const layer of ["Rangefinders", "Crumb sensors"])
    await page.getByRole("checkbox", { name: layer }).uncheck();
  await eventually(() => inked(page, /^The maze/)).toBeLessThan(500);

  await drag(page, await spot(page, 0.5, 0.5), await spot(page, 0.6, 0.4));
  await eventually(async () => (await pose()).x).toBeGreaterThan(100);
  expect((await pose()).y).toBeGreaterThan(100);

  const turn = async () => Number((await daemon.observe(session)).applied_action);
  for (const [key, action] of [
    ["ArrowLeft", 1],
    ["ArrowRight", -1],
  ] as const) {
    await page.keyboard.down(key);
    await eventually(turn).toBe(action);
    await page.keyboard.up(key);
    await eventually(turn).toBe(0);
  }
});

test("take away a link, a recording, a picture, traces and working code", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.create({ params: { features: 5, learn_biases: false } }, 900);
  const { hash, pose } = await daemon.observe(session);
  const newest = async () =>
    daemon.observe(
      (await daemon.call("session.list", {})).sessions.find(({ temporary }) => !temporary)
        ?.session ?? "",
    );
  await open(`session=${session}`);
  await tab(page, "Take away");
  await expect(page.getByLabel("Link")).toHaveValue(`${daemon.url}#session=${session}&tick=900`);
  expect((await downloaded(page, "Picture")).subarray(1, 4).toString()).toBe("PNG");

  const [header = [], ...rows] = (await downloaded(page, "Traces"))
    .toString()
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  expect(header).toEqual(
    expect.arrayContaining(["tick", "modulation", "reconstruction_error", "reward"]),
  );
  expect(rows).toHaveLength(901);
  expect(Number(rows[900]?.[header.indexOf("pose.x")])).toBe(pose?.x);

  await expect(page.locator("pre")).toContainText('params={"features": 5, "learn_biases": False}');
  await tab(page, "curl");
  execFileSync("sh", ["-c", await page.locator("pre").innerText()], {
    env: { PATH: process.env.PATH, HEBBD_TOKEN: daemon.token },
  });
  expect((await daemon.call("session.list", {})).sessions).toHaveLength(2);
  expect((await newest()).hash).toBe(hash);

  await daemon.call("session.set", { session, pose: { heading: 1 } });
  await daemon.call("session.step", { session, ticks: 20 });
  await expect(page.getByText("needs the session's recording")).toBeVisible();
  const buffer = await downloaded(page, "Recording");
  await page.getByRole("link", { name: "Sessions" }).click();
  await page
    .getByLabel("Open a recording")
    .setInputFiles({ name: "a.json", mimeType: "application/json", buffer });
  expect((await daemon.observe(await openedSession(page, session))).hash).toBe(
    (await daemon.observe(session)).hash,
  );
});

test("compared sessions move in step", async ({ page, daemon, open }) => {
  const ahead = await daemon.create({ name: "ahead" }, 5000);
  const behind = await daemon.create({ name: "behind", controller: "hebb" });
  await open(`session=${ahead}`);
  await page.getByRole("main").getByRole("link", { name: "Compare" }).click();
  await page.getByRole("checkbox", { name: "behind" }).check();
  await page.getByRole("dialog").getByRole("button", { name: "Compare" }).click();
  await expect(page.locator(".pane")).toHaveCount(2);
  await button(page, "Play").click();
  await eventually(() => shownTick(page)).toBeGreaterThan(20);
  await button(page, "Pause").click();
  await eventually(async () => (await daemon.get(behind)).tick - (await shownTick(page))).toBe(0);
  expect((await daemon.get(ahead)).tick).toBe(5000);
});

test("the parameters are those of the tick on show", async ({ page, daemon, open }) => {
  const session = await daemon.create({}, 100);
  await daemon.call("session.set", { session, params: { hebb_rate: 0.05 } });
  await daemon.call("session.step", { session, ticks: 100 });
  await open(`session=${session}`);
  await tab(page, "Parameters");
  for (const [tick, rate] of Object.entries({ 50: "0.2", 150: "0.05" })) {
    await page.getByLabel("Tick", { exact: true }).fill(tick);
    await page.keyboard.press("Enter");
    await expect(page.getByLabel("hebb_rate")).toHaveValue(rate);
  }
});

test("a robot with no autopilot shows its rebuilt ranges, and why its laps count as a failure", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.create({ controller: "raahn_autonomous" }, 3000);
  await open(`session=${session}`);
  await expect(page.getByText("It learns as it drives")).toBeVisible();
  await eventually(() => inked(page, "Rebuilt")).toBeGreaterThan(0);
  await daemon.call("session.step", { session, ticks: 10_000 });
  await expect(page.getByText("It kept driving after it touched a wall")).toBeVisible();
});
