import type { ServerErrorKind } from "./generated/protocol.js";

/** `disconnected` is the client's own: no reply came, so the call may or may not have applied. */
export type ErrorKind = ServerErrorKind | "disconnected";

export interface ErrorData {
  kind: ErrorKind;
  /** The parameter at fault. */
  field?: string;
  /** With `tick_mismatch`, where the session stands. */
  tick?: number;
}

export class HebbdError extends Error {
  override readonly name = "HebbdError";
  readonly kind: ErrorKind;

  constructor(
    message: string,
    readonly data: ErrorData,
  ) {
    super(message);
    this.kind = data.kind;
  }
}

/** Whether `error` came from hebbd, and is of one of these kinds if any are given. */
export function isError<Kind extends ErrorKind>(
  error: unknown,
  ...kinds: Kind[]
): error is HebbdError & { kind: Kind } {
  return error instanceof HebbdError && (kinds.length === 0 || kinds.includes(error.kind as Kind));
}
