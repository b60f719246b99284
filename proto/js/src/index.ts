export { Client, type ClientOptions, connect, notSent, type Status } from "./client.js";
export { type ErrorKind, HebbdError, isError } from "./error.js";
export type * from "./generated/protocol.js";
export type { Method, ParamsOf, ResultOf } from "./methods.js";
export { Session } from "./session.js";
export type { Watcher } from "./subscriptions.js";
