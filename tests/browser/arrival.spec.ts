import { button, eventually, expect, inked, openedSession, shownTick, test } from "./fixtures";
import { reverseProxy } from "./relays";

test("#start opens on a learning robot, hides the token, and loads under 250 KB", async ({
  page,
  daemon,
  open,
}) => {
  await open("start=maze");
  const session = await openedSession(page);
  expect(page.url()).not.toContain(daemon.token);
  const { watching_rate } = (await daemon.call("server.info", {})).worlds[0]?.controllers[0] ?? {};
  expect(await daemon.get(session)).toMatchObject({
    controller: "raahn",
    running: true,
    rate: watching_rate,
  });
  await eventually(() => shownTick(page)).toBeGreaterThan(20);
  for (const figure of [
    /^The maze/,
    "Rangefinders",
    "Rebuilt",
    "Feature 7's weights",
    "Where feature 1 fires",
    "The weight of each input",
  ]) {
    await eventually(() => inked(page, figure)).toBeGreaterThan(100);
  }
  const bytes = await page.evaluate(async () => {
    await document.fonts.ready;
    return performance
      .getEntries()
      .reduce((sum, entry) => sum + ((entry as PerformanceResourceTiming).transferSize ?? 0), 0);
  });
  expect(bytes).toBeGreaterThan(50_000);
  expect(bytes).toBeLessThan(250_000);
});

test("a visitor signs in, starts the arena with one click, and signs out", async ({
  page,
  daemon,
}) => {
  await page.goto(daemon.url);
  await page.getByLabel("Link or token").fill("wrong");
  await button(page, "Sign in").click();
  await expect(page.getByRole("alert")).toContainText("token");
  await page.getByLabel("Link or token").fill(daemon.token);
  await button(page, "Sign in").click();
  await page.getByRole("link", { name: "Start the arena" }).click();
  expect(await daemon.get(await openedSession(page))).toMatchObject({
    world: "arena",
    controller: "fnn",
    rate: 25,
    params: { start_row: 3 },
  });
  for (const figure of [
    /^The arena/,
    /active inputs/,
    "The learned weights",
    "The taught weights",
  ]) {
    await eventually(() => inked(page, figure)).toBeGreaterThan(100);
  }
  await button(page, "Sign out").click();
  await page.reload();
  await expect(page.getByLabel("Link or token")).toBeVisible();
});

test("the page, its lazy parts and its socket work behind TLS at a path prefix", async ({
  page,
  daemon,
}) => {
  await page.goto(
    `${await reverseProxy(daemon.url, "/lab/sim/")}#token=${daemon.token}&start=maze`,
  );
  await eventually(() => shownTick(page)).toBeGreaterThan(0);
  await page.getByRole("link", { name: "Map editor" }).click();
  await expect(page.getByText("A robot can run here.")).toBeVisible();
});

test("every controller that the daemon offers can be shown", async ({ page, daemon, open }) => {
  await open();
  for (const { name: world, controllers } of (await daemon.call("server.info", {})).worlds) {
    for (const { name: controller, takes_actions } of controllers) {
      const session = await daemon.create({ world, controller }, takes_actions ? 0 : 300);
      await page.goto(`${daemon.url}#session=${session}`);
      await expect(
        page.getByRole("heading", { name: `${controller} in the ${world}` }),
      ).toBeVisible();
      await eventually(() =>
        inked(page, controller.startsWith("snn") ? /spikes/ : /with the robot/),
      ).toBeGreaterThan(100);
    }
  }
});
