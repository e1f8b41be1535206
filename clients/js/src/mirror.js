// A live local copy of one key.

import { hasKind } from "./errors.js";
import { target } from "./keys.js";
import { LiveCopy } from "./live-copy.js";
import { known } from "./options.js";
import { backoff, sleep } from "./timing.js";
import { Watch } from "./watch.js";

/** @import { Transport } from "./transport.js" */

/**
 * It shows the value as some commit left it, and moves only forwards. It reconnects by itself, and
 * reads the value afresh if it has missed a commit.
 * @template [T=any]
 */
export class Mirror {
  #transport;
  #key;
  #closing = new AbortController();
  /** @type {Set<(value: T | undefined) => void>} */
  #listeners = new Set();
  /**
   * The newest state, if nobody has asked for it yet.
   * @type {{copy: LiveCopy, revision: number} | undefined}
   */
  #newest;
  /** @type {{value: any, revision: number}} */
  #shown = { value: undefined, revision: 0 };
  #isLive = false;
  #isNotificationDue = false;
  /** @type {Error | undefined} */
  #error;

  /**
   * Returns a mirror that has its first value.
   * @internal
   * @param {Transport} transport
   * @param {string[]} key
   * @param {{signal?: AbortSignal}} [options]
   */
  static async open(transport, key, options = {}) {
    const { signal } = known(options, "signal");
    signal?.throwIfAborted();
    const mirror = new Mirror(transport, key);
    signal?.addEventListener("abort", () => mirror.close(), { signal: mirror.#closing.signal });
    try {
      void mirror.#follow(await mirror.#load());
      return mirror;
    } catch (failure) {
      mirror.close();
      throw failure;
    }
  }

  /**
   * @private
   * @param {Transport} transport
   * @param {string[]} key
   */
  constructor(transport, key) {
    this.#transport = transport;
    this.#key = key;
  }

  /**
   * The value, or undefined while the key is missing. It is never altered: a change makes a new
   * one, which shares the parts that have not changed. Do not alter it either.
   * @returns {T | undefined}
   */
  get value() {
    return this.#show().value;
  }

  /** The store's revision at which the key had that value. */
  get revision() {
    return this.#show().revision;
  }

  /** Whether it is connected just now. If not, the value may be behind. */
  get isLive() {
    return this.#isLive && !this.#closing.signal.aborted;
  }

  /** What has ended it for good, such as a token that has expired. */
  get error() {
    return this.#error;
  }

  /**
   * Calls the listener now, and after the value, isLive or error has changed. Commits that arrive
   * together make one call. It returns the function that ends the calls.
   * @type {(listener: (value: T | undefined) => void) => () => void}
   */
  subscribe = (listener) => {
    const own = (/** @type {T | undefined} */ value) => listener(value);
    own(this.value);
    this.#listeners.add(own);
    return () => void this.#listeners.delete(own);
  };

  close() {
    this.#closing.abort();
  }

  #show() {
    if (this.#newest) {
      this.#shown = { value: this.#newest.copy.take(), revision: this.#newest.revision };
      this.#newest = undefined;
    }
    return this.#shown;
  }

  async #load() {
    const { signal } = this.#closing;
    const watch = await Watch.open(
      this.#transport,
      (start) => target("/v1/watch", this.#key, start),
      {
        snapshot: true,
        signal,
        onStatus: (isLive) => this.#setLive(isLive),
      },
    );
    const { value: first } = await watch.next();
    if (!first) throw signal.reason;
    const copy = new LiveCopy(first.changes[0].value);
    this.#newest = { copy, revision: first.revision };
    this.#setLive(true);
    return { copy, watch };
  }

  /** @param {{copy: LiveCopy, watch: Watch}} first */
  async #follow(first) {
    const { signal } = this.#closing;
    /** @type {typeof first | undefined} */
    let source = first;
    for (let failures = 0; !signal.aborted; source = undefined) {
      try {
        if (!source) {
          await sleep(backoff(failures, 1000), signal);
          source = await this.#load();
        }
        failures = 0;
        await this.#applyEvents(source);
      } catch (failure) {
        if (signal.aborted) return;
        failures++;
        this.#setLive(false);
        if (hasKind(failure, "unavailable")) continue;
        this.#error = /** @type {Error} */ (failure);
        this.close();
      }
    }
  }

  /**
   * Returns when the copy can no longer follow.
   * @param {{copy: LiveCopy, watch: Watch}} source
   */
  async #applyEvents({ copy, watch }) {
    for await (const { isGap, changes, revision } of watch) {
      if (isGap) return;
      // A copy that holds half of a commit must not be shown.
      this.#newest = undefined;
      const started = performance.now();
      if (!copy.apply(changes, this.#key.length)) return;
      this.#newest = { copy, revision };
      // Each notification makes the next change copy again, which for a wide object takes long.
      this.#notifySoon(4 * (performance.now() - started));
    }
  }

  /** @param {boolean} isLive */
  #setLive(isLive) {
    this.#isLive = isLive;
    this.#notifySoon();
  }

  #notifySoon(pauseMillis = 0) {
    if (this.#isNotificationDue || this.#listeners.size === 0) return;
    this.#isNotificationDue = true;
    setTimeout(() => {
      this.#isNotificationDue = false;
      if (this.#closing.signal.aborted && !this.#error) return;
      // What one listener throws must not keep the others from hearing.
      for (const listener of this.#listeners) {
        queueMicrotask(() => this.#listeners.has(listener) && listener(this.value));
      }
    }, pauseMillis);
  }
}
