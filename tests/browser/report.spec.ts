// report.html, opened from disk.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, type Page, test } from "@playwright/test";
import { HEBBD } from "./daemon";

/** Runs the spec, opens its report, and returns its summary. */
async function openReport(page: Page, spec: object) {
  const out = test.info().outputPath("out");
  mkdirSync(out, { recursive: true });
  writeFileSync(join(out, "spec.json"), JSON.stringify(spec));
  execFileSync(HEBBD, ["run", join(out, "spec.json"), "--out", out, "--overwrite"], {
    stdio: "pipe",
  });
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on(
    "request",
    (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()),
  );
  await page.goto(pathToFileURL(join(out, "report.html")).href);
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  expect(faults).toEqual([]);
  return JSON.parse(readFileSync(join(out, "summary.json"), "utf8"));
}

test("every kind of figure is drawn offline, and a heat map shows the summary's rates", async ({
  page,
}) => {
  const figures = [
    { kind: "heatmap", x: "start_column", y: "start_row" },
    { kind: "outcomes", y: "start_row" },
    { kind: "intervals", of: ["success", "time_to_goal"], by: "start_row" },
    { kind: "spread", x: "start_column" },
    { kind: "lines", x: "start_column", by: "start_row" },
    { kind: "matrix", of: "dominance.light" },
    { kind: "paths" },
    { kind: "fields" },
  ];
  const { conditions } = await openReport(page, {
    world: "arena",
    params: { time_limit: 30 },
    axes: { start_row: [1, 2], start_column: [0, 2, 3] },
    averages: ["dominance"],
    trials: 20,
    seed: 1,
    figures,
  });
  await expect(page.locator("figcaption span")).toHaveText(figures.map(({ kind }) => kind));
  expect(await page.locator("main").innerHTML()).not.toMatch(/NaN|undefined/);
  const titles = await page.locator("figure").first().locator("rect title").allTextContents();
  expect(titles.map((title) => Number(title.match(/\n([\d.]+)%/)?.[1]))).toEqual(
    conditions.map(
      ({ outcomes }: { outcomes: { success: { count: number } } }) => 5 * outcomes.success.count,
    ),
  );
});

test("a sweep of a rule beside a rival shows the rule's laps at each setting", async ({ page }) => {
  const { conditions } = await openReport(page, {
    world: "maze",
    params: { train_ticks: 0, eval_ticks: 4000 },
    variants: [{ controller: "hebb" }, { controller: "library.three_factor" }],
    axes: { rate: [0, 0.01], noise: [0.2, 0.5] },
    trials: 4,
    seed: 1,
  });
  const laps: number[] = conditions
    .slice(1)
    .map((each: { measures: { laps: { mean: number } } }) => each.measures.laps.mean);
  expect(Math.max(...laps)).toBeGreaterThan(0);
  const map = page.locator("figure", { hasText: "noise and rate together" });
  const titles = await map.locator("rect title").allTextContents();
  expect(titles).toHaveLength(8);
  expect(titles.slice(4).map((title) => Number(title.match(/\n([\d.]+)/)?.[1]))).toEqual(laps);
  await expect(page.getByText("The effect of rate, averaged over noise")).toBeVisible();
  await expect(page.getByText("How the trials ended, averaged over rate and noise")).toBeVisible();
});

test("names stay text, in the report and in a figure that is saved @chromium", async ({ page }) => {
  const name = "</script><img src=x onerror=alert(1)> ロボット";
  await openReport(page, { name, world: "arena", variants: [{ name }], trials: 5, seed: 1 });
  await expect(page.getByRole("heading", { level: 1 })).toContainText(name);
  await expect(page.locator("img")).toHaveCount(0);

  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save SVG" }).first().click();
  const saved = test.info().outputPath("figure.svg");
  await (await download).saveAs(saved);
  expect(readFileSync(saved, "utf8")).not.toMatch(/var\(|currentColor/);
  await page.goto(pathToFileURL(saved).href);
  await expect(page.locator("parsererror")).toHaveCount(0);
  await expect(page.locator("text", { hasText: name })).toBeVisible();
});

test("a mean over several conditions has Student's interval", async ({ page }) => {
  for (const [count, quantile] of [
    [3, 4.303],
    [7, 2.447],
  ] as const) {
    const { conditions } = await openReport(page, {
      world: "maze",
      params: { train_ticks: 0 },
      axes: { crumb_seed: { from: 1, to: count } },
      trials: 1,
      seed: 1,
      figures: [{ kind: "intervals", of: "survived_ticks" }],
    });
    const ticks: number[] = conditions.map(
      (each: { measures: { survived_ticks: { mean: number } } }) =>
        each.measures.survived_ticks.mean,
    );
    const mean = ticks.reduce((sum, value) => sum + value) / count;
    const squares = ticks.reduce((sum, value) => sum + (value - mean) ** 2, 0);
    const title = await page.locator("figure").first().locator("circle title").textContent();
    const high = Number(title?.match(/ to ([\d.]+)\)/)?.[1]);
    expect((high - mean) / Math.sqrt(squares / (count - 1) / count) / quantile).toBeCloseTo(1, 1);
  }
});

test("a reproduction names what was changed, and what each claim rests on", async ({ page }) => {
  const out = test.info().outputPath("out");
  const words = ["reproduce", "arena-fields", "--set", "robot_speed=0.125", "--out", out];
  execFileSync(HEBBD, [...words, "--trials", "30", "--vary", "50"], { stdio: "pipe" });
  await page.goto(pathToFileURL(join(out, "report.html")).href);
  await expect(page.getByText("Run with robot_speed=0.125")).toBeVisible();
  await expect(page.getByText("The trials were cut to 30")).toBeVisible();
  const { claims } = JSON.parse(readFileSync(join(out, "claims.json"), "utf8"));
  const { name, value } = claims.flatMap(
    (claim: { constants?: object[] }) => claim.constants ?? [],
  )[0];
  await page.getByText("Its constants").first().click();
  await expect(page.locator("details[open]")).toContainText(`${name} = ${value}`);
  const [turn] = claims.flatMap((claim: { turned_by?: object[] }) => claim.turned_by ?? []);
  await page.getByText("Rests on").first().click();
  await expect(page.getByText(`${turn.change}: ${turn.ours}, ${turn.verdict}`)).toBeVisible();

  await page.setViewportSize({ width: 375, height: 740 });
  const verdict = await page.locator("td .verdict").first().boundingBox();
  expect(Number(verdict?.x) + Number(verdict?.width)).toBeLessThan(375);
});

test("seven series have seven colours", async ({ page }) => {
  await openReport(page, {
    world: "arena",
    axes: { start_row: { from: 0, to: 6 } },
    trials: 1,
    figures: [{ kind: "intervals", by: "start_row" }],
  });
  const fills = await page
    .locator("circle")
    .evaluateAll((dots) => dots.map((dot) => getComputedStyle(dot).fill));
  expect(new Set(fills).size).toBe(7);
});

test("a paired run's differences are the summary's, and its curves mark the changes", async ({
  page,
}) => {
  const { conditions } = await openReport(page, {
    world: "arena",
    controllers: ["fnn", "random"],
    params: { time_limit: 30, start_row: 1 },
    schedule: [{ tick: 150, params: { sound_noise: 1 } }],
    curves: { fields: ["distance"], every: 100 },
    paired: true,
    trials: 40,
    seed: 1,
  });
  const differences = page.locator("figure", { hasText: "The difference from fnn" });
  const shown = (await differences.locator("circle title").first().textContent())?.match(
    /-?[\d.]+(?=%)/g,
  );
  const { mean, low, high } = conditions[1].difference.outcomes.success;
  expect(shown?.map(Number)).toEqual([mean, low, high].map((x) => Number((100 * x).toFixed(1))));

  const curves = page.locator("figure", { hasText: "Means over time" });
  await expect(curves.locator("path title")).toHaveText(["fnn", "random"]);
  const mark = await curves.locator("[stroke-dasharray] line").getAttribute("x1");
  const line = await curves.locator("path:has(title)").first().getAttribute("d");
  const xs = [...(line ?? "").matchAll(/[ML]([\d.]+)/g)].map((match) => Number(match[1]));
  expect(xs).toHaveLength(6);
  expect(Number(mark)).toBeCloseTo(((xs[0] ?? 0) + (xs[1] ?? 0)) / 2, 1);

  await page.getByText("Differences from fnn in every condition").click();
  await expect(page.locator("details[open]")).toContainText(`${(100 * mean).toFixed(1)} points`);
  expect(await page.locator("main").innerHTML()).not.toMatch(/NaN|undefined/);
});
