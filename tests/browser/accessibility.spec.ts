import axe from "axe-core";
import { button, expect, tab, test } from "./fixtures";

const LOOKS = [
  { name: "light, on a desktop", colorScheme: "light", viewport: { width: 1280, height: 800 } },
  { name: "dark, on a phone", colorScheme: "dark", viewport: { width: 375, height: 740 } },
] as const;

const TARGETS = "a, button, select, summary, label.button, .check, input:not([type=checkbox])";

for (const { name, ...look } of LOOKS) {
  test.describe(name, () => {
    test.use(look);

    test("no view has a serious finding from axe, scrolls sideways, or is hard to tap", async ({
      page,
      daemon,
      open,
    }) => {
      const findings: string[] = [];
      const check = async (view: string, sign: string, within = "html") => {
        await expect(page.locator(sign).first()).toBeVisible();
        const results: axe.AxeResults = await page.evaluate(
          `axe.run("${within}", { resultTypes: ["violations"], preload: false })`,
        );
        for (const { id, impact, nodes } of results.violations) {
          if (impact === "serious" || impact === "critical")
            findings.push(`${view}: ${id} at ${nodes[0]?.html}`);
        }
        if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
          findings.push(`${view} is too wide`);
        if (look.viewport.width > 760) return;
        const small = await page
          .locator(within)
          .locator(TARGETS)
          .evaluateAll((targets) =>
            targets.flatMap((target) => {
              const { width, height } = target.getBoundingClientRect();
              return width > 1 && Math.min(width, height) < 43.5
                ? target.outerHTML.slice(0, 99)
                : [];
            }),
          );
        findings.push(...small.map((target) => `${view}: too small to tap: ${target}`));
      };
      const visit = async (fragment: string, sign: string) => {
        await page.goto(`${daemon.url}#${fragment}`);
        await check(fragment, sign);
      };
      const checkDialog = async (opener: string) => {
        await button(page, opener).click();
        await check(opener, "dialog .dialog-body", "dialog");
        await page.keyboard.press("Escape");
      };

      await page.goto(daemon.url);
      await page.evaluate(axe.source);
      await check("signing in", ".sign-in");
      await open();
      await check("the first visit", ".lede");
      await checkDialog("New session");
      const maze = await daemon.create({}, 900);
      const arena = await daemon.create({ world: "arena", controller: "snn" }, 900);
      const { experiment } = await daemon.call("experiment.start", {
        spec: { world: "arena", controllers: ["fnn", "random"], trials: 4 },
      });
      await visit(`session=${arena}`, ".raster");
      await visit(`session=${maze}`, ".features");
      for (const [panel, sign] of Object.entries({
        Parameters: ".param",
        Values: ".readouts",
        "Take away": "pre",
      })) {
        await tab(page, panel);
        await check(panel, sign, ".side");
      }
      await checkDialog("Share");
      await visit("people", "tbody tr");
      await expect(button(page, "Manage owner")).toBeInViewport({ ratio: 1 });
      await visit("sessions", ".card");
      await visit(`compare=${maze},${arena}`, ".pane");
      await visit("editor", ".verdict");
      await visit("rules", ".cells");
      await tab(page, "Parameters");
      await check("a rule's parameters", ".slider", ".side");
      await visit("experiments", ".specs article");
      await checkDialog("New sweep");
      await visit(`experiment=${experiment}`, ".trials tbody tr");
      expect(findings).toEqual([]);
    });
  });
}

test("the theme is remembered, and ? lists the view's keys", async ({ page, daemon, open }) => {
  await open(`session=${await daemon.create()}`);
  await button(page, "Dark theme").click();
  await page.reload();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await expect(button(page, "Play")).toBeVisible();
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Fork from this tick");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Space");
  await expect(button(page, "Pause")).toBeVisible();
});
