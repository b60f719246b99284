import type { Page } from "@playwright/test";
import { button, downloaded, drag, expect, openedSession, spot, test } from "./fixtures";

const drawn = async (page: Page) => JSON.parse(String(await downloaded(page, "Download as JSON")));

test("draw a map, undo, reload, save and run it", async ({ page, daemon, open }) => {
  await open("editor");
  await expect(page.getByText("51 walls")).toBeVisible();
  await page.getByLabel("Open a map").selectOption("An empty room");
  await expect(page.getByText("4 walls")).toBeVisible();
  const at = (across: number, down: number) => spot(page, across, down);
  const click = async (across: number, down: number) =>
    page.mouse.click(...(await at(across, down)));

  await button(page, "Wall").click();
  for (const [across, down] of [
    [0.45, 0.45],
    [0.55, 0.45],
    [0.5, 0.55],
    [0.452, 0.452],
    [0.45, 0.45],
  ] as const)
    await click(across, down);
  await page.keyboard.press("c");
  await drag(page, await at(0.3, 0.2), await at(0.7, 0.2));
  await page.keyboard.press("s");
  await drag(page, await at(0.25, 0.75), await at(0.25, 0.5));
  await page.keyboard.press("t");
  await drag(page, await at(0.6, 0.5), await at(0.9, 0.5));
  await page.keyboard.press("a");
  for (const [across, down] of [
    [0.25, 0.28],
    [0.75, 0.28],
    [0.75, 0.75],
    [0.3, 0.75],
  ] as const)
    await click(across, down);
  await page.keyboard.press("g");
  await click(0.8, 0.85);
  await page.keyboard.press("v");
  await drag(page, await at(0.55, 0.45), await at(0.58, 0.42));
  await expect(page.getByText("7 walls · 4 crumbs · 1 gate · 4 waypoints")).toBeVisible();

  const map = await drawn(page);
  const [first, second, third] = map.walls.slice(4);
  expect(third.slice(2)).toEqual(first.slice(0, 2)); // snapped shut
  expect(second.slice(0, 2)).toEqual(first.slice(2)); // the corner moved as one
  expect(first[3]).toBeGreaterThan(first[1]);
  expect(map.start.heading).toBeCloseTo(Math.PI / 2, 2);
  expect(map.goal.radius).toBeGreaterThan(0);

  await page.keyboard.press("e");
  await click(0.3, 0.2);
  await expect(page.getByText("3 crumbs")).toBeVisible();
  await page.keyboard.press("Control+z");
  await expect(page.getByText("4 crumbs")).toBeVisible();
  await button(page, "Redo").click();
  await expect(page.getByText("3 crumbs")).toBeVisible();
  await button(page, "Undo").click();
  await page.getByLabel("Name", { exact: true }).fill("mine");
  await expect(page.getByText("A robot can run here.")).toBeVisible();
  await drawn(page);

  await page.reload();
  await expect(page.getByText("Unsaved")).toBeVisible();
  expect(await drawn(page)).toEqual(map);
  await button(page, "Save").click();
  await expect(page.getByText("Saved mine.")).toBeVisible();
  expect((await daemon.call("map.get", { name: "mine" })).map).toMatchObject(map);
  await button(page, "Try it").click();
  const { scene } = await daemon.call("session.observe", {
    session: await openedSession(page),
    fields: ["scene"],
  });
  expect(scene).toMatchObject({ walls: map.walls });
});

test("a dropped file is imported however it was saved, and a bad one changes nothing", async ({
  page,
  open,
}) => {
  const drop = async (name: string, bytes: Buffer) => {
    const dataTransfer = await page.evaluateHandle(
      ([fileName, content]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(content)], fileName));
        return transfer;
      },
      [name, [...bytes]] as const,
    );
    await page.locator(".editor").dispatchEvent("drop", { dataTransfer });
  };
  const text =
    '\uFEFF{"walls": [[0, 0, 500, 0], [0, 300, 500, 300]],\r\n"start": {"x": 50, "y": 150, "heading": 0}}';
  await open("editor");
  await expect(page.getByText("51 walls")).toBeVisible();
  for (const encoding of ["utf8", "utf16le"] as const) {
    await drop(`${encoding}.json`, Buffer.from(text, encoding));
    if (encoding !== "utf8") await button(page, "Open").click(); // the first is not saved
    await expect(page.getByLabel("Name", { exact: true })).toHaveValue(encoding);
    await expect(page.getByText("2 walls")).toBeVisible();
  }
  await drop(
    "bad.json",
    Buffer.from('{"walls": [[1, 2, 3]], "start": {"x": 0, "y": 0, "heading": 0}}'),
  );
  await expect(page.locator(".notice.failed")).toContainText("walls");
  await expect(page.getByText("2 walls")).toBeVisible();

  await page.keyboard.press("]");
  await page.getByLabel("y", { exact: true }).fill("2");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("alert")).toContainText(/start|wall/);
});

test("a link, Open and Import all ask before they replace unsaved work", async ({ page, open }) => {
  await open("editor");
  await expect(page.getByText("51 walls")).toBeVisible();
  await expect(button(page, "Undo")).toBeDisabled();
  const file = {
    name: "a.json",
    mimeType: "text/plain",
    buffer: await downloaded(page, "Download as JSON"),
  };
  const ways = [
    async () => {
      await page.getByRole("link", { name: "Experiments" }).click();
      await open("editor=two-detours");
    },
    () => page.getByLabel("Open a map").selectOption("two-detours"),
    () => page.getByLabel("Import").setInputFiles(file),
  ];
  for (const replace of ways) {
    await page.locator(".hint").click();
    await page.keyboard.press("[");
    await page.keyboard.press("Delete");
    await expect(page.getByText("50 walls")).toBeVisible();
    for (const [answer, walls] of Object.entries({ Cancel: "50 walls", Open: "51 walls" })) {
      await replace();
      await button(page, answer).click();
      await expect(page.getByRole("dialog")).toBeHidden();
      await expect(page.getByText(walls)).toBeVisible();
    }
  }
});
