// An action happens once, when it is asked for, or not at all.
import { answer, button, eventually, expect, test } from "./fixtures";

test("nothing is deleted after Cancel, whether the daemon is away or hangs", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.create();
  await open(`session=${session}`);
  const banner = page.getByText("Reconnecting");
  await button(page, "Delete").click();
  await daemon.stop();
  await expect(banner).toBeVisible();
  await answer(page, "Delete");
  await expect(page.getByRole("alert")).toContainText("nothing was changed");
  await answer(page, "Cancel");
  await daemon.start();
  await expect(banner).toBeHidden();

  await button(page, "Delete").click();
  const wake = daemon.hang();
  await answer(page, "Delete");
  await answer(page, "Cancel");
  await expect(banner).toBeVisible();
  wake();
  await expect(banner).toBeHidden();
  await button(page, "Step forward").click();
  await eventually(() => daemon.get(session)).toMatchObject({ tick: 1 });
});

test("a start that a quota refuses leaves nothing behind", async ({ page, daemon, open }) => {
  const { token } = await daemon.call("user.add", { name: "ada" });
  await daemon.call("user.set", { name: "ada", quotas: { running: 0 } });
  await open("start=maze", token);
  await expect(page.getByRole("alert")).toContainText("quota");
  expect((await daemon.call("session.list", { owner: "ada" })).sessions).toEqual([]);
});

test("a new episode keeps what was learned, unless it is told not to", async ({
  page,
  daemon,
  open,
}) => {
  const session = await daemon.create({ controller: "hebb" }, 900);
  const { network } = await daemon.observe(session);
  await open(`session=${session}`);
  await button(page, "New episode").click();
  await answer(page, "Start");
  await eventually(() => daemon.get(session)).toMatchObject({ episode: 1 });
  expect((await daemon.observe(session, 901)).network).toEqual(network);
});

test("a robot that a quota paused says why", async ({ page, daemon, open }) => {
  const { token } = await daemon.call("user.add", { name: "ada" });
  const { session } = await daemon.call("session.create", { world: "maze" }, token);
  await daemon.call("session.run", { session, rate: 500 }, token);
  await open(`session=${session}`, token);
  await expect(button(page, "Pause")).toBeVisible();
  await daemon.call("user.set", { name: "ada", quotas: { disk_bytes: 1 } });
  await expect(page.locator(".scene .banner")).toContainText(/paused.*quota/);
});
