// HTTP to whichever server answers, with retries that apply a write once.

import { fromProblem, invalid, LoamError } from "./errors.js";
import { fetchHttp, NetworkFailure, whole } from "./http.js";
import { parse, stringify } from "./json.js";
import { millis } from "./keys.js";
import { backoff, LONGEST_TIMER_MILLIS, randomId, sleep } from "./timing.js";

/** @import { Http, Message, OpenReply, Reply } from "./http.js" */
/** @import { Duration } from "./keys.js" */

/**
 * @typedef {object} Settings
 * @property {string | readonly string[]} [url] the server, or a cluster's nodes
 * @property {string | (() => string | null | undefined | Promise<string | null | undefined>)} [token]
 *   A function is asked before each request, so that it can renew a token that expires.
 * @property {Duration} [timeout] how long a call waits and retries; 10 seconds by default
 * @property {(text: string) => unknown} [parseNumber] makes every number but a safe integer
 */

/**
 * @typedef {object} Request
 * @property {string} method
 * @property {string} target
 * @property {"read" | "repeatable" | "write"} effect what sending it twice would do. A repeatable
 *   request writes, but a repeat changes nothing further; a write gets an Idempotency-Key.
 * @property {string} [body]
 * @property {Record<string, string>} [headers]
 * @property {number} [waitMillis] how long the server may hold the reply, or a stream's next event, back
 * @property {AbortSignal} [signal]
 */

/**
 * A try that got no final answer, so that the request may be sent again, there or elsewhere.
 * @typedef {{how: "unsent" | "unanswered" | "turned away" | "undecided", cause: string}} Miss
 */

export const DEFAULT_URL = "http://127.0.0.1:7373";
/** The wait for work that grows with the data, such as building an index. */
export const LONG_WORK_MILLIS = 600_000;
const MAX_REQUEST_BYTES = 32 << 20;

export class Transport {
  #servers;
  #token;
  #patienceMillis;
  #parseNumber;
  #http;
  #current = 0;
  #wasReached = false;

  /**
   * @param {Settings} [settings]
   * @param {Http} [http]
   */
  constructor({ url = DEFAULT_URL, token, timeout = 10_000, parseNumber } = {}, http = fetchHttp) {
    this.#servers = serverUrls(url);
    this.#token = typeof token === "function" ? token : checkedToken(token);
    this.#patienceMillis = millis(timeout);
    if (this.#patienceMillis === 0) throw invalid("the timeout must be more than zero");
    this.#parseNumber = parseNumber;
    this.#http = http;
  }

  /** @param {string} text */
  decode(text) {
    return parse(text, this.#parseNumber);
  }

  /**
   * Sends any value as JSON, and returns the JSON reply, if there is one.
   * @param {string} method
   * @param {string} target
   * @param {Request["effect"]} effect
   * @param {unknown} [value]
   * @param {Pick<Request, "headers" | "waitMillis" | "signal">} [more]
   */
  async call(method, target, effect, value, more) {
    const body = value === undefined ? undefined : stringify(value);
    return this.json({ method, target, effect, body, ...more });
  }

  /**
   * Returns the JSON reply, if there is one.
   * @param {Request} request
   * @returns {Promise<any>}
   */
  async json(request) {
    const reply = await this.send(request);
    if (!reply.text) return undefined;
    if (!reply.header("content-type")?.includes("json")) throw fromProblem(reply.status, "");
    return this.decode(reply.text);
  }

  /**
   * Returns a reply that is a success, and rejects with the error of any other.
   * @param {Request} request
   * @returns {Promise<Reply>}
   */
  send(request) {
    return this.#retry(request, (server, message) => this.#http.send(server, message));
  }

  /**
   * Returns a success whose body is yet to be read.
   * @param {Request} request
   * @returns {Promise<OpenReply>}
   */
  open(request) {
    return this.#retry(request, (server, message) => this.#http.open(server, message));
  }

  close() {
    this.#http.close();
  }

  /**
   * @template {Reply | OpenReply} R
   * @param {Request} request
   * @param {(server: string, message: Message) => Promise<R>} attempt
   * @returns {Promise<R>}
   */
  async #retry(request, attempt) {
    const token = typeof this.#token === "function" ? await askFor(this.#token) : this.#token;
    const message = this.#message(request, token);
    const servers = this.#servers;
    const started = performance.now();
    /** @type {Miss[]} */
    const misses = [];
    for (;;) {
      request.signal?.throwIfAborted();
      const index = this.#current;
      try {
        const reply = await attempt(servers[index], message);
        this.#wasReached = true;
        if (reply.status < 300) return reply;
        const { text } = "text" in reply ? reply : await whole(reply);
        misses.push(missOrThrow(fromProblem(reply.status, text), request, misses));
      } catch (failure) {
        if (!(failure instanceof NetworkFailure)) throw failure;
        request.signal?.throwIfAborted();
        const cause = `cannot reach ${servers[index]}: ${failure.message}`;
        misses.push({ how: failure.how, cause });
      }
      this.#current = (index + 1) % servers.length;
      if (misses.length >= servers.length) {
        if (performance.now() - started >= this.#patienceAfter(request, misses)) {
          const causes = misses.slice(-servers.length).map((miss) => miss.cause);
          throw givenUp(request, misses, causes.join(", "));
        }
        await sleep(backoff(misses.length - servers.length, 200), request.signal);
      }
    }
  }

  /**
   * A server that answers has already waited for its cluster, so it gets less time.
   * @param {Request} request
   * @param {Miss[]} misses
   */
  #patienceAfter(request, misses) {
    const { how } = misses[misses.length - 1];
    if (how === "undecided" && misses.length > this.#servers.length) return 0;
    if (how === "undecided" || how === "turned away") return this.#patienceMillis / 2;
    return this.#wasReached || isInDoubt(request, misses) ? this.#patienceMillis : 0;
  }

  /**
   * @param {Request} request
   * @param {string | undefined} token
   * @returns {Message}
   */
  #message({ method, target, effect, body, headers: given, waitMillis = 0, signal }, token) {
    const headers = { ...given };
    if (token) headers.Authorization = `Bearer ${token}`;
    if (body !== undefined) {
      checkSize(body);
      headers["Content-Type"] = "application/json";
    }
    if (effect === "write") headers["Idempotency-Key"] ??= randomId();
    // With several servers, a silent one must leave time for the next.
    const silence = this.#patienceMillis / Math.min(this.#servers.length, 2);
    const silenceMillis = Math.min(silence, LONGEST_TIMER_MILLIS - waitMillis);
    return { method, target, headers, body, silenceMillis, waitMillis, signal };
  }
}

/** @param {string | readonly string[]} urls */
export function serverUrls(urls) {
  const all = typeof urls === "string" ? urls.split(",") : urls;
  if (all.length === 0) throw invalid(`no server is named; give a URL such as ${DEFAULT_URL}`);
  return all.map((given) => {
    const text = given.trim();
    let url;
    try {
      // In a page, a path such as "/loam" is on the page's own server.
      const page = /^\.{0,2}\//.test(text) ? globalThis.location?.href : undefined;
      url = new URL(
        page || text.includes("://") || text[0] === "/" ? text : `http://${text}`,
        page,
      );
    } catch {
      // It is refused below, in words that do not show a password.
    }
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
      throw invalid(`a server's URL is like ${DEFAULT_URL}, with no user or query`);
    }
    return url.origin + url.pathname.replace(/\/+$/, "");
  });
}

/**
 * A function that fetches its token fails while the network is down, which must not end a stream.
 * @param {Exclude<Settings["token"], string | undefined>} source
 */
async function askFor(source) {
  let token;
  try {
    token = await source();
  } catch (cause) {
    const message = `the function for the token has failed (${cause}); nothing was sent`;
    throw Object.assign(new LoamError("unavailable", message), { cause });
  }
  return checkedToken(token);
}

/** @param {string | null | undefined} token */
function checkedToken(token) {
  if (token && !/^[!-~]+$/.test(token)) {
    throw invalid("the token holds a space or a character that no token has");
  }
  return token ?? undefined;
}

/** @param {string} body */
function checkSize(body) {
  if (body.length > MAX_REQUEST_BYTES / 3 && new Blob([body]).size > MAX_REQUEST_BYTES) {
    throw new LoamError("limit", "the data is past the limit of 32 MiB for one request or commit");
  }
}

/**
 * @param {LoamError} refusal
 * @param {Request} request
 * @param {Miss[]} earlier
 * @returns {Miss}
 */
function missOrThrow(refusal, request, earlier) {
  // Only a proxy answers 502, when its own connection to the server is refused or cut.
  if (refusal.status === 502) return { how: "unanswered", cause: refusal.message };
  if (refusal.kind === "unavailable") return { how: "turned away", cause: refusal.message };
  if (refusal.kind === "outcome_unknown") return { how: "undecided", cause: refusal.message };
  // A denial comes before the store is asked, so it settles no earlier try.
  const isOpen = refusal.kind === "denied" && isInDoubt(request, earlier);
  throw isOpen ? givenUp(request, earlier, refusal.message) : refusal;
}

/**
 * @param {Request} request
 * @param {Miss[]} misses
 */
const isInDoubt = (request, misses) =>
  request.effect !== "read" &&
  misses.some(({ how }) => how === "unanswered" || how === "undecided");

/**
 * @param {Request} request
 * @param {Miss[]} misses
 * @param {string} cause
 */
function givenUp(request, misses, cause) {
  if (!isInDoubt(request, misses)) {
    const origin = globalThis.location?.origin;
    const remedy = `check that the server is running${origin ? `, and allows ${origin}` : ""}`;
    return new LoamError("unavailable", `${cause}; nothing was changed; ${remedy}`);
  }
  const last = misses[misses.length - 1];
  const unconfirmed =
    `outcome unknown: the write may have been sent, but was not confirmed (${cause}); ` +
    "read the key before you repeat it";
  return new LoamError("outcome_unknown", last.how === "undecided" ? last.cause : unconfirmed);
}
