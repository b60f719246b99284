// What the page shows is what happened.
import type { Pose } from "hebbd";
import {
  answer,
  button,
  downloaded,
  eventually,
  expect,
  inked,
  openedSession,
  shownTick,
  tab,
  test,
  typeTick,
} from "./fixtures";

test("a compared pane is at the clock's tick, or says that it is not", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.create({}, 40_000);
  await open(`session=${session}&tick=30400`);
  await tab(page, "Parameters");
  await page.getByLabel("turn_rate").fill("8");
  await tab(page, "Values");
  await button(page, "Fork from here, with 1 change").dblclick();
  const fork = await openedSession(page, session);
  expect(await daemon.get(fork)).toMatchObject({
    name: "raahn in the maze, forked at 30,400 with turn_rate 8",
    params: { turn_rate: 8 },
  });
  expect((await daemon.call("session.list", {})).sessions).toHaveLength(2);

  await page.goto("about:blank");
  await daemon.stop();
  await daemon.start();
  await open(`session=${fork}`);
  await page.getByRole("link", { name: "Compare with the original" }).click();
  await expect(page.locator(".pane")).toHaveCount(2);
  await eventually(() => shownTick(page)).toBe(30_400);

  const running = await daemon.create();
  await daemon.call("session.run", { session: running, rate: 1 });
  await page.goto(`${daemon.url}#compare=${session},${fork},${running}`);
  await expect(page.locator(".pane")).toHaveCount(3);
  await typeTick(page, 40_000);
  await eventually(async () => (await daemon.get(fork)).outcome).not.toBeNull();
  const { detours } = await daemon.observe(fork);
  await expect(page.locator(".pane footer").nth(1)).toContainText(`${detours} detour`);
  await expect(page.locator(".pane footer").nth(2)).toContainText("Only at tick");
  await typeTick(page, 35_000);
  await button(page, "Play").click();
  await eventually(() => shownTick(page)).toBeGreaterThan(35_010);
  expect((await daemon.get(running)).running).toBe(true);
});

test("Just before the detour is on the short way, and Just before the crash in its own episode", async ({
  page,
  daemon,
  open,
}) => {
  await open();
  // Going clockwise, one leaves the west straight at y = 1,345, and the other the south at x =
  // 1,817.
  const approaches = {
    rangefinders: ({ x, y }: Pose) => Math.abs(x) < 130 && y > 700 && y < 1345,
    hebb: ({ x, y }: Pose) => x > 1817 && y < 800,
  };
  for (const [controller, isOnApproach] of Object.entries(approaches)) {
    const session = await daemon.create({ controller }, 40_000);
    await page.goto(`${daemon.url}#session=${session}`);
    await expect(page).toHaveTitle(`${controller} in the maze · hebbd`);
    await button(page, "Just before the detour").click();
    await eventually(() => shownTick(page)).toBeLessThan(40_000);
    const { pose } = await daemon.observe(session, await shownTick(page));
    expect(pose && isOnApproach(pose), JSON.stringify(pose)).toBe(true);
  }

  const map = { walls: [[100, -500, 100, 500]], start: { x: 0, y: 0, heading: 0 } };
  const session = await daemon.create({ controller: "client", map });
  await daemon.call("session.step", { session, ticks: 500, action: 0 });
  const { tick: start } = await daemon.call("session.reset", { session });
  await daemon.call("session.step", { session, ticks: 500, action: 0 });
  await page.goto(`${daemon.url}#session=${session}`);
  await button(page, "Just before the crash").click();
  await eventually(() => shownTick(page)).toBe(start);
});

test("files end at the tick on show, however they are thinned", async ({ page, daemon, open }) => {
  const spec = { controller: "rangefinders", params: { train_ticks: 50_000, eval_ticks: 101 } };
  const session = await daemon.create(spec, 60_000);
  const { tick, outcome } = await daemon.get(session);
  await open(`session=${session}`);
  await tab(page, "Take away");
  const lines = String(await downloaded(page, "Traces"))
    .trim()
    .split("\n");
  expect(lines.length).toBeLessThan(30_000);
  expect(lines.at(-1)?.split(",")).toEqual(expect.arrayContaining([String(tick), outcome]));

  await typeTick(page, 700);
  const recording = JSON.parse(String(await downloaded(page, "Recording")));
  const copy = await daemon.call("session.create", { recording });
  expect((await daemon.observe(copy.session)).hash).toBe((await daemon.observe(session, 700)).hash);
});

test("a sweep shows its values, its setup, and the trials of the segment that was clicked", async ({
  page,
  daemon,
  open,
}) => {
  await open("experiments");
  await button(page, "New sweep").click();
  await page.getByLabel("Add a parameter to sweep").selectOption("hebb_rate");
  const readings = {
    "0,5": "space after each comma",
    "1,500": "space after each comma",
    "1,2,5": "3 values: 1 · 2 · 5",
    "0 to 0.3 by 0.1": "4 values: 0 · 0.1 · 0.2 · 0.3",
  };
  for (const [typed, shown] of Object.entries(readings)) {
    await page.getByRole("textbox", { name: "hebb_rate" }).fill(typed);
    await expect(page.getByRole("group", { name: "Parameters to sweep" })).toContainText(shown);
  }
  await answer(page, "Cancel");

  const spec = {
    world: "maze",
    controllers: ["raahn", "hebb"],
    params: { train_ticks: 3000, eval_ticks: 2000 },
    axes: { features: [3, 7], hebb_rate: [0, 0.0001, 0.0002, 0.2] },
    trials: 3,
    seed: 1,
  };
  const { experiment } = await daemon.call("experiment.start", { spec });
  await open(`experiment=${experiment}`);
  await expect(page.getByText("finished")).toBeVisible();
  await expect(page.locator(".setup summary")).toContainText(
    "two-detours, with train_ticks 3000, eval_ticks 2000.",
  );
  await expect(page.locator("main")).not.toContainText("null");
  const overlapping = await page.locator(".figures g:has(> text + text)").evaluateAll((groups) =>
    groups.flatMap((group) => {
      const boxes = [...group.children].map((text) => text.getBoundingClientRect());
      const collides = (a: DOMRect, b?: DOMRect) =>
        b && a.y === b.y && a.left < b.right && b.left < a.right;
      return boxes.some((box, index) => collides(box, boxes[index + 1])) ? group.textContent : [];
    }),
  );
  expect(overlapping).toEqual([]);

  const { rows } = await daemon.call("experiment.results", { experiment });
  await page.locator(".figures [cursor=pointer] > rect").first().click({ force: true });
  const badges = page.getByRole("dialog").locator(".badge");
  const outcome = String(await badges.first().textContent());
  const wanted = rows.filter(
    (row) => row.controller === "raahn" && row.outcome === outcome.replace(" ", "_"),
  );
  expect(wanted.length).toBeLessThan(24);
  await expect(badges).toHaveText(wanted.slice(0, 10).map(() => outcome));
});

test("a goal maze shows its radar, and a watcher is not told to drive", async ({
  page,
  daemon,
  open,
}) => {
  const map = {
    walls: [[0, 0, 900, 0]],
    start: { x: 50, y: 90, heading: 0 },
    goal: { x: 50, y: 800, radius: 9 },
  };
  const session = await daemon.create({ controller: "client", map });
  await open(`session=${session}`, (await daemon.call("share.link", { session })).token);
  await eventually(() => inked(page, "Goal radar")).toBeGreaterThan(100);
  await expect(page.getByRole("img", { name: "Crumbs" })).toBeHidden();
  await expect(page.locator(".narration")).toContainText("A client is driving");
  await expect(page.locator(".narration")).not.toContainText("arrow key");

  const spec = {
    world: "maze",
    controllers: ["rangefinders"],
    map,
    params: { train_ticks: 0, eval_ticks: 5 },
    trials: 2,
  };
  await open(`experiment=${(await daemon.call("experiment.start", { spec })).experiment}`);
  await expect(page.locator(".figures")).toContainText("success (%)");
});

test("an episode that is over says what happened, and a change to it starts a new one", async ({
  page,
  daemon,
  open,
}) => {
  const lost = await daemon.create({ seed: 22 }, 40_000);
  expect(await daemon.observe(lost)).toMatchObject({ outcome: "failed", crashed: false, laps: 0 });
  await open(`session=${lost}`);
  await expect(page.locator(".narration")).toContainText("never crashed, but time ran out after 0");

  const found = await daemon.create(
    { world: "arena", params: { start_row: 2, start_column: 3 } },
    7200,
  );
  await open(`session=${found}`);
  const names = [];
  for (const _ of ["first", "second"]) {
    await expect(page.locator(".title-bar .badge")).toHaveText("success");
    await tab(page, "Parameters");
    await page.getByLabel("sound_noise").fill("0.5");
    await button(page, "Fork with these").click();
    const fork = await daemon.get(await openedSession(page, found));
    expect(fork).toMatchObject({ outcome: null, params: { sound_noise: 0.5 } });
    names.push(fork.name);
    await expect(page).toHaveTitle(/forked/);
    await page.goBack();
  }
  expect(names[1]).toBe(`${names[0]} (2)`);
});
