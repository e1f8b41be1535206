// Pauses and random ids.

/** A timer of a longer time would fire at once. */
export const LONGEST_TIMER_MILLIS = 2 ** 31 - 1;

/**
 * Waits, or rejects with the signal's reason.
 * @param {number} millis
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function sleep(millis, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const stop = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const wake = () => {
      signal?.removeEventListener("abort", stop);
      resolve();
    };
    const timer = setTimeout(wake, Math.min(millis, LONGEST_TIMER_MILLIS));
    signal?.addEventListener("abort", stop, { once: true });
  });
}

/**
 * Waits, and returns whether the time ran out before the signal came.
 * @param {number} millis
 * @param {AbortSignal} [signal]
 */
export const elapses = (millis, signal) =>
  sleep(Math.max(millis, 0), signal).then(
    () => true,
    () => false,
  );

/**
 * Returns ever longer pauses, scattered so that rivals do not keep meeting.
 * @param {number} count how many pauses came before
 * @param {number} longestMillis
 */
export const backoff = (count, longestMillis) =>
  (Math.min(4 * 2 ** count, longestMillis) * (1 + Math.random())) / 2;

/**
 * Returns 128 random bits or nearly so. A page that came over plain HTTP has no randomUUID.
 * @returns {string}
 */
export const randomId = () =>
  crypto.randomUUID?.() ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
