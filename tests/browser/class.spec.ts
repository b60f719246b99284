// A teacher gives a class one link, and each member forks the robot onto a map that they drew.
import type { Page } from "@playwright/test";
import { button, downloaded, eventually, expect, openedSession, spot, test } from "./fixtures";
import { reverseProxy } from "./relays";

const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };

/** An empty room with a triangle in it, whose last corner is a little off its first. */
async function drawIsland(page: Page, press: (x: number, y: number) => Promise<void>) {
  await expect(page.getByText("51 walls")).toBeVisible();
  await page.getByLabel("Open a map").selectOption("An empty room");
  await expect(page.getByText("4 walls")).toBeVisible();
  await button(page, "Wall").click();
  await press(...(await spot(page, 0.4, 0.4)));
  await press(...(await spot(page, 0.7, 0.4)));
  await press(...(await spot(page, 0.55, 0.6)));
  await press(...(await spot(page, 0.405, 0.405)));
  await expect(page.getByText("7 walls")).toBeVisible();
}

test("a class forks a live robot onto their own maps @chromium", async ({
  page,
  daemon,
  open,
  person,
}) => {
  const { users } = await daemon.call("user.import", { list: "Ada\nBen" });
  const [adasLink = "", bensLink = ""] = users.map(({ token }) => `${daemon.url}#token=${token}`);
  const robot = await daemon.create({ params: { features: 5, robot_speed: 4 } }, 5000);
  await daemon.call("session.run", { session: robot, rate: 20 });
  await open(`session=${robot}`);
  await button(page, "Share").click();
  await button(page, "Make a link").click();
  const link = await page.getByLabel("New link").inputValue();
  await page.goto("about:blank");

  const expectForkedRobot = async (member: Page, owner: string) => {
    const session = await openedSession(member, robot);
    const { name, ...details } = await daemon.get(session);
    expect(details).toMatchObject({ owner, params: { features: 5, robot_speed: 4 } });
    const forkedAt = Number(name?.match(/forked at ([\d,]+) onto/)?.[1]?.replace(",", ""));
    const fields = ["network", "scene"];
    const first = await daemon.call("session.observe", {
      session,
      tick: details.first_tick,
      fields,
    });
    expect(first.network).toEqual((await daemon.observe(robot, forkedAt)).network);
    const { walls } = first.scene as { walls: number[][] };
    expect(walls).toHaveLength(7);
    expect(walls[6]?.slice(2)).toEqual(walls[4]?.slice(0, 2));
    await eventually(async () => (await daemon.get(session)).tick).toBeGreaterThan(
      details.first_tick,
    );
  };

  // Ada is signed in. She draws and saves a map, and then follows the link.
  const ada = await person();
  await ada.goto(`${adasLink}&editor`);
  await drawIsland(ada, (x, y) => ada.mouse.click(x, y));
  await ada.getByLabel("Name", { exact: true }).fill("island");
  await button(ada, "Save").click();
  await expect(ada.getByText("Saved island.")).toBeVisible();
  await ada.goto(link);
  await button(ada, "Fork onto a map").click();
  await expect(ada.getByRole("dialog").getByRole("combobox")).toHaveValue("island");
  await button(ada, "Fork").click();
  await expectForkedRobot(ada, "Ada");
  await ada.goto(`${daemon.url}#session=${robot}&tick=4000`);
  await ada.reload();
  await button(ada, "Fork from here").click();
  const fork = await openedSession(ada, robot);
  await expect(ada.getByRole("link", { name: "Compare with the original" })).toBeVisible();
  expect((await daemon.observe(fork)).hash).toBe((await daemon.observe(robot, 4000)).hash);
  expect((await daemon.call("session.list", { owner: "Ada" })).sessions).toHaveLength(2);
  await ada.goBack();
  await expect(ada.getByText("shared with you")).toBeVisible();

  // Ben has only the link at first, on a phone.
  const ben = await person(PHONE);
  await ben.goto(link);
  await button(ben, "Sign in to fork").tap();
  await ben.getByLabel("Link or token").fill(bensLink);
  await button(ben, "Sign in").tap();
  await button(ben, "Fork onto a map").tap();
  await ben.getByRole("link", { name: "Draw one" }).tap();
  await drawIsland(ben, (x, y) => ben.touchscreen.tap(x, y));
  await button(ben, "Fork the robot onto this map").tap();
  await expectForkedRobot(ben, "Ben");

  // Revoking the link takes the robot from Ada, and leaves her signed in.
  const [id = ""] = (await daemon.call("share.get", { session: robot })).links;
  await daemon.call("share.unlink", { session: robot, link: id });
  await ada.getByRole("link", { name: "All sessions" }).click();
  await expect(ada.getByText("2 in all")).toBeVisible();
});

test("behind TLS, a class signs in and follows links that begin with public-url", async ({
  page,
  daemon,
  open,
  person,
}) => {
  const address = await reverseProxy(daemon.url, "/lab/sim/");
  await daemon.stop();
  await daemon.start("--public-url", address.slice(0, -1));
  const robot = await daemon.create({}, 300);

  // The teacher is at the daemon's own address, which the class cannot reach.
  await open("people");
  const buffer = Buffer.from("name,email\nAda,ada@example.org\n");
  await page
    .getByLabel("Import a class list")
    .setInputFiles({ name: "class.csv", mimeType: "text/csv", buffer });
  await button(page, "Add 1 member").click();
  const [, row = ""] = String(await downloaded(page, "Download as CSV")).split("\r\n");
  const signInLink = row.split(",")[2] ?? "";
  await page.goto(`${daemon.url}#session=${robot}`);
  await button(page, "Share").click();
  await button(page, "Make a link").click();
  const link = await page.getByLabel("New link").inputValue();
  expect([signInLink, link].map((each) => each.split("#")[0])).toEqual([address, address]);

  const ada = await person();
  await ada.goto(signInLink);
  await expect(ada.locator(".who")).toHaveText("Ada");
  await ada.goto(link);
  await button(ada, "Fork from here").click();
  const fork = await openedSession(ada, robot);
  await button(ada, "Share").click();
  await ada.getByRole("checkbox", { name: "Everyone" }).click();
  await eventually(() => daemon.call("share.get", { session: fork })).toMatchObject({
    owner: "Ada",
    all: true,
  });
});
