import {
  answer,
  button,
  downloaded,
  eventually,
  expect,
  inAddress,
  openedSession,
  shownTick,
  test,
} from "./fixtures";

test("build a sweep, download its table, and open a trial from a figure", async ({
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

  await page.locator(".figures [cursor=pointer] > rect").last().click({ force: true });
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("button", { name: "Open trial 9" })).toBeVisible();
  await dialog.getByRole("button", { name: "Next" }).click();
  await dialog.getByRole("button", { name: "Open trial 11" }).click();
  const { outcome, hash } = rows.at(-1) ?? {};
  expect(await daemon.observe(await openedSession(page))).toMatchObject({ outcome, hash });
});

test("sort for the oddest trial, and fork it just before it goes wrong", async ({
  page,
  daemon,
  open,
}) => {
  const params = { train_ticks: 3000, eval_ticks: 3000 };
  const axes = { features: [3, 12], hebb_rate: [0.05, 0.5] };
  const spec = { world: "maze", controllers: ["raahn"], params, axes, trials: 8, seed: 1 };
  const { experiment } = await daemon.call("experiment.start", { spec });
  await open(`experiment=${experiment}`);
  await expect(page.getByText("1 to 10 of 32")).toBeVisible();
  const { rows } = await daemon.call("experiment.results", { experiment });
  const firstSeed = page.locator(".trials tbody td:last-child").first();
  const times = (row: (typeof rows)[0]) =>
    rows.filter((each) => each.outcome === row.outcome).length;
  await button(page, "outcome").click();
  await expect(firstSeed).toHaveText(
    String([...rows].sort((a, b) => times(a) - times(b))[0]?.seed),
  );

  await page.getByLabel("Only this hebb_rate").selectOption("0.5");
  await button(page, "survived ticks").click();
  const [worst] = rows
    .filter((row) => row.hebb_rate === 0.5)
    .sort((a, b) => Number(a.survived_ticks) - Number(b.survived_ticks));
  await expect(page.getByText("1 to 10 of 16")).toBeVisible();
  await expect(firstSeed).toHaveText(String(worst?.seed));
  await page
    .getByRole("button", { name: /^Open trial/ })
    .first()
    .click();
  const session = await openedSession(page);
  const { events = [] } = await daemon.call("session.trace", {
    session,
    fields: ["pose"],
    every: 1000,
    events: true,
  });
  const mishap = events.find(({ event }) => event === "crash");
  await button(page, "Just before the crash").click();
  const before = (mishap?.tick ?? 0) - 120;
  await eventually(() => shownTick(page)).toBe(before);
  await button(page, "Fork from here").click();
  expect((await daemon.get(await openedSession(page, session))).tick).toBe(before);

  await page.evaluate(() => history.go(-2));
  await expect(page.getByLabel("Only this hebb_rate")).toHaveValue("0.5");
  await expect(firstSeed).toHaveText(String(worst?.seed));
  await expect(page.locator(".trials tbody tr").first()).toBeInViewport();
});

test("each of many series has a colour of its own", async ({ page, daemon, open }) => {
  const variants = Array.from({ length: 12 }, (_, at) => ({
    name: `v${at}`,
    controller: "random",
  }));
  const spec = { world: "arena", variants, axes: { sound_noise: [0, 0.1] }, trials: 1 };
  await open(`experiment=${(await daemon.call("experiment.start", { spec })).experiment}`);
  const keys = page.locator("figure", { hasText: "The effect of" }).getByText("■");
  await expect(keys).toHaveCount(12);
  const colours = await keys.evaluateAll((all) => all.map((key) => getComputedStyle(key).fill));
  expect(new Set(colours).size).toBe(12);
});

test("figures fill in while an experiment runs, which can be stopped and resumed", async ({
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
  await answer(page, "Stop");
  await expect(page.getByText("cancelled")).toBeVisible();
  await expect(page.locator(".figures svg").first()).toBeVisible();
  const { done } = await daemon.call("experiment.status", { experiment });
  await button(page, "Resume").click();
  await expect(page.getByRole("progressbar")).toBeVisible();
  await eventually(
    async () => (await daemon.call("experiment.status", { experiment })).done,
  ).toBeGreaterThan(done);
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
  await expect(page.getByRole("button", { name: "Open trial 9" })).toBeVisible();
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
