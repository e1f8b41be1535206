// Server-Sent Events, read as an iterator that resumes by itself. EventSource cannot send a token.

import { fromProblem, hasKind } from "./errors.js";
import { NetworkFailure } from "./http.js";
import { optionalDate } from "./keys.js";
import { known } from "./options.js";
import { backoff, sleep } from "./timing.js";

/** @import { OpenReply } from "./http.js" */
/** @import { Transport } from "./transport.js" */

/**
 * One thing that happened to one node, such as a "put", an "expire" or a "publish".
 * @typedef {{op: string, key: string[], value?: any}} Change
 */

/**
 * What one commit did, or a gap, whose revision is the last one that was missed.
 * @typedef {object} WatchEvent
 * @property {number} revision
 * @property {Change[]} changes
 * @property {Date} [time]
 * @property {string} [by] the token's name, or the system's user
 * @property {boolean} isGap whether commits were missed. Read the key afresh.
 */

/**
 * @typedef {object} WatchOptions
 * @property {number} [after] the revision after which it starts; by default the present one
 * @property {boolean} [snapshot] whether the first event holds the value that the later ones change
 * @property {AbortSignal} [signal] closes it
 * @property {(isLive: boolean) => void} [onStatus] hears when the connection is lost or back
 */

/** @typedef {{after?: number, snapshot?: boolean}} Start */

/** A quiet server sends a heartbeat at least this often. */
const HEARTBEAT_MILLIS = 15_000;
const READ_AHEAD_EVENTS = 256;

/**
 * Yields the fields of each event in a stream.
 * @param {AsyncIterable<string>} chunks
 * @returns {AsyncGenerator<Record<string, string | undefined>>}
 */
export async function* serverSentEvents(chunks) {
  /** @type {Record<string, string>} */
  let fields = {};
  let line = "";
  for await (const chunk of chunks) {
    const pieces = chunk.split("\n");
    const rest = pieces.pop();
    for (const piece of pieces) {
      line += piece;
      const colon = line.indexOf(":");
      if (colon > 0) {
        fields[line.slice(0, colon)] = line.slice(colon + 1).trim();
      } else if (!line.trim()) {
        yield fields;
        fields = {};
      }
      line = "";
    }
    line += rest;
  }
}

/**
 * @param {any} fields an event's JSON
 * @returns {WatchEvent}
 */
export function toEvent({ revision, time, by, changes = [], gap = false }) {
  return { revision, changes, time: optionalDate(time), by: by ?? undefined, isGap: gap };
}

/** The events of a key or a topic, in commit order. It reconnects until it is closed. */
export class Watch {
  #transport;
  #target;
  #onStatus;
  #closing = new AbortController();
  /** @type {WatchEvent[]} */
  #unread = [];
  /** @type {(() => void)[]} */
  #sleepers = [];
  /** @type {unknown} */
  #failure;
  #received = 0;
  #returned = 0;
  #isLive = true;
  #needsSnapshot = false;

  /**
   * Returns a watch that has begun.
   * @internal
   * @param {Transport} transport
   * @param {(start: Start) => string} target
   * @param {WatchOptions} [options]
   */
  static async open(transport, target, options = {}) {
    const { after, snapshot, signal, onStatus } = known(
      options,
      "after",
      "snapshot",
      "signal",
      "onStatus",
    );
    signal?.throwIfAborted();
    const watch = new Watch(transport, target, onStatus);
    signal?.addEventListener("abort", () => watch.close(), { signal: watch.#closing.signal });
    try {
      const reply = await watch.#connect({ after, snapshot });
      watch.#needsSnapshot = Boolean(snapshot);
      const start = reply.header("loam-revision");
      if (start === undefined) throw fromProblem(reply.status, "");
      watch.#received = watch.#returned = Number(start);
      void watch.#follow(reply);
      return watch;
    } catch (failure) {
      watch.close();
      throw failure;
    }
  }

  /**
   * @private
   * @param {Transport} transport
   * @param {(start: Start) => string} target
   * @param {WatchOptions["onStatus"]} onStatus
   */
  constructor(transport, target, onStatus) {
    this.#transport = transport;
    this.#target = target;
    this.#onStatus = onStatus;
  }

  /** The revision up to which every event has been returned. Resume from it. */
  get position() {
    return this.#returned;
  }

  /** Whether it is connected just now. */
  get isLive() {
    return this.#isLive && !this.#isClosed;
  }

  get #isClosed() {
    return this.#closing.signal.aborted;
  }

  /**
   * Waits for the next event.
   * @returns {Promise<IteratorResult<WatchEvent, undefined>>}
   */
  async next() {
    while (!this.#isClosed) {
      const event = this.#unread.shift();
      if (event) {
        this.#returned = this.#unread.length ? event.revision : this.#received;
        this.#wakeAll();
        return { done: false, value: event };
      }
      if (this.#failure) {
        this.close();
        throw this.#failure;
      }
      await this.#change();
    }
    return { done: true, value: undefined };
  }

  /**
   * Closes it, as leaving a loop over it does.
   * @returns {Promise<IteratorReturnResult<undefined>>}
   */
  async return() {
    this.close();
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator]() {
    return this;
  }

  close() {
    this.#closing.abort();
    this.#wakeAll();
  }

  /** @returns {Promise<void>} */
  #change() {
    return new Promise((wake) => this.#sleepers.push(wake));
  }

  #wakeAll() {
    for (const wake of this.#sleepers.splice(0)) wake();
  }

  /** @param {Start} start */
  #connect(start) {
    return this.#transport.open({
      method: "GET",
      target: this.#target(start),
      effect: "read",
      waitMillis: HEARTBEAT_MILLIS,
      signal: this.#closing.signal,
    });
  }

  /** @param {OpenReply} first */
  async #follow(first) {
    /** @type {OpenReply | undefined} */
    let reply = first;
    for (let losses = 0; !this.#isClosed; losses++) {
      const start = this.#received;
      try {
        if (!reply) {
          await sleep(backoff(losses + 3, 1000), this.#closing.signal);
          // A stream that is cut off before its snapshot starts afresh.
          reply = await this.#connect(this.#needsSnapshot ? { snapshot: true } : { after: start });
        }
        this.#report(true);
        await this.#read(reply);
      } catch (failure) {
        // A lost stream is no failure: the next one starts where this one ended.
        if (!(failure instanceof NetworkFailure || hasKind(failure, "unavailable"))) {
          this.#failure = failure;
          break;
        }
      }
      if (this.#received > start) losses = 0;
      reply = undefined;
      this.#report(false);
    }
    this.#report(false);
    this.#wakeAll();
  }

  /** @param {boolean} isLive */
  #report(isLive) {
    if (isLive === this.#isLive || this.#isClosed) return;
    this.#isLive = isLive;
    // What the listener throws is its own error, and must not end the stream.
    queueMicrotask(() => this.#onStatus?.(isLive));
  }

  /** @param {OpenReply} reply */
  async #read(reply) {
    for await (const { event, id, data } of serverSentEvents(reply.chunks)) {
      if (event === "error") {
        const failure = fromProblem(500, data ?? "");
        // The token has ended. The next connection may have a new one, and else is refused too.
        if (hasKind(failure, "denied")) return;
        throw failure;
      }
      while (this.#unread.length >= READ_AHEAD_EVENTS && !this.#isClosed) await this.#change();
      if (this.#isClosed) return;
      if (data !== undefined) {
        this.#unread.push(toEvent(this.#transport.decode(data)));
        this.#needsSnapshot = false;
      }
      if (id !== undefined) this.#received = Number(id);
      if (this.#unread.length === 0) this.#returned = this.#received;
      this.#wakeAll();
    }
  }
}
