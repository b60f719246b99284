// Finding things again, and keys and notices that stay out of the way.
import type { Locator } from "@playwright/test";
import { button, eventually, expect, openedSession, tab, test } from "./fixtures";

test("search goes by what the cards show, and Back keeps the search and the place", async ({
  page,
  daemon,
  open,
}) => {
  await daemon.create({ world: "arena" });
  await Promise.all(
    Array.from({ length: 60 }, (_, index) =>
      daemon.create({ name: `Robot ${index}`, seed: 1800 + index }),
    ),
  );
  await open();
  const [search, found] = [page.getByLabel("Search sessions"), page.locator(".filters .note")];
  for (const query of ["Robot 18", "fnn in the arena"]) {
    await search.fill(query);
    await expect(found).toHaveText("1 of 61");
  }
  await search.fill("robot");
  await expect(found).toHaveText("60 of 61");
  await page.evaluate(() => scrollTo(0, 1500));
  await expect(page.locator(".card").nth(8)).toBeInViewport();
  await page.mouse.click(200, 330);
  await openedSession(page);
  await page.goBack();
  await expect(search).toHaveValue("robot");
  await eventually(() => page.evaluate(() => scrollY)).toBe(1500);
});

test("after a click the keys still work the robot, and nothing covers what was pressed", async ({
  page,
  daemon,
  open,
}) => {
  const map = { walls: [[-9000, 9000, 9000, 9000]], start: { x: 0, y: 0, heading: 0 } };
  const session = await daemon.create({ controller: "client", map });
  await open(`session=${session}`);
  await button(page, "Step forward").click();
  await page.keyboard.press("Space");
  await eventually(() => daemon.get(session)).toMatchObject({ running: true });
  await tab(page, "Values");
  await page.keyboard.down("ArrowLeft");
  await eventually(async () => Number((await daemon.observe(session)).applied_action)).toBe(1);
  await page.keyboard.up("ArrowLeft");
  await expect(page.getByRole("tab", { selected: true })).toHaveText("Values");

  // Someone who came by Tab works the control itself.
  await page.keyboard.press("Tab");
  await page.getByRole("tab", { name: "Values" }).focus();
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("tab", { selected: true }).first()).toHaveText("Take away");

  const expectAbove = async (upper: Locator, lower: Locator) => {
    const [a, b] = [await upper.boundingBox(), await lower.boundingBox()];
    expect(Number(a?.y) + Number(a?.height)).toBeLessThanOrEqual(Number(b?.y) + 1);
  };
  await expectAbove(page.locator(".viewport"), page.locator(".driving"));
  await daemon.stop();
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await button(page, "New episode").click();
  await expectAbove(page.locator(".transport"), page.locator(".notice"));
  await button(page, "Fork from here").click();
  await expect(page.locator(".notices.top")).toBeVisible();
  await expectAbove(page.locator(".notices"), page.locator(".transport"));
});
