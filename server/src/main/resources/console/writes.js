// Sends writes so that each applies once, however often it is sent.

import { isOutage, refreshSoon, send } from "./api.js";
import { hasKind } from "./client/errors.js";
import { randomId } from "./client/timing.js";

/** A write that may or may not have been applied. */
export class Doubt extends Error {
  constructor(cause) {
    super("No answer came, so this may or may not be done. Try again: it counts once.", { cause });
  }
}

/**
 * The writes of one form. The client resends a write for a while by itself. If that settles nothing
 * and the user repeats the write, it has the same idempotency key. Any other write has a new one,
 * since the user may well mean the same thing twice.
 */
export class Writer {
  #unsettled = null;

  constructor(transport) {
    this.transport = transport;
  }

  /** Returns the reply's JSON, or null if it has no body. */
  async send(target, body, method = "POST") {
    const signature = JSON.stringify([method, target, body]);
    const isRepeat = this.#unsettled?.signature === signature;
    const key = isRepeat ? this.#unsettled.key : randomId();
    const request = { method, target, body, effect: "write", headers: { "Idempotency-Key": key } };
    this.#unsettled = null;
    try {
      return JSON.parse((await send(request, this.transport)) || "null");
    } catch (failure) {
      if (!hasKind(failure, "outcome_unknown") && !(isRepeat && isOutage(failure))) throw failure;
      this.#unsettled = { signature, key };
      throw new Doubt(failure);
    } finally {
      refreshSoon();
    }
  }

  /** Commits one operation, given as JSON text, if the conditions hold. */
  commit(operation, ...conditions) {
    const body = `{"conditions":${JSON.stringify(conditions)},"operations":[${operation}]}`;
    return this.send("/v1/txn", body);
  }
}

export const isConflict = (failure) => hasKind(failure, "condition_failed");

/** Parses typed JSON, to check it or to see its shape. Never store the result: it rounds numbers. */
export function parseTyped(json) {
  try {
    return JSON.parse(json);
  } catch (failure) {
    throw new Error(`This is not JSON (text needs "quotes"). ${failure.message}`);
  }
}

/** Returns the JSON of the fields and a `value`, which is JSON text and goes in as it was typed. */
export function withValue(fields, json) {
  parseTyped(json);
  return `${JSON.stringify(fields).slice(0, -1)},"value":${json}}`;
}
