import type { Methods } from "./generated/protocol.js";

export type Method = keyof Methods;
export type ParamsOf<M extends Method> = Methods[M]["params"];
export type ResultOf<M extends Method> = Methods[M]["result"];

const READING =
  /\.(discover|info|identity|get|list|observe|trace|export|convert|check|names|status|results|specs|trial|report|evaluate)$/;
const IDEMPOTENT = /\.(save|pause)$/;

export const onlyReads = (method: Method) => READING.test(method);

/** Whether sending a call twice does no more than sending it once. */
export function isRepeatable(method: Method, params: object): boolean {
  const { at_tick, at_step } = params as { at_tick?: number; at_step?: number };
  return onlyReads(method) || IDEMPOTENT.test(method) || (at_tick ?? at_step) !== undefined;
}
