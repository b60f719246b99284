import { button, eventually, expect, openedSession, test } from "./fixtures";

test("create, rename and delete a session", async ({ page, daemon, open }) => {
  await open();
  await expect(page.getByText("No sessions yet")).toBeVisible();
  await button(page, "New session").click();
  await page.getByLabel("World").selectOption("arena");
  await page.getByLabel("Controller").selectOption("snn");
  await page.getByLabel("Seed", { exact: true }).fill("42");
  await page.getByText("Parameters", { exact: true }).click();
  await page.getByLabel("senses").selectOption("sound");
  await button(page, "Create").click();
  const session = await openedSession(page);
  expect(await daemon.get(session)).toMatchObject({
    controller: "snn",
    seed: 42,
    params: { senses: "sound" },
  });

  await button(page, "Rename").click();
  await page.getByRole("textbox", { name: "Name" }).fill("quiet");
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle("quiet · hebbd");
  await button(page, "Delete").click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("No sessions yet")).toBeVisible();
  await page.goBack();
  await expect(page.getByText("This cannot be shown")).toBeVisible();
});

test("thousands of sessions are searched, filtered and scrolled, a screenful at a time", async ({
  page,
  daemon,
  open,
}) => {
  const oldest = await daemon.create({ name: "the oldest" });
  await daemon.call("session.run", { session: oldest, rate: 50 });
  for (const _ of [1, 2])
    await daemon.call("group.create", {
      world: "maze",
      controller: "client",
      count: 1000,
      temporary: true,
    });
  await open();
  const cards = page.locator(".card");
  await expect(page.getByText("2,001 in all")).toBeVisible();
  await expect(cards.first()).toBeVisible();
  expect(await cards.count()).toBeLessThan(40);
  await page.keyboard.press("End");
  await expect(cards.last()).toContainText("the oldest");
  const before = await cards.last().innerText();
  await eventually(() => cards.last().innerText()).not.toBe(before);

  await page.getByLabel("State").selectOption("running");
  await expect(cards).toHaveCount(1);
  await page.getByLabel("State").selectOption("Any state");
  await page.getByLabel("Search sessions").fill("nothing like it");
  await expect(page.getByText("No session matches")).toBeVisible();
  await page.getByLabel("Search sessions").fill("OLDEST raahn");
  await cards.click();
  expect(await openedSession(page)).toBe(oldest);
});

test("names stay text", async ({ page, daemon, open }) => {
  const names = ['<img src=x onerror="document.title=1">', "=1+1", "ロボット 🤖", "two\nlines"];
  const ids = await Promise.all(names.map((name) => daemon.create({ name })));
  const texts = (selector: string) =>
    eventually(async () => (await page.locator(selector).allTextContents()).sort());
  await open();
  await texts(".card strong").toEqual([...names].sort());
  await page.goto(`${daemon.url}#compare=${ids.join()}`);
  await texts(".pane header a").toEqual([...names].sort());
  await page.goto(`${daemon.url}#session=${ids[0]}`);
  await texts("h1").toEqual(names.slice(0, 1));
  await expect(page.locator("main img")).toHaveCount(0);
});
