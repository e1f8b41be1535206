// A transaction as its body sees it, and the runs of that body.

import { Draft } from "./draft.js";
import { hasKind } from "./errors.js";
import { Operations, writing } from "./operations.js";
import { Reservation } from "./reservation.js";

/** @import { Key } from "./keys.js" */
/** @import { Transport } from "./transport.js" */

/**
 * Reads that agree with each other and see its own writes, which commit together. A read that
 * cannot agree with the earlier ones fails with a conflict.
 */
export class Transaction extends Operations {
  #draft;

  /**
   * @internal
   * @param {Draft} draft
   */
  constructor(draft) {
    super(draft);
    this.#draft = draft;
  }

  /**
   * Publishes a message if the transaction commits.
   * @param {Key} topic
   * @param {unknown} value
   */
  async publish(topic, value) {
    await this.#draft.write(writing("publish", topic, { value }));
  }
}

/**
 * Runs a body once, and commits its writes.
 * @template T
 * @param {Draft} draft
 * @param {(tx: Transaction) => T | Promise<T>} body
 * @param {Reservation} [reservation]
 */
export async function runOnce(draft, body, reservation) {
  try {
    const result = await body(new Transaction(draft));
    const hasCommitted = await draft.commit(reservation && { "Loam-Reservation": reservation.id });
    if (hasCommitted) reservation?.markUsed();
    return result;
  } finally {
    draft.end();
  }
}

/**
 * Runs a body again after each conflict.
 * @template T
 * @param {Transport} transport
 * @param {(tx: Transaction) => T | Promise<T>} body
 */
export async function runUntilCommitted(transport, body) {
  const reservation = new Reservation(transport);
  try {
    for (;;) {
      const draft = new Draft(transport);
      try {
        return await runOnce(draft, body, reservation);
      } catch (failure) {
        if (!hasKind(failure, "conflict")) throw failure;
        await reservation.awaitNextRun(draft.keys);
      }
    }
  } finally {
    await reservation.close();
  }
}
