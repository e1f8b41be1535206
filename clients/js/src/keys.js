// Keys and durations as the HTTP API spells them.

import { invalid } from "./errors.js";

/**
 * A key's names, or one name alone. An integer stands for its digits, as a list's index does.
 * @typedef {string | readonly (string | number)[]} Key
 */

/**
 * Milliseconds, or text such as "1h30m".
 * @typedef {number | string} Duration
 */

/**
 * A revision, a time, or text as loam takes it, such as "2h" for two hours ago.
 * @typedef {number | Date | string} When
 */

/**
 * A parameter that is true is a switch, false or undefined is left out, and an array is repeated.
 * @typedef {Record<string, string | number | boolean | readonly string[] | undefined>} Parameters
 */

/** @type {Record<string, number>} */
const UNIT_MILLIS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION_PART = /(\d+)(ms|s|m|h|d)/g;
const UNRESERVED = /^[\w-]+$/;

/**
 * @param {Key} key
 * @returns {string[]}
 */
export function names(key) {
  if (typeof key === "string") return [key];
  if (!Array.isArray(key)) throw invalid("a key is a name, or an array of names");
  return key.map((name) => {
    if (typeof name === "string") return name;
    if (Number.isSafeInteger(name)) return `${name}`;
    throw invalid(`a name must be a string or an integer, not ${String(name)}`);
  });
}

/**
 * Refuses an empty key, so that a slip such as delete([]) cannot cost the whole tree.
 * @param {Key} key
 */
export function belowRoot(key) {
  const all = names(key);
  if (all.length === 0) throw invalid("the key has no name; give at least one");
  return all;
}

/**
 * Returns what stands for a key in a Map.
 * @param {string[]} key
 */
export const keyId = (key) => JSON.stringify(key);

/**
 * Returns a route's target for a key.
 * @param {string} route
 * @param {Key} key
 * @param {Parameters} [parameters]
 */
export function target(route, key, parameters) {
  const all = names(key);
  let path = route;
  let query = "";
  // A browser takes "." and ".." for steps along a path, however they are escaped.
  if (all.some((name) => name === "." || name === "..")) {
    for (const name of all) query += `&key=${escaped(name)}`;
  } else {
    for (const name of all) path += `/${escaped(name)}`;
    // The server passes over one slash at the end.
    if (all.at(-1) === "") path += "/";
  }
  for (const name in parameters) {
    for (const value of [parameters[name]].flat()) {
      if (value === true) query += `&${name}`;
      else if (value !== false && value !== undefined) query += `&${name}=${escaped(`${value}`)}`;
    }
  }
  return query ? `${path}?${query.slice(1)}` : path;
}

/** @param {string} text */
function escaped(text) {
  try {
    return UNRESERVED.test(text) ? text : encodeURIComponent(text);
  } catch {
    throw invalid("the text is not Unicode: it holds half of a surrogate pair");
  }
}

/** @param {Duration} duration */
export function millis(duration) {
  if (typeof duration === "number" && duration >= 0) return duration;
  if (typeof duration !== "string" || !duration || duration.replace(DURATION_PART, "")) {
    throw invalid(`${duration} is not a duration; give milliseconds, or text such as "1h30m"`);
  }
  const parts = [...duration.matchAll(DURATION_PART)];
  return parts.reduce((sum, [, count, unit]) => sum + Number(count) * UNIT_MILLIS[unit], 0);
}

/**
 * @template T
 * @param {Duration | T} duration
 */
export const durationText = (duration) =>
  typeof duration === "number" ? `${Math.round(duration)}ms` : duration;

/** @param {When | undefined} when */
export const whenText = (when) => (when instanceof Date ? when.toISOString() : when?.toString());

/** @param {string | null | undefined} text */
export const optionalDate = (text) => (text ? new Date(text) : undefined);
