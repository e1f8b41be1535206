// Decides when the page reads again: at once when asked or after a commit, else every two seconds,
// since renewals, leases and metrics send no event. A hidden tab reads nothing.
//
// A page has one stream at a time, because a browser gives all its windows six connections to a
// server between them.

import { NO_ANSWER, openStream, refreshSoon, signals } from "./api.js";
import { LoamError } from "./client/errors.js";
import { sleep } from "./client/timing.js";
import { serverSentEvents } from "./client/watch.js";

const POLL_MILLIS = 2_000;
/** However busy the store is, its commits cause at most two readings in this time. */
const CALM_MILLIS = 300;
const UNWANTED = new Error("the stream is no longer wanted");
const LOST = new LoamError("unavailable", NO_ANSWER);

/**
 * A feed has a `target()`, and is told when its stream has `opened`, what to `take` from it, and when
 * it has `broken`. This one hangs up at the first commit, which spares the page a busy store's flood.
 */
const COMMITS = {
  target: () => "/console/api/changes",
  opened: refreshSoon, // Only now, so that no commit falls between the reading and the stream.
  take({ data }) {
    if (!data) return;
    hangUp();
    refreshSoon();
  },
  broken() {}, // The polling goes on, and tells of any trouble.
};

let feed = COMMITS;
let stream = new AbortController();

const hangUp = () => stream.abort(UNWANTED);

/** Gives the page's stream to a feed, or back to the commits. */
export function follow(wanted = COMMITS) {
  if (wanted !== feed) hangUp();
  feed = wanted;
}

/** Ends a stream that may look open although nothing comes through. It is opened again soon. */
export const distrustStream = () => stream.abort(LOST);

async function readStream(reading) {
  stream = new AbortController();
  const { signal } = stream;
  try {
    const reply = await openStream(reading.target(), signal);
    reading.opened(reply);
    for await (const event of serverSentEvents(reply.chunks)) {
      signal.throwIfAborted();
      reading.take(event);
    }
    throw LOST;
  } catch (failure) {
    if (signal.reason === UNWANTED) return;
    reading.broken(failure instanceof LoamError ? failure : LOST);
    await sleep(POLL_MILLIS);
  }
}

/** Calls `refresh` whenever it is due. */
export async function keepFresh(refresh) {
  const read = () => document.hidden || refresh();
  signals.addEventListener("stale", read);
  document.addEventListener("visibilitychange", () => (document.hidden ? hangUp() : read()));
  setInterval(read, POLL_MILLIS);
  for (;;) {
    if (!document.hidden) await readStream(feed);
    await sleep(CALM_MILLIS);
  }
}
