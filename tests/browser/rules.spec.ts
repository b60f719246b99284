import type { Page } from "@playwright/test";
import { DEMOS } from "../../web/src/overview/demos";
import type { Daemon } from "./daemon";
import {
  answer,
  button,
  downloaded,
  eventually,
  expect,
  inked,
  openedSession,
  shownTick,
  tab,
  test,
  typeTick,
} from "./fixtures";

/** Its state at any tick is known without running it. */
const COUNTER = `import numpy as np
import hebbd


class Counter(hebbd.Rule):
    """Counts <img src=x onerror=alert(1)> its moves."""

    gain = 1.5
    world_params = {"on_contact": "stop"}

    def __init__(self, trial):
        self.total = 0.0
        self.grid = np.outer(np.arange(trial.observation_size), np.array([1.0, -1.0]))

    def act(self, observation):
        return 0.0

    def learn(self, step):
        self.total += self.gain
`;

const editor = (page: Page) => page.getByRole("textbox", { name: /^The rule's text/ });
const verdict = (page: Page) => page.locator(".rule-verdict");

/** Pastes it over the whole text. Typed key by key, it would be indented twice. */
async function write(page: Page, text: string): Promise<void> {
  await editor(page).press("ControlOrMeta+a");
  await editor(page).evaluate((target, pasted) => {
    const value = { getData: () => pasted };
    const paste = new Event("paste", { bubbles: true, cancelable: true, composed: true });
    target.dispatchEvent(Object.defineProperty(paste, "clipboardData", { value }));
  }, text);
}

/** The session that the view made last. */
async function newest(daemon: Daemon): Promise<string> {
  return (await daemon.call("session.list", {})).sessions[0]?.session ?? "";
}

const observed = async (daemon: Daemon, session: string, field: string, tick?: number) =>
  (await daemon.call("session.observe", { session, tick, fields: [field] }))[field];

test("a mistake is underlined, names are completed, and a draft is never lost", async ({
  page,
  open,
}) => {
  await open("rules");
  await expect(verdict(page)).toContainText("The robot runs this text");
  await eventually(() => shownTick(page)).toBeGreaterThan(0);
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.type('x = """a"""');
  await expect(editor(page)).toHaveText('x = """a"""');
  await write(page, COUNTER.replace("return 0.0", "return np.tanj(0.0)"));
  await expect(verdict(page)).toContainText(/Line 16: .*tanh/);
  await expect(page.locator(".cm-lintRange-error").first()).toHaveText(/np|tanj/);
  await page.keyboard.type("        self.total += step.rew");
  await expect(page.locator(".cm-completionInfo")).toHaveText("The reward that the move earned.");
  await page.getByRole("option", { name: "reward" }).click();

  await page.getByLabel("Open a rule").selectOption("library.three_factor");
  await expect(editor(page)).not.toContainText("tanj");
  await expect(page.getByLabel("Open a rule")).toContainText("Unsaved");
  await page.getByLabel("Open a rule").selectOption({ index: 1 });
  await expect(editor(page)).toContainText("tanj");
  await expect(page.getByLabel("Open a rule")).not.toContainText("Unsaved");
  await page.reload();
  await expect(editor(page)).toContainText("self.total += step.reward");
});

test("Apply keeps what was learned, a control acts at once, and any number goes on the timeline", async ({
  page,
  daemon,
  open,
}) => {
  await daemon.call("rule.put", { name: "counter", source: COUNTER });
  await open("rules=counter");
  await eventually(() => shownTick(page)).toBeGreaterThan(20);
  const first = await newest(daemon);
  await typeTick(page, 20);
  await expect(page.getByRole("button", { name: /^total/ })).toContainText("30");
  await eventually(() => inked(page, "The numbers of grid")).toBeGreaterThan(1000);
  await page.getByRole("button", { name: /^grid\./ }).focus();
  for (const key of ["ArrowRight", "ArrowRight", "ArrowDown", "Enter"])
    await page.keyboard.press(key);
  await expect(page.getByText("[2, 1] = −2 · rays: 54° left")).toBeVisible();
  await expect(page.locator(".trace", { hasText: "grid[2, 1]" })).toContainText("−2");

  await write(page, COUNTER.replace("+= self.gain", "-= self.gain"));
  await page.keyboard.press("ControlOrMeta+Shift+Enter");
  await expect(button(page, "Compare")).toBeVisible();
  const fork = await newest(daemon);
  await eventually(() => shownTick(page)).toBeGreaterThan(30);
  expect((await daemon.get(fork)).forked_from).toEqual({ session: first, tick: 20 });
  expect(await observed(daemon, fork, "state.total", 24)).toBe(30 - 4 * 1.5);
  await expect(page.locator(".track-names")).toContainText("grid[2, 1]");

  await tab(page, "Parameters");
  await page.getByLabel("Slide gain").fill("4");
  await eventually(async () => (await daemon.get(fork)).params.gain).toBe(4);
  await page.getByLabel("Slide gain").press("Space");
  await eventually(async () => (await daemon.get(fork)).running).toBe(false);
  await button(page, "Compare").click();
  await expect(page.locator(".pane a")).toHaveText([
    "counter",
    "counter, forked at 20 with new text",
  ]);
  expect(await shownTick(page)).toBe(20);
});

test("a rule that diverged shows where and when, and goes to just before", async ({
  page,
  daemon,
  open,
}) => {
  const source = COUNTER.replace("+= self.gain", "= np.sqrt(9.0 - step.tick)");
  const session = await daemon.create({ controller: { source } }, 100);
  await open(`session=${session}`);
  await expect(page.locator(".narration")).toContainText(/line 19, at tick 10 .* to self.total/);
  await tab(page, "Rule");
  await expect(page.locator(".rule-text pre")).toHaveText(source);
  await button(page, "Edit this rule").click();
  await expect(verdict(page)).toContainText("Line 19: It diverged here");
  await button(page, "Just before it diverged").click();
  await eventually(() => shownTick(page)).toBe(10);
  await write(page, COUNTER);
  await button(page, "Apply").click();
  await eventually(() => shownTick(page)).toBeGreaterThan(11);
});

test("a file is imported, tested against a built-in, saved, downloaded and swept", async ({
  page,
  daemon,
  open,
}) => {
  const original = "class Mine: ...  # as it was written in Python";
  await daemon.call("rule.put", { name: "lowered", source: COUNTER, original });
  await open("rules=lowered");
  await expect(editor(page)).toHaveText(original);
  await editor(page).evaluate((target) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["# dropped"], "dropped.py"));
    const drop = new DragEvent("drop", { bubbles: true, cancelable: true, composed: true });
    target.dispatchEvent(Object.defineProperty(drop, "dataTransfer", { value: dataTransfer }));
  });
  await expect(editor(page)).toHaveText("# dropped");
  const source = COUNTER.replace('{"on_contact": "stop"}', "{}");
  const buffer = Buffer.from(`\uFEFF${source.replaceAll("\n", "\r\n")}`);
  await page
    .getByLabel("Import")
    .setInputFiles({ name: "mine.py", mimeType: "text/plain", buffer });
  await expect(page.getByLabel("Name", { exact: true })).toHaveValue("mine");
  await button(page, "Save").click();
  await expect(button(page, "Share")).toBeVisible();
  expect((await daemon.call("rule.get", { name: "mine" })).source).toBe(source);
  expect(String(await downloaded(page, "Download as a .py file"))).toBe(source);

  await tab(page, "Test");
  await page.getByLabel("Against").selectOption("hebb");
  await button(page, "Run 300 trials of each").click();
  await expect(page.locator(".rule-test")).toContainText("over 300 pairs");
  // A robot that never turns crashes long before one that has been taught to.
  await expect(page.getByRole("row", { name: "Survived ticks" }).locator("strong")).toHaveText(
    /^−/,
  );

  await page.getByRole("link", { name: "Experiments" }).click();
  await button(page, "New sweep").click();
  await page.getByLabel("Add a rule").selectOption("mine");
  await page.getByLabel("Add a parameter to sweep").selectOption("gain");
  await page.getByLabel("Trials of each").fill("1");
  await answer(page, "Start");
  await expect(page.getByText("5 of 5 trials")).toBeVisible();
});

test("a reload keeps the last edit, however slow the browser's database is", async ({
  page,
  open,
}) => {
  await open("rules");
  await expect(verdict(page)).toContainText("The robot runs this text");
  await write(page, "# first");
  await expect(verdict(page)).toContainText("class");
  // From here on, no write reaches the database.
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = function () {
      Object.defineProperty(this.transaction, "oncomplete", { set() {} });
      return {} as IDBRequest;
    };
  });
  await write(page, "# second");
  await page.reload();
  await expect(editor(page)).toHaveText("# second");
  await expect(page.getByLabel("Open a rule")).toContainText("library.recovery");
  await expect(page.getByLabel("Open a rule")).not.toContainText("Unsaved");
});

test("what is done to a rule elsewhere loses no text, and moves no robot", async ({
  page,
  daemon,
  open,
  newTab,
}) => {
  const stored = async () => (await daemon.call("rule.get", { name: "counter" })).source;
  const [theirs, mine] = [`${COUNTER}# theirs\n`, `${COUNTER}# mine\n`];
  await daemon.call("rule.put", { name: "counter", source: COUNTER });
  await open("rules=counter");
  await write(page, mine);
  await expect(button(page, "Discard this draft")).toBeVisible();
  await daemon.call("rule.put", { name: "counter", source: theirs, replace: true });
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toContainText("changed elsewhere");
  expect(await stored()).toBe(theirs);
  await answer(page, "Replace");
  await expect(button(page, "Discard this draft")).toBeHidden();
  expect(await stored()).toBe(mine);

  await daemon.call("rule.delete", { name: "counter" });
  await page.getByLabel("Open a rule").selectOption("library.braitenberg");
  await expect(page.getByLabel("Open a rule")).toContainText("Unsaved: counter");

  const second = await newTab("rules");
  await second.getByLabel("Map", { exact: true }).selectOption("generated");
  await second.close();
  await page.reload();
  await expect(page.getByLabel("Map", { exact: true })).toHaveValue("two-detours");
});

test("the first screen's robot recovers where the reward shows it", async ({
  page,
  daemon,
  open,
}) => {
  const { spec } = DEMOS.find(({ name }) => name === "recovery") ?? {};
  for (const seed of [1, 2, 3, 4, 5, 6]) {
    const session = await daemon.create({ ...spec, seed }, 2000);
    const progress: number[] = [];
    for (let tick = 2000; tick < 6000; tick += 100)
      progress.push(Math.abs((await daemon.call("session.step", { session, ticks: 100 })).reward));
    const usual = Math.min(...progress.slice(0, 10));
    expect(Math.min(...progress.slice(10, 20))).toBeLessThan(0.75 * usual);
    expect(Math.min(...progress.slice(30))).toBeGreaterThan(0.75 * usual);
  }
  await open("start=recovery");
  await expect(page.getByLabel("Key to the timeline")).toContainText("going backwards");
  // In a maze with a goal, a reward below zero is no recovery.
  const lost = { controller: "client", map: "hard-maze", params: { action_gain: -1 } };
  await page.goto(`${daemon.url}#session=${await daemon.create(lost)}`);
  await eventually(() => inked(page, "Goal radar")).toBeGreaterThan(0);
  await expect(page.locator(".track-names")).toContainText("Reward");
  await expect(page.getByLabel("Key to the timeline")).not.toContainText("going backwards");
});

test("the first screen leads to a robot that is damaged by its schedule", async ({
  page,
  open,
}) => {
  await open();
  await page.getByRole("link", { name: "Damage a robot" }).click();
  await openedSession(page);
  await expect(page.locator(".track-names")).toContainText("Reward");
  await button(page, "Skip to the end").click();
  await expect(page.locator(".damage-label")).toHaveText("Steering inverted");
  await typeTick(page, 2999);
  await expect(page.locator(".damage-label")).toBeHidden();
});

test("a guest's link shows a rule that is not stored, in a notebook's frame", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.create({ controller: { source: COUNTER } }, 50);
  const { token } = await daemon.call("share.link", { session });
  await open(`session=${session}&embed`, token);
  await eventually(() => inked(page, /with the robot/)).toBeGreaterThan(100);
  expect(await shownTick(page)).toBe(50);
});
