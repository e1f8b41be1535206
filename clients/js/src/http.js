// One try at one HTTP request: the contract, and its implementation on fetch.

/**
 * @typedef {object} Message
 * @property {string} method
 * @property {string} target the path and the query, beneath the server's URL
 * @property {Record<string, string>} headers
 * @property {string | undefined} body
 * @property {number} silenceMillis how long the server may send nothing
 * @property {number} waitMillis how much longer it may hold a reply, or a stream's next event, back
 * @property {AbortSignal | undefined} signal
 */

/**
 * @typedef {object} Reply
 * @property {number} status
 * @property {(name: string) => string | undefined} header takes a name in lower case
 * @property {string} text
 */

/**
 * A reply whose body is yet to be read. Ending the iteration, or the signal, hangs up.
 * @typedef {Omit<Reply, "text"> & {chunks: AsyncIterable<string>}} OpenReply
 */

/**
 * A way to reach servers. Every failure of the network is a NetworkFailure.
 * @typedef {object} Http
 * @property {(server: string, message: Message) => Promise<Reply>} send
 * @property {(server: string, message: Message) => Promise<OpenReply>} open
 * @property {() => void} close ends the idle connections
 */

export class NetworkFailure extends Error {
  /**
   * @param {unknown} cause
   * @param {"unsent" | "unanswered"} how unsent only if the server cannot have got the request
   */
  constructor(cause, how) {
    super(cause instanceof Error ? cause.message : String(cause), { cause });
    this.how = how;
  }
}

/**
 * Reads the rest of a reply.
 * @param {OpenReply} reply
 * @returns {Promise<Reply>}
 */
export async function whole({ status, header, chunks }) {
  let text = "";
  for await (const chunk of chunks) text += chunk;
  return { status, header, text };
}

/**
 * Fetch does not tell whether a request that failed was sent, so each counts as unanswered.
 * @type {Http}
 */
export const fetchHttp = {
  async send(server, message) {
    const silenceMillis = message.silenceMillis + message.waitMillis;
    return whole(await openWithFetch(server, { ...message, silenceMillis, waitMillis: 0 }));
  },
  open: openWithFetch,
  close() {},
};

/**
 * @param {string} server
 * @param {Message} message
 * @returns {Promise<OpenReply>}
 */
async function openWithFetch(server, message) {
  const { method, target, headers, body, silenceMillis, waitMillis, signal } = message;
  const connection = new AbortController();
  const hangUp = () => {
    signal?.removeEventListener("abort", hangUp);
    connection.abort();
  };
  signal?.addEventListener("abort", hangUp);

  /** @type {<T>(step: Promise<T>, millis: number) => Promise<T>} */
  const inTime = async (step, millis) => {
    const timer = setTimeout(() => connection.abort(new Error("timed out")), millis);
    try {
      return await step;
    } catch (failure) {
      hangUp();
      throw new NetworkFailure(failure, "unanswered");
    } finally {
      clearTimeout(timer);
    }
  };

  /** @type {RequestInit} */
  const options = { method, headers, body, signal: connection.signal, cache: "no-store" };
  const response = await inTime(fetch(server + target, options), silenceMillis);

  async function* chunks() {
    const reader = response.body?.getReader();
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    try {
      while (reader) {
        const { done, value } = await inTime(reader.read(), silenceMillis + waitMillis);
        if (done) return;
        yield decoder.decode(value, { stream: true });
      }
    } finally {
      hangUp();
    }
  }

  const header = (/** @type {string} */ name) => response.headers.get(name) ?? undefined;
  return { status: response.status, header, chunks: chunks() };
}
