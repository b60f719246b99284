import WebSocket from "isomorphic-ws";
import { type ErrorData, HebbdError, isError } from "./error.js";
import type { Identity } from "./generated/protocol.js";
import { Heartbeat } from "./heartbeat.js";
import { isRepeatable, type Method, onlyReads, type ParamsOf, type ResultOf } from "./methods.js";
import { Session } from "./session.js";
import { Subscriptions, type Watcher } from "./subscriptions.js";

export type Status = "connecting" | "open" | "reconnecting" | "closed";

export interface ClientOptions {
  /** The page's URL, as `hebbd serve` prints it. By default, `HEBBD_URL` or the usual address. */
  url?: string;
  /** By default, `HEBBD_TOKEN`. */
  token?: string;
  /** How long calls wait for a lost connection to come back, in milliseconds; 30,000 by default. */
  patience?: number;
  /**
   * For a program that a person is waiting at. A call that changes something is sent at once or
   * fails, and a daemon that stops answering is noticed within seconds.
   */
  interactive?: boolean;
  /** With `interactive`, says that the user's role has changed. */
  onIdentity?(identity: Identity): void;
  /** `error` says why the connection was lost, or why it is closed for good. */
  onStatus?(status: Status, error?: HebbdError): void;
}

interface Call {
  text: string;
  repeatable: boolean;
  /** Whether it must fail instead of waiting for a connection. */
  urgent: boolean;
  sent: boolean;
  resolve(result: never): void;
  reject(error: HebbdError): void;
}

type Arguments<M extends Method> = object extends ParamsOf<M> ? [ParamsOf<M>?] : [ParamsOf<M>];

const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 2000;
const MESSAGE_TOO_BIG = 1009;

/** A browser has none. */
const environment =
  (globalThis as { process?: { env: Record<string, string | undefined> } }).process?.env ?? {};

const disconnected = (message: string) => new HebbdError(message, { kind: "disconnected" });

export const notSent = () => disconnected("The daemon is not answering, so nothing was changed.");
const UNANSWERED = "The daemon stopped answering, so this may or may not have been done.";

/** One connection to a daemon, which is made again whenever it is lost. */
export class Client {
  status: Status = "connecting";
  /** Who the token belongs to, once connected. */
  identity?: Identity;

  private readonly endpoint: URL;
  private readonly calls = new Map<number, Call>();
  private readonly subscriptions = new Subscriptions(async (method, params) => {
    if (this.status === "open") await this.call(method, params);
  });
  private socket?: WebSocket;
  private nextId = 0;
  private retryMs = FIRST_RETRY_MS;
  private retryTimer?: ReturnType<typeof setTimeout>;
  private giveUpTimer?: ReturnType<typeof setTimeout>;
  private closedBy?: HebbdError;
  private heartbeat?: Heartbeat;
  /** The socket is open and signed in, but silent. */
  private stalled = false;

  constructor(private readonly options: ClientOptions = {}) {
    this.endpoint = new URL(options.url ?? (environment.HEBBD_URL || "http://127.0.0.1:4322/"));
    this.endpoint.protocol = this.endpoint.protocol.replace("http", "ws");
    this.endpoint.pathname = this.endpoint.pathname.replace(/(\/rpc)?\/?$/, "/rpc");
    this.endpoint.hash = "";
    this.connect();
  }

  /** Calls any method. A call that is safe to repeat is sent again after a lost connection. */
  call<M extends Method>(method: M, ...[params]: Arguments<M>): Promise<ResultOf<M>> {
    const urgent = Boolean(this.options.interactive) && !onlyReads(method);
    const open = this.status === "open" && this.socket?.readyState === WebSocket.OPEN;
    if (urgent && !open) return Promise.reject(notSent());
    return this.request(method, params ?? {}, open, urgent);
  }

  async create(params: ParamsOf<"session.create">): Promise<Session> {
    const { session, tick } = await this.call("session.create", params);
    return new Session(this, session, tick);
  }

  /** A session that already exists. */
  session(id: string): Session {
    return new Session(this, id);
  }

  /** Follows a session, across reconnections, until the returned function is called. */
  watch(session: string, watcher: Watcher): () => void {
    return this.subscriptions.add(session, watcher);
  }

  /** Ends the connection. Stored sessions live on. */
  close(reason = disconnected("The client is closed.")): void {
    if (this.closedBy) return;
    this.closedBy = reason;
    this.heartbeat?.stop();
    clearTimeout(this.retryTimer);
    clearTimeout(this.giveUpTimer);
    this.socket?.close();
    this.fail(reason, () => true);
    this.setStatus("closed", reason);
  }

  private request<M extends Method>(
    method: M,
    params: object,
    now: boolean,
    urgent = false,
  ): Promise<ResultOf<M>> {
    return new Promise((resolve, reject) => {
      if (this.closedBy) throw this.closedBy;
      const id = this.nextId++;
      const text = JSON.stringify({ jsonrpc: "2.0", id, method, params });
      const repeatable = !urgent && isRepeatable(method, params);
      const call = { text, repeatable, urgent, sent: false, resolve, reject };
      this.calls.set(id, call);
      if (now) this.send(call);
      else this.startGiveUpTimer();
    });
  }

  /** A socket that is closing takes nothing, so the call waits for the next. */
  private send(call: Call): void {
    call.sent = this.socket?.readyState === WebSocket.OPEN;
    if (call.sent) this.socket?.send(call.text);
  }

  private connect(): void {
    const socket = new WebSocket(this.endpoint.href);
    this.socket = socket;
    socket.onopen = () => this.signIn();
    socket.onmessage = ({ data }) => this.receive(String(data));
    socket.onerror = () => {}; // a close follows
    socket.onclose = ({ code }) => this.lost(code);
  }

  private async signIn(): Promise<void> {
    const token = this.options.token ?? environment.HEBBD_TOKEN ?? "";
    try {
      this.identity = await this.request("auth.login", { token }, true);
    } catch (error) {
      if (isError(error, "disconnected", "unavailable")) this.socket?.close();
      else this.close(error as HebbdError);
      return;
    }
    if (this.options.interactive) this.startHeartbeat();
    this.resume();
  }

  private startHeartbeat(): void {
    this.heartbeat = new Heartbeat({
      probe: () => void this.checkIdentity(),
      stalled: () => {
        this.stalled = true;
        this.setStatus("reconnecting", disconnected(`No answer from ${this.endpoint.href}.`));
      },
      lost: () => this.abandonSocket(),
    });
  }

  private async checkIdentity(): Promise<void> {
    const identity = await this.call("auth.identity").catch(() => undefined);
    if (!identity || identity.role === this.identity?.role) return;
    this.identity = identity;
    this.options.onIdentity?.(identity);
  }

  /** `close` waits for the daemon's answer, and a daemon that hangs never gives one. */
  private abandonSocket(): void {
    if (!this.socket) return;
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.lost();
  }

  private resume(): void {
    this.stalled = false;
    clearTimeout(this.giveUpTimer);
    this.giveUpTimer = undefined;
    this.retryMs = FIRST_RETRY_MS;
    for (const call of this.calls.values()) if (!call.sent) this.send(call);
    this.status = "open";
    this.subscriptions.renewAll();
    this.setStatus("open");
  }

  private receive(text: string): void {
    if (this.closedBy) return;
    this.heartbeat?.heard();
    if (this.stalled) this.resume();
    const { id, method, params, result, error } = JSON.parse(text);
    if (method) {
      this.subscriptions.deliver(method, params);
      return;
    }
    const call = this.calls.get(id);
    const refusal = error && new HebbdError(error.message, error.data as ErrorData);
    // The daemon could not read a message far enough to find its id, so any call may be the one.
    if (id === null && refusal) this.fail(refusal, ({ sent }) => sent);
    // A daemon that is shutting down applied nothing, so the call is sent again when it is back.
    if (call && !call.urgent && this.status === "open" && isError(refusal, "unavailable")) {
      call.sent = false;
      return;
    }
    this.calls.delete(id);
    if (refusal) call?.reject(refusal);
    else call?.resolve(result as never);
  }

  private lost(code?: number): void {
    if (this.closedBy) return;
    this.heartbeat?.stop();
    this.stalled = false;
    const tooBig = code === MESSAGE_TOO_BIG;
    const error = tooBig
      ? new HebbdError("A message was larger than the daemon accepts.", { kind: "limit" })
      : disconnected(`No connection to ${this.endpoint.href}.`);
    if (!tooBig) this.fail(disconnected(UNANSWERED), ({ urgent }) => urgent);
    this.fail(error, (call) => call.sent && (tooBig || !call.repeatable));
    for (const call of this.calls.values()) call.sent = false;
    this.startGiveUpTimer();
    // Jitter keeps a class of pages from all coming back at once.
    this.retryTimer = setTimeout(() => this.connect(), this.retryMs * (0.5 + Math.random()));
    this.retryMs = Math.min(2 * this.retryMs, LONGEST_RETRY_MS);
    this.setStatus("reconnecting", error);
  }

  private startGiveUpTimer(): void {
    this.giveUpTimer ??= setTimeout(() => {
      this.giveUpTimer = undefined;
      // A stalled connection may still bring the replies to calls that were sent.
      const error = disconnected(`${this.endpoint.href} did not come back.`);
      this.fail(error, ({ sent }) => !(this.stalled && sent));
    }, this.options.patience ?? 30_000);
  }

  private fail(error: HebbdError, chosen: (call: Call) => boolean): void {
    for (const [id, call] of this.calls) {
      if (!chosen(call)) continue;
      this.calls.delete(id);
      call.reject(error);
    }
  }

  private setStatus(status: Status, error?: HebbdError): void {
    this.status = status;
    this.options.onStatus?.(status, error);
  }
}

/** Connects and signs in, or fails at once. After that, a lost connection is made again. */
export function connect(options: ClientOptions = {}): Promise<Client> {
  return new Promise((resolve, reject) => {
    let connected = false;
    const client = new Client({
      ...options,
      onStatus(status, error) {
        options.onStatus?.(status, error);
        connected ||= status === "open";
        if (connected) return resolve(client);
        client.close(error);
        reject(error);
      },
    });
  });
}
