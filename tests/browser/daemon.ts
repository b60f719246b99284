// The real daemon as a child process. Tests ask it things over POST, apart from the page's client.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { Method, ParamsOf, ResultOf } from "hebbd";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const HEBBD = resolve(process.env.HEBBD ?? join(ROOT, "build/hebbd"));

type Counts = Record<"frames_encoded" | "frames_sent", number>;

export class Daemon {
  readonly token = "a-token-that-is-long-enough-for-the-owner";
  url = "http://127.0.0.1:0/";
  private readonly data = mkdtempSync(join(tmpdir(), "hebbd-"));
  private process?: ChildProcess;

  /** After the first time, on the same port and data. */
  async start(...settings: string[]): Promise<this> {
    const child = spawn(
      HEBBD,
      ["serve", "--listen", new URL(this.url).host, "--data", this.data, ...settings],
      {
        env: { PATH: process.env.PATH, HEBBD_TOKEN: this.token },
        stdio: ["ignore", "pipe", "ignore"],
      },
    );
    this.process = child;
    for await (const line of createInterface(child.stdout)) {
      this.url = `${new URL(line).origin}/`;
      return this;
    }
    throw new Error(`${HEBBD} did not start`);
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    const child = this.process;
    this.process = undefined;
    if (child?.kill(signal)) await once(child, "exit");
  }

  /** It keeps its sockets open and answers nothing, until the returned function is called. */
  hang(): () => void {
    this.process?.kill("SIGSTOP");
    return () => this.process?.kill("SIGCONT");
  }

  async remove(): Promise<void> {
    await this.stop("SIGKILL");
    rmSync(this.data, { recursive: true });
  }

  async call<M extends Method>(
    method: M,
    params: ParamsOf<M>,
    token = this.token,
  ): Promise<ResultOf<M>> {
    const response = await fetch(`${this.url}rpc`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    const { result, error } = await response.json();
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  /** A maze session with a fixed seed, unless the spec says otherwise, stepped on by `ticks`. */
  async create(spec: ParamsOf<"session.create"> = {}, ticks = 0): Promise<string> {
    const { session } = await this.call("session.create", { world: "maze", seed: 1, ...spec });
    if (ticks > 0) await this.call("session.step", { session, ticks });
    return session;
  }

  get(session: string) {
    return this.call("session.get", { session });
  }

  observe(session: string, tick?: number) {
    return this.call("session.observe", { session, tick });
  }

  async counts(): Promise<Counts> {
    return (await this.call("server.info", {})).counts as Counts;
  }
}
