import type { Page } from "@playwright/test";
import {
  answer,
  button,
  drag,
  eventually,
  expect,
  inAddress,
  inked,
  openedSession,
  test,
  typeTick,
} from "./fixtures";

const damageLabel = (page: Page) => page.locator(".damage-label");

/** The middle of the pixels of a theme's colour, on one of the stage's two canvases. */
function placeOf(page: Page, canvas: number, colour: string): Promise<[number, number] | null> {
  return page
    .locator(".viewport canvas")
    .nth(canvas)
    .evaluate((element: HTMLCanvasElement, name) => {
      const hex = getComputedStyle(element).getPropertyValue(`--${name}`).trim();
      const wanted = [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));
      const { width, height } = element;
      const { data = [] } = element.getContext("2d")?.getImageData(0, 0, width, height) ?? {};
      let [x, y, found] = [0, 0, 0];
      for (let pixel = 0; pixel < width * height; pixel++) {
        const isNear = wanted.every((each, at) => Math.abs(each - (data[4 * pixel + at] ?? 0)) < 4);
        if (!isNear || (data[4 * pixel + 3] ?? 0) < 200) continue;
        [x, y, found] = [x + (pixel % width), y + Math.floor(pixel / width), found + 1];
      }
      const { left, top } = element.getBoundingClientRect();
      return found > 0 ? ([left + x / found, top + y / found] as [number, number]) : null;
    }, colour);
}

test("the keys drive both of the robots that take two numbers", async ({ page, daemon, open }) => {
  await open("start=hard-maze");
  const lehman = await openedSession(page);
  await eventually(() => inked(page, "Goal radar")).toBeGreaterThan(100);
  const khepera = await daemon.create({ controller: "client", map: "kheperax-standard" });
  for (const [session, action] of [
    [lehman, [0.5, 0.25]],
    [khepera, [0.55, 0.85]],
  ] as const) {
    await page.goto(`${daemon.url}#session=${session}`);
    await eventually(() =>
      inked(page, session === khepera ? "Bumpers" : "Rangefinders"),
    ).toBeGreaterThan(100);
    await page.keyboard.down("ArrowLeft");
    await page.keyboard.down("ArrowUp");
    await eventually(async () => (await daemon.observe(session)).applied_action).toEqual(action);
    await page.keyboard.up("ArrowLeft");
    await page.keyboard.up("ArrowUp");
    await eventually(async () => (await daemon.observe(session)).applied_action).toEqual([0, 0]);
  }
});

test("one click does damage, which is shown from its tick on", async ({ page, daemon, open }) => {
  const session = await daemon.create({}, 300);
  await open(`session=${session}`);
  await eventually(() => placeOf(page, 1, "blue")).not.toBeNull();
  expect(await placeOf(page, 1, "vermilion")).toBeNull();
  await button(page, "Blind half the rays").click();
  await expect(damageLabel(page)).toHaveText("50% of the rays blind");
  await page.keyboard.press("1");
  await expect(damageLabel(page)).toContainText("Steering inverted");
  expect((await daemon.get(session)).params).toMatchObject({ sensor_loss: 0.5, action_gain: -1 });
  await eventually(() => placeOf(page, 1, "vermilion")).not.toBeNull();
  await expect(page.locator(".track-names")).toContainText("Reward");

  await daemon.call("session.step", { session, ticks: 200 });
  await typeTick(page, 100);
  await expect(damageLabel(page)).toBeHidden();
  // The past cannot be changed, so this damages a fork.
  await button(page, "Shuffle the rays").click();
  expect(await daemon.get(await openedSession(page, session))).toMatchObject({
    forked_from: { session, tick: 100 },
    params: { sensor_order: "shuffled", sensor_loss: 0 },
  });
  await button(page, "Repair").click();
  await expect(damageLabel(page)).toBeHidden();
});

test("a link to a tick shows the damage of that tick, and only the damage that was done", async ({
  page,
  daemon,
  open,
}) => {
  const schedule = [{ tick: 200, params: { action_gain: -1 } }];
  const session = await daemon.create({ params: { sensor_order: "mirrored" }, schedule }, 300);
  await open(`session=${session}&tick=100`);
  await expect(damageLabel(page)).toHaveText("Rays mirrored");
  await expect(button(page, "Shuffle the rays")).toHaveAttribute("aria-pressed", "false");
  await typeTick(page, 250);
  await expect(damageLabel(page)).toContainText("Steering inverted");
});

test("the lamp is dragged away from the speaker", async ({ page, daemon, open }) => {
  const session = await daemon.create({ world: "arena", params: { start_row: 5 } });
  await open(`session=${session}`);
  await eventually(() => placeOf(page, 0, "blue")).not.toBeNull();
  const [x = 0, y = 0] = (await placeOf(page, 0, "blue")) ?? [];
  await drag(page, [x, y], [x + 90, y + 45]);
  await expect(damageLabel(page)).toHaveText("Lamp and speaker apart");
  const { lamp_x, lamp_y, speaker_x } = (await daemon.get(session)).params;
  expect([Number(lamp_y) / Number(lamp_x), speaker_x]).toEqual([expect.closeTo(-0.5, 1), 0]);
  await drag(page, [x, y], [x - 90, y]);
  await eventually(async () => (await daemon.get(session)).params.speaker_x).toBeLessThan(0);
});

test("a sweep takes a schedule, sweeps its value, and draws curves", async ({
  page,
  daemon,
  open,
}) => {
  await open("experiments");
  await button(page, "New sweep").click();
  await page.getByLabel("Add a change").selectOption("action_gain");
  await page.getByLabel("At tick").fill("5000");
  await page.getByLabel("Set action_gain to").fill("-1, 1");
  await expect(page.getByText("2 values: -1 · 1")).toBeVisible();
  await page.getByLabel("reward", { exact: true }).check();
  await page.getByLabel("Trials of each").fill("2");
  await answer(page, "Start");
  await expect(page.getByText("Means over time")).toBeVisible();
  await expect(page.locator(".setup")).toContainText("At tick 5,000: action_gain, which is swept.");
  const curves = page.locator("figure svg", { has: page.getByText("a scheduled change") });
  const overhang = await curves.evaluate((svg) => {
    const ends = [...svg.querySelectorAll("text")].map(
      (each) => each.getBoundingClientRect().right,
    );
    return Math.max(...ends) - svg.getBoundingClientRect().right;
  });
  expect(overhang).toBeLessThanOrEqual(0);
  const experiment = inAddress(page, "experiment");
  expect((await daemon.call("experiment.results", { experiment })).summary?.spec).toMatchObject({
    schedule: [{ tick: 5000, params: { action_gain: -1 } }],
    axes: { "schedule.0.action_gain": [-1, 1] },
    curves: { fields: ["reward"], every: 200 },
  });
});
