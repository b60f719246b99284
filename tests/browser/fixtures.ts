import { readFileSync } from "node:fs";
import { type BrowserContextOptions, test as base, expect, type Page } from "@playwright/test";
import { Daemon } from "./daemon";

interface Fixtures {
  daemon: Daemon;
  /** Opens the page, signed in, at a fragment such as "session=ID". */
  open(fragment?: string, token?: string): Promise<void>;
  /** Another tab of the same browser, at a fragment. */
  newTab(fragment: string): Promise<Page>;
  /** A page in a browser of its own, as another person's. */
  person(options?: BrowserContextOptions): Promise<Page>;
}

/** Each browser's own words for a daemon that is away, which some tests bring about. */
const LOST_SOCKET =
  /^(WebSocket connection to|Firefox can’t establish a connection|The connection to wss?:)/;

/** Every test also fails on a script error, a CSP violation or a foreign request. */
function watchForFaults(page: Page, faults: string[]): Page {
  const note = (fault: string) => LOST_SOCKET.test(fault) || faults.push(fault);
  page.on("pageerror", (error) => note(`${error.message}\n${error.stack}`));
  page.on("console", (message) => message.type() === "error" && note(message.text()));
  page.on("request", (request) => {
    if (!/^(blob:)?https?:\/\/127\.0\.0\.1:|^data:/.test(request.url())) faults.push(request.url());
  });
  return page;
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from here
  async daemon({}, use) {
    const daemon = await new Daemon().start();
    await use(daemon);
    await daemon.remove();
  },

  async page({ page, daemon: _ }, use) {
    const faults: string[] = [];
    await use(watchForFaults(page, faults));
    await page.close();
    expect(faults).toEqual([]);
  },

  async person({ browser, daemon: _ }, use) {
    const [faults, pages]: [string[], Page[]] = [[], []];
    await use(async (options) => {
      const page = watchForFaults(await (await browser.newContext(options)).newPage(), faults);
      pages.push(page);
      return page;
    });
    for (const page of pages) await page.context().close();
    expect(faults).toEqual([]);
  },

  async newTab({ context, daemon }, use) {
    const faults: string[] = [];
    await use(async (fragment) => {
      const page = watchForFaults(await context.newPage(), faults);
      await page.goto(`${daemon.url}#${fragment}`);
      return page;
    });
    expect(faults).toEqual([]);
  },

  async open({ page, daemon }, use) {
    await use(async (fragment = "sessions", token = daemon.token) => {
      await page.goto(`${daemon.url}#token=${token}&${fragment}`);
    });
  },
});

export { expect };

/** Playwright's own intervals grow to a second, which adds up. */
export const eventually = <T>(read: () => T | Promise<T>) =>
  expect.poll(read, { intervals: [25, 50, 100] });

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

export const tab = (page: Page, name: string) => page.getByRole("tab", { name }).click();

/** Presses a button of the dialog that is open. */
export const answer = (page: Page, name: string) =>
  page.getByRole("dialog").getByRole("button", { name, exact: true }).click();

export async function typeTick(page: Page, tick: number): Promise<void> {
  await page.getByLabel("Tick", { exact: true }).fill(String(tick));
  await page.keyboard.press("Enter");
  await eventually(() => shownTick(page)).toBe(tick);
}

export const shownTick = async (page: Page) =>
  Number(await page.getByRole("slider", { name: "Time" }).getAttribute("aria-valuenow"));

export const inAddress = (page: Page, key: string) =>
  new URLSearchParams(new URL(page.url()).hash.slice(1)).get(key) ?? "";

/** Waits for the page to show a session other than `before`, and gives its id. */
export async function openedSession(page: Page, before = ""): Promise<string> {
  await eventually(() => [before, ""].includes(inAddress(page, "session"))).toBe(false);
  await expect(page.getByRole("slider", { name: "Time" })).toBeVisible();
  return inAddress(page, "session");
}

/** A field's value as the Values tab has it. */
export const readout = (page: Page, name: string) =>
  page.locator(".readouts div", { has: page.getByText(name, { exact: true }) }).locator(".value");

/** Playwright cannot fetch a download from a stock Firefox, so this reads it as the page makes it. */
async function offered(page: Page, name: string): Promise<Buffer> {
  const made = await page.evaluateHandle(() => {
    const create = URL.createObjectURL;
    const blob = new Promise<Blob>((resolve) => {
      URL.createObjectURL = (content) => {
        URL.createObjectURL = create;
        resolve(content as Blob);
        return create(content);
      };
    });
    return { blob };
  });
  await button(page, name).click();
  const address = await made.evaluate(async ({ blob }) => {
    const reader = new FileReader();
    reader.readAsDataURL(await blob);
    await new Promise((resolve) => reader.addEventListener("load", resolve));
    return String(reader.result);
  });
  return Buffer.from(address.slice(address.indexOf(",") + 1), "base64");
}

export async function downloaded(page: Page, name: string): Promise<Buffer> {
  if (page.context().browser()?.browserType().name() === "firefox") return offered(page, name);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await download.path());
}

/** A point of the first viewport, by shares of its width and height. */
export async function spot(page: Page, across: number, down: number): Promise<[number, number]> {
  const box = await page.locator(".viewport").first().boundingBox();
  if (!box) throw new Error("no viewport is shown");
  return [box.x + across * box.width, box.y + down * box.height];
}

export async function drag(
  page: Page,
  from: [number, number],
  to: [number, number],
): Promise<void> {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
}

/** How many pixels of the canvas with this label have been drawn on. */
export function inked(page: Page, label: string | RegExp): Promise<number> {
  return page
    .getByRole("img", { name: label })
    .first()
    .evaluate((canvas: HTMLCanvasElement) => {
      const { data = [] } =
        canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height) ?? {};
      let count = 0;
      for (let alpha = 3; alpha < data.length; alpha += 4) if (data[alpha]) count++;
      return count;
    });
}
