import type { Page } from "@playwright/test";
import {
  answer,
  button,
  downloaded,
  drag,
  eventually,
  expect,
  inked,
  openedSession,
  spot,
  test,
} from "./fixtures";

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

test("a picture is imported alone, or with the YAML of a ROS map", async ({ page, open }) => {
  const pixels = Array.from({ length: 40 * 20 }, (_, i) => (i % 40 === 30 && i < 400 ? 0 : 254));
  const pgm = Buffer.concat([Buffer.from("P5 40 20 255\n"), Buffer.from(pixels)]);
  const yaml = Buffer.from(
    "image: scan.pgm\nresolution: 0.05\norigin: [7, 7, 0]\nnegate: 0\n" +
      "occupied_thresh: 0.65\nfree_thresh: 0.196\n",
  );
  const drop = async (files: Record<string, Buffer>) => {
    const dataTransfer = await page.evaluateHandle(
      (contents) => {
        const transfer = new DataTransfer();
        for (const { name, bytes } of contents)
          transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
      },
      Object.entries(files).map(([name, bytes]) => ({ name, bytes: [...bytes] })),
    );
    await page.locator(".editor").dispatchEvent("drop", { dataTransfer });
  };
  const name = page.getByLabel("Name", { exact: true });
  await open("editor");
  await expect(page.getByText("51 walls")).toBeVisible();
  await drop({ "lab.yaml": yaml });
  await expect(page.getByText('needs its picture, "scan.pgm"')).toBeVisible();
  await drop({ "a.pgm": pgm, "b.pgm": pgm });
  await expect(page.getByText("one map at a time")).toBeVisible();

  await page
    .getByLabel("Import")
    .setInputFiles({ name: "scan.pgm", mimeType: "application/octet-stream", buffer: pgm });
  await expect(name).toHaveValue("scan");
  await expect(page.getByText("8 walls")).toBeVisible();

  await drop({ "scan.pgm": pgm, "lab.yaml": yaml });
  await button(page, "Open").click(); // the first is not saved
  await expect(name).toHaveValue("lab");
  await page.keyboard.press("]");
  await expect(page.getByLabel("y", { exact: true })).toHaveValue(/^7\./);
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

const ROOM = {
  walls: [
    [0, 0, 900, 0],
    [900, 0, 900, 600],
    [900, 600, 0, 600],
    [0, 600, 0, 0],
  ],
  start: { x: 100, y: 100, heading: 0 },
};

const importFile = (page: Page, name: string, text: string) =>
  page
    .getByLabel("Import")
    .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

async function removeLastWall(page: Page, left: number): Promise<void> {
  await page.locator(".hint").click();
  await page.keyboard.press("[");
  await page.keyboard.press("Delete");
  await expect(page.getByText(`${left} walls`)).toBeVisible();
}

test("a faulty map opens with its fault marked, and the verdict is the chosen controller's", async ({
  page,
  open,
}) => {
  await open("editor");
  await expect(page.getByLabel("Controller")).toHaveValue("raahn_trace");
  await expect(page.getByText("Learns the views along")).toBeVisible();
  await importFile(
    page,
    "stuck.json",
    JSON.stringify({ ...ROOM, start: { x: 898, y: 300, heading: 0 } }),
  );
  await expect(page.getByRole("alert")).toContainText("of Wall 2,");
  await eventually(() => inked(page, "The place of the fault")).toBeGreaterThan(500);

  await page.locator(".hint").click();
  await page.keyboard.press("]");
  await page.getByLabel("x", { exact: true }).fill("450");
  await page.keyboard.press("Tab");
  await expect(page.getByText("A robot can run here.")).toBeVisible();
  await page.getByLabel("Controller").selectOption("raahn");
  await expect(page.getByRole("alert")).toContainText("autopilot");
  await expect(page.getByText("A robot can run here.")).toBeHidden();

  const autopilot = [
    [700, 150],
    [700, 450],
    [200, 450],
    [200, 150],
  ];
  await importFile(page, "no crumbs.json", JSON.stringify({ ...ROOM, autopilot }));
  await answer(page, "Open");
  await expect(page.getByText("A robot can run here.")).toBeVisible();
  await expect(page.getByText("some are scattered")).toBeVisible();
});

test("Delete and Save act on the map that they name", async ({ page, daemon, open }) => {
  const { token } = await daemon.call("user.add", { name: "alice" });
  for (const owner of [token, daemon.token])
    await daemon.call("map.put", { name: "ring", map: ROOM }, owner);
  const stored = async () =>
    (await daemon.call("map.list", {})).maps.flatMap(({ name, builtin }) => (builtin ? [] : name));
  await open("editor=alice/ring");
  await button(page, "Delete alice/ring").click();
  await answer(page, "Delete");
  await expect(page.getByText("Unsaved, but")).toBeVisible();
  expect(await stored()).toEqual(["ring"]);

  await removeLastWall(page, 3);
  await page.getByLabel("Name", { exact: true }).fill("copy");
  await button(page, "Undo").click();
  await button(page, "Save").click();
  await eventually(stored).toEqual(["copy", "ring"]);

  const readings = (light: number) =>
    `x,y,heading_deg,light,sound\n${["-1,-2", "1,-2", "-1,0", "1,0"].map((at) => `${at},0,${light},2`).join("\n")}`;
  const floor = async () => JSON.stringify(await daemon.call("map.get", { name: "floor" }));
  await importFile(page, "floor.csv", readings(1));
  await expect(button(page, "Delete floor")).toBeVisible();
  const first = await floor();
  await importFile(page, "floor.csv", readings(3));
  await answer(page, "Replace");
  await eventually(floor).not.toBe(first);
  await button(page, "Delete floor").click();
  await answer(page, "Delete");
  await eventually(stored).toEqual(["copy", "ring"]);
});

test("two tabs each keep their drawing, and a closed tab's can be opened", async ({
  page,
  open,
  newTab,
}) => {
  await open("editor");
  await expect(page.getByText("51 walls")).toBeVisible();
  await page.getByLabel("Name", { exact: true }).fill("first");
  await removeLastWall(page, 50);
  const second = await newTab("editor");
  await expect(second.getByText("50 walls")).toBeVisible();
  await second.getByLabel("Name", { exact: true }).fill("second");
  await removeLastWall(second, 49);
  await second.reload();
  await expect(second.getByText("49 walls")).toBeVisible();
  await second.close();

  await page.reload();
  await expect(page.getByText("50 walls")).toBeVisible();
  const label = await page.locator("option", { hasText: "Unsaved: second" }).textContent();
  await page.getByLabel("Open a map").selectOption({ label: String(label) });
  await answer(page, "Open");
  await expect(page.getByText("49 walls")).toBeVisible();
});
