import {
  answer,
  button,
  downloaded,
  eventually,
  expect,
  openedSession,
  shownTick,
  test,
} from "./fixtures";
import { slowRelay } from "./relays";

test("an admin imports a class, sets a quota, and removes someone", async ({
  page,
  daemon,
  open,
}) => {
  await open("people");
  const importList = (buffer: Buffer) =>
    page
      .getByLabel("Import a class list")
      .setInputFiles({ name: "class.csv", mimeType: "text/csv", buffer });
  const rows = [
    "Name;Login;Email",
    "Ada L;ada;ada@example.org",
    "Sum;=1+1;",
    "José;josé;",
    "Gone;gone;",
  ];
  await importList(Buffer.from(rows.join("\r\n"), "latin1"));
  await expect(page.getByRole("rowheader", { name: "José", exact: true })).toBeVisible();
  for (const box of ["Login", "Name", "5"])
    await page.getByRole("checkbox", { name: box, exact: true }).click();
  await expect(button(page, "Add 3 members")).toBeVisible();
  expect((await daemon.call("user.list", {})).users).toHaveLength(1);
  await answer(page, "Add 3 members");
  await expect(page.getByLabel("Link for ada")).toBeVisible();
  await page.keyboard.press("Escape");
  await page.reload();
  await button(page, "Show the links").click();
  const [header, ada = [], formula = []] = String(await downloaded(page, "Download as CSV"))
    .split("\r\n")
    .map((line) => line.split(","));
  expect(header).toEqual(["\uFEFFname", "email", "link"]);
  expect(ada.slice(0, 2)).toEqual(["ada", "ada@example.org"]);
  expect(formula[0]).toBe("'=1+1");
  const { session } = await daemon.call("session.create", { world: "maze" }, ada[2]?.split("=")[1]);
  await button(page, "Forget the links").click();
  await expect(button(page, "Show the links")).toBeHidden();

  await button(page, "Manage ada").click();
  await page.getByRole("dialog").getByLabel("Sessions").fill("3");
  await button(page, "Save").click();
  await expect(page.getByRole("row", { name: "ada" })).toContainText("1 of 3");

  await daemon.call("share.link", { session });
  await daemon.call("share.set", { session, users: ["josé"] });
  await button(page, "Manage ada").click();
  await button(page, "Remove").click();
  await expect(page.getByRole("dialog", { name: "Remove ada?" })).toContainText(
    /1 session.*keep 1 shared item.*revokes 1 link/,
  );
  await button(page, "Remove").click();
  await expect(page.getByRole("row", { name: "ada" })).toBeHidden();
  expect((await daemon.get(session)).owner).toBe((await daemon.call("user.get", {})).name);
});

test("a shared session can be watched and forked, and a link only watched", async ({
  page,
  daemon,
  open,
  person,
}) => {
  const { token } = await daemon.call("user.add", { name: "ada" });
  const session = await daemon.create({}, 500);
  await open(`session=${session}`);
  await button(page, "Share").click();
  await page.getByRole("checkbox", { name: "ada" }).click();
  await button(page, "Make a link").click();
  const link = await page.getByLabel("New link").inputValue();
  await eventually(() => daemon.call("share.get", { session })).toMatchObject({ users: ["ada"] });

  await open(`session=${session}&tick=100`, token);
  await expect(page.getByText("shared with you")).toBeVisible();
  await expect(button(page, "Delete")).toBeHidden();
  await button(page, "Fork from here").click();
  expect(await daemon.get(await openedSession(page, session))).toMatchObject({
    owner: "ada",
    tick: 100,
  });

  const guest = await person();
  await guest.goto(link);
  await expect(button(guest, "Sign in to fork")).toBeVisible();
  await expect(guest.getByRole("link", { name: "Sessions" })).toBeHidden();
  await guest.reload();
  await button(guest, "Sign in").click();
  await button(guest, "Go back to watching").click();
  await button(guest, "Play").click();
  await eventually(() => shownTick(guest)).toBeLessThan(500);
  expect((await daemon.get(session)).tick).toBe(500);

  // A member whose own token is revoked can still watch through a link.
  await page.goto(link);
  await expect(page.getByText("ada", { exact: true })).toBeVisible();
  await daemon.call("user.revoke", { name: "ada" });
  await expect(button(page, "Sign in to fork")).toBeVisible();

  const [id = ""] = (await daemon.call("share.get", { session })).links;
  await daemon.call("share.unlink", { session, link: id });
  await expect(guest.getByRole("alert")).toContainText("revoked");
});

test("quick ticks over a slow link all count, and Share says who has access", async ({
  page,
  daemon,
}) => {
  const users = ["ada", "ben", "cy", "di", "ed"];
  await daemon.call("user.import", { list: ["name", ...users].join("\n") });
  const session = await daemon.create();
  await daemon.call("share.set", { session, users });
  await daemon.call("share.link", { session });
  await page.setViewportSize({ width: 1000, height: 800 });
  await page.goto(`${await slowRelay(daemon.url, 150)}#token=${daemon.token}&session=${session}`);
  await button(page, "Share").click();
  for (const name of users.slice(1))
    await page.getByRole("checkbox", { name, exact: true }).uncheck();
  await expect(page.locator(".audience")).toContainText(
    "by owner, ada, the admins, and anyone with a link",
  );
  expect((await daemon.call("share.get", { session })).users).toEqual(["ada"]);
  await expect(page.locator(".links")).toContainText(
    new RegExp(`Made by owner, .*${new Date().getFullYear()}`),
  );
  await expect(button(page, "Revoke")).toHaveCSS("font-size", "13px");
});
