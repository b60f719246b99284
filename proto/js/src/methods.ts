import type { Methods } from "./generated/protocol.js";

export type Method = keyof Methods;
export type ParamsOf<M extends Method> = Methods[M]["params"];
export type ResultOf<M extends Method> = Methods[M]["result"];

const REPEATABLE =
  /\.(discover|info|get|list|observe|trace|export|convert|status|results|save|pause)$/;

/** Whether sending a call twice does no more than sending it once. */
export function isRepeatable(method: Method, params: object): boolean {
  const { at_tick, at_step } = params as { at_tick?: number; at_step?: number };
  return REPEATABLE.test(method) || (at_tick ?? at_step) !== undefined;
}
