import { button, downloaded, eventually, expect, inAddress, openedSession, test } from "./fixtures";

test("build a sweep, download its table, and watch a trial from a figure", async ({
  page,
  daemon,
  open,
}) => {
  await open("experiments");
  await button(page, "New sweep").click();
  await page.getByLabel("World").selectOption("arena");
  await page.getByLabel("Add a parameter to sweep").selectOption("sound_noise");
  await page.getByLabel("Add a parameter to sweep").selectOption("light_period");
  await page.getByRole("textbox", { name: "sound_noise" }).fill("0, loud");
  await page.getByRole("textbox", { name: "light_period" }).fill("1 to 3");
  await page.getByLabel("Trials of each").fill("12");
  await button(page, "Start").click();
  await expect(page.getByRole("alert")).toContainText("“loud”");
  await page.getByRole("textbox", { name: "sound_noise" }).fill("0, 0.5");
  await button(page, "Start").click();
  await expect(page.getByText("72 of 72 trials")).toBeVisible();
  await expect(page.getByText("finished")).toBeVisible();

  const { columns, rows } = await daemon.call("experiment.results", {
    experiment: inAddress(page, "experiment"),
  });
  const lines = (await downloaded(page, "Table")).toString().trim().split("\n");
  expect(lines).toEqual([
    columns.join(),
    ...rows.map((row) => columns.map((name) => row[name] ?? "").join()),
  ]);

  await page
    .locator(".figures figure svg rect[style*=pointer], .figures figure svg [cursor=pointer] > *")
    .last()
    .click({ force: true });
  const dialog = page.getByRole("dialog");
  const condition = Number(await dialog.getByLabel("Condition").inputValue());
  await expect(dialog.getByRole("button", { name: "Watch trial 9" })).toBeVisible();
  await dialog.getByRole("button", { name: "Next" }).click();
  await dialog.getByRole("button", { name: "Watch trial 11" }).click();
  const session = await openedSession(page);
  await daemon.call("session.run", { session }).catch(() => "it has ended already");
  const row = rows.find((each) => each.condition === condition && each.trial === 11);
  await eventually(() => daemon.observe(session)).toMatchObject({
    outcome: row?.outcome,
    hash: row?.hash,
  });
});

test("figures fill in while an experiment runs, until it is stopped", async ({
  page,
  daemon,
  open,
}) => {
  const { experiment } = await daemon.call("experiment.start", {
    spec: { world: "maze", controllers: ["hebb"], trials: 10_000_000 },
  });
  await open(`experiment=${experiment}`);
  await expect(page.locator(".figures svg").first()).toBeVisible();
  await expect(page.getByRole("progressbar")).toBeVisible();
  await button(page, "Stop").click();
  await expect(page.getByText("cancelled")).toBeVisible();
  await expect(page.locator(".figures svg").first()).toBeVisible();
});

test("each outcome has a colour of its own, in the figures and the table alike", async ({
  page,
  daemon,
  open,
}) => {
  const { experiment } = await daemon.call("experiment.start", {
    spec: { world: "maze", variants: [{ name: "RAAHN" }], trials: 10, seed: 1 },
  });
  await open(`experiment=${experiment}`);
  await expect(page.getByText("1 to 10 of 10")).toBeVisible();
  const colours = new Set<string>();
  for (const outcome of ["optimal", "detour", "failed"]) {
    const key = page.locator(`.figures text:has(+ text:text-is("${outcome}"))`).first();
    const colour = await key.evaluate((mark) => getComputedStyle(mark).fill);
    const badge = page.locator(".trials .badge", { hasText: outcome }).first();
    await expect(badge.locator(".swatch")).toHaveCSS("background-color", colour);
    colours.add(colour);
  }
  expect(colours.size).toBe(3);
});
