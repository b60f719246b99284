// Who is signed in, in every tab, and what their links still show.
import { button, eventually, expect, openedSession, shownTick, test, typeTick } from "./fixtures";

test("every tab follows a change of role, an unsharing and a sign-out", async ({
  page,
  daemon,
  open,
  newTab,
}) => {
  const { token } = await daemon.call("user.add", { name: "ada", role: "admin" });
  const { experiment } = await daemon.call("experiment.start", {
    spec: { world: "arena", trials: 1 },
  });
  await open("sessions", token);
  await expect(page.getByRole("link", { name: "People" })).toBeVisible();
  const other = await newTab(`experiment=${experiment}`);
  await expect(button(other, "Delete")).toBeVisible();
  await daemon.call("share.set", { experiment, users: ["ada"] });
  await daemon.call("user.set", { name: "ada", role: "member" });
  await expect(other.getByRole("link", { name: "People" })).toBeHidden();
  await expect(button(other, "Summary")).toBeVisible();
  await expect(button(other, "Delete")).toBeHidden();
  await daemon.call("share.set", { experiment, users: [] });
  await expect(other.getByText("This cannot be shown")).toBeVisible();

  await button(other, "Sign out").click();
  await expect(page.getByLabel("Link or token")).toBeVisible();
  await page.reload();
  await expect(page.getByLabel("Link or token")).toBeVisible();
});

test("a member keeps every link, and their sign-in when a link or a quota fails", async ({
  page,
  daemon,
  open,
}) => {
  const { token } = await daemon.call("user.add", { name: "ada" });
  const shared = async (name: string) => {
    const session = await daemon.create({ name });
    return { session, ...(await daemon.call("share.link", { session })) };
  };
  const [first, second, revoked] = [
    await shared("first"),
    await shared("second"),
    await shared("revoked"),
  ];
  await daemon.call("share.unlink", { session: revoked.session, link: revoked.link });
  await open("sessions", token);
  await expect(page.locator(".who")).toHaveText("ada");
  await open(`session=${first.session}`, first.token);
  await expect(page).toHaveTitle(/first/);
  await open(`session=${second.session}`, second.token);
  await expect(page).toHaveTitle(/second/);
  await open(`session=${revoked.session}`, revoked.token);
  await expect(page.locator(".notice")).toContainText("revoked");
  await expect(page.locator(".who")).toHaveText("ada");
  await page.goto(`${daemon.url}#session=${first.session}`);
  await expect(page).toHaveTitle(/first/);

  await daemon.call("user.set", { name: "ada", quotas: { connections: 0 } });
  await page.reload();
  await expect(page.getByText(/quota.*Trying again/)).toBeVisible();
  await daemon.call("user.set", { name: "ada", quotas: { connections: null } });
  await page.reload();
  await expect(page.locator(".who")).toHaveText("ada");
});

test("a guest who signs in to fork comes back to the tick that they chose", async ({
  page,
  daemon,
  open,
}) => {
  const { token } = await daemon.call("user.add", { name: "ada" });
  const session = await daemon.create({}, 900);
  await open(`session=${session}`, (await daemon.call("share.link", { session })).token);
  await typeTick(page, 500);
  await button(page, "Sign in to fork").click();
  await page.getByLabel("Link or token").fill(token);
  await button(page, "Sign in").click();
  await eventually(() => shownTick(page)).toBe(500);
  await button(page, "Fork from here").click();
  expect(await daemon.get(await openedSession(page, session))).toMatchObject({
    owner: "ada",
    tick: 500,
  });
});
