import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect, type Frame } from "../../proto/js/src/index";
import { ROOT } from "./daemon";
import { eventually, expect, test } from "./fixtures";
import { unreliableRelay } from "./relays";

const EXAMPLE = `
import { connect, isError } from "hebbd";

export async function drive(url: string, token: string) {
  const hebbd = await connect({ url, token });
  const session = await hebbd.create({ world: "maze", controller: "client", seed: 1 });
  const { tick, observation } = await session.step({ action: 0.5, ticks: 3 });
  // @ts-expect-error: the types know that ticks is a number
  const refusal = await session.step({ action: 0, ticks: "many" }).catch((error) => error);
  hebbd.close();
  return [tick, observation.length, isError(refusal, "invalid_params") && refusal.data.field];
}
`;

test("the packed client installs, type-checks, and runs in Node and in a browser", async ({
  daemon,
  page,
}, info) => {
  const folder = info.outputPath();
  const run = (command: string, ...words: string[]) =>
    execFileSync(command, words, { cwd: folder, stdio: "pipe" }).toString();
  const tool = (name: string) => join(ROOT, "node_modules/.bin", name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  writeFileSync(
    join(folder, "tsconfig.json"),
    '{"compilerOptions": {"strict": true, "module": "nodenext", "types": []}, "files": ["example.ts"]}',
  );
  writeFileSync(join(folder, "example.ts"), EXAMPLE);
  run("npm", "pack", join(ROOT, "proto/js"));
  const tarball = readdirSync(folder).find((name) => name.endsWith(".tgz"));
  run("npm", "install", "--prefer-offline", "--no-audit", `./${tarball}`);
  run(tool("tsc"));

  const expected = [3, 44, "ticks"];
  const call = `drive(${JSON.stringify(daemon.url)}, "${daemon.token}")`;
  const printed = run(
    "node",
    "-e",
    `import("./example.js").then(({ drive }) => ${call}).then(JSON.stringify).then(console.log)`,
  );
  expect(JSON.parse(printed)).toEqual(expected);

  await page.goto(daemon.url);
  await page.route("**/browser.js", (route) =>
    route.fulfill({ path: join(folder, "node_modules/hebbd/dist/browser.js") }),
  );
  const example = run("sed", 's|"hebbd"|"./browser.js"|', "example.js");
  await page.route("**/example.js", (route) =>
    route.fulfill({ body: example, contentType: "text/javascript" }),
  );
  expect(await page.evaluate(`import("./example.js").then(({ drive }) => ${call})`)).toEqual(
    expected,
  );
});

test("errors have kinds", async ({ daemon }) => {
  const { url, token } = daemon;
  await expect(connect({ url, token: "wrong" })).rejects.toMatchObject({ kind: "unauthorized" });
  const hebbd = await connect({ url, token });
  const session = await hebbd.create({ world: "maze" });
  await daemon.call("session.step", { session: session.id, ticks: 5 });
  await expect(session.step()).rejects.toMatchObject({ kind: "tick_mismatch", data: { tick: 5 } });
  expect((await Promise.all([session.step(), session.step()])).map(({ tick }) => tick)).toEqual([
    6, 7,
  ]);
  await expect(session.set({ name: "\0" })).rejects.toMatchObject({ name: "HebbdError" });
  await session.delete();
  await expect(session.observe()).rejects.toMatchObject({ kind: "not_found" });
  hebbd.close();
  await expect(hebbd.call("server.info")).rejects.toMatchObject({ kind: "disconnected" });
  await daemon.stop();
  await expect(connect({ url, token })).rejects.toMatchObject({ kind: "disconnected" });
});

test("a step whose reply is lost applies once, and a create is not repeated", async ({
  daemon,
}) => {
  const relay = await unreliableRelay(daemon.url);
  const hebbd = await connect({ url: relay.url, token: daemon.token });
  const session = await hebbd.create({ world: "maze", seed: 1 });
  for (const tick of [10, 20, 30]) {
    relay.cutAtNextReply();
    expect((await session.step({ ticks: 10 })).tick).toBe(tick);
  }
  relay.cutAtNextReply();
  await expect(hebbd.create({ world: "arena" })).rejects.toMatchObject({ kind: "disconnected" });
  expect((await hebbd.call("session.list")).sessions).toHaveLength(2);
  expect((await session.observe()).hash).toBe(
    (await daemon.observe(await daemon.create({}, 30))).hash,
  );
  hebbd.close();
});

test("watchers carry on after a restart, and calls wait for it within their patience", async ({
  daemon,
}) => {
  const statuses = new Set<string>();
  const { url, token } = daemon;
  const hebbd = await connect({ url, token, onStatus: (status) => statuses.add(status) });
  const impatient = await connect({ url, token, patience: 30 });
  const session = await hebbd.create({ world: "maze" });
  const frames: Frame[] = [];
  const stop = session.watch({ fields: ["pose"] });
  session.watch({ fields: ["laps"], frame: (frame) => frames.push(frame) });
  await eventually(() => frames.at(-1)).toMatchObject({ pose: {}, laps: 0 });
  stop();

  await daemon.stop();
  await expect(impatient.call("server.info")).rejects.toMatchObject({ kind: "disconnected" });
  const stepped = session.step({ ticks: 7 });
  await daemon.start();
  expect((await stepped).tick).toBe(7);
  await eventually(() => frames.at(-1)).toEqual({
    session: session.id,
    tick: 7,
    running: false,
    laps: 0,
  });
  expect([...statuses]).toEqual(["open", "reconnecting"]);
  hebbd.close();
  impatient.close();
});
