// JSON that loses nothing: big numbers stay exact, and bytes are spelled {"$bytes": "BASE64"}.

import { invalid, LoamError } from "./errors.js";

const INTEGER = /^-?\d+$/;
const NUMBER = /^-?(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;
/** A double holds any number of up to 15 digits with an exponent of up to two. */
const MAY_BE_ROUNDED = /[\d.]{16}|\d[eE][+-]?\d{3}/;
const BYTES_NAME = /^\$+bytes$/;
const BASE64 = /^[A-Za-z0-9+/]*(?:[AQgw]==|[AEIMQUYcgkosw048]=)?$/;
/** Half of a surrogate pair, with which no stored string can start. */
const NUMBER_MARK = "\udc00";
/** The server knows the exact limit. This one only ends the walk over a value that holds itself. */
const MAX_DEPTH = 300;

/** A number with more digits than a `number` holds. It is stored as it is written. */
export class Decimal {
  /** @param {string} text */
  constructor(text) {
    if (typeof text !== "string" || !NUMBER.test(text)) {
      throw invalid(`${JSON.stringify(text)} is not the text of a JSON number`);
    }
    /** @readonly */
    this.text = text;
    Object.freeze(this);
  }

  toString() {
    return this.text;
  }
}

/** A value as it was when it was given, whatever its owner does to it afterwards. */
export class Frozen {
  /** @param {unknown} value */
  constructor(value) {
    /** @readonly */
    this.text = stringify(value);
  }
}

/**
 * Returns a `number` if that has the same value, and else a `bigint` or a Decimal.
 * @param {string} text
 * @returns {number | bigint | Decimal}
 */
export function exactNumber(text) {
  const number = Number(text);
  if (INTEGER.test(text)) return Number.isSafeInteger(number) ? number : BigInt(text);
  const isSame = Number.isFinite(number) && normalized(String(number)) === normalized(text);
  return isSame ? number : new Decimal(text);
}

/**
 * Spells a number's magnitude in the one way that all its spellings share.
 * @param {string} text
 */
function normalized(text) {
  const [, whole, fraction = "", exponent = "0"] = NUMBER.exec(text) ?? [];
  const digits = (whole + fraction).replace(/^0+/, "");
  const scale = digits.length - fraction.length + Number(exponent);
  return digits ? `${digits.replace(/0+$/, "")}e${scale}` : "0";
}

/**
 * Reads JSON as Loam writes it.
 * @param {string} text
 * @param {(text: string) => unknown} [parseNumber] makes every number but a safe integer
 * @returns {any}
 */
export function parse(text, parseNumber) {
  const marked = parseNumber || MAY_BE_ROUNDED.test(text) ? markNumbers(text) : text;
  if (marked === text && !text.includes('$bytes"')) return JSON.parse(text);
  return JSON.parse(marked, (_, value) => {
    if (typeof value === "string") {
      return value[0] === NUMBER_MARK ? (parseNumber ?? exactNumber)(value.slice(1)) : value;
    }
    const name = bytesName(value);
    if (name === undefined) return value;
    return name === "$bytes" ? fromBase64(value[name]) : { [name.slice(1)]: value[name] };
  });
}

/**
 * Turns numbers into marked strings, since Node 20 shows a reviver only the rounded number.
 * @param {string} text
 */
function markNumbers(text) {
  const token = /"|-?\d[\d.eE+-]*/g;
  let marked = "";
  let copied = 0;
  for (let found = token.exec(text); found; found = token.exec(text)) {
    if (found[0] === '"') {
      token.lastIndex = endOfString(text, found.index);
    } else if (!isSafeInteger(found[0])) {
      marked += `${text.slice(copied, found.index)}"${NUMBER_MARK}${found[0]}"`;
      copied = token.lastIndex;
    }
  }
  return copied ? marked + text.slice(copied) : text;
}

/**
 * The client computes with revisions and fences, which have 16 digits after a restore.
 * @param {string} text
 */
const isSafeInteger = (text) => INTEGER.test(text) && Number.isSafeInteger(Number(text));

/**
 * @param {string} text
 * @param {number} start
 */
function endOfString(text, start) {
  for (let quote = text.indexOf('"', start + 1); quote > 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

/**
 * Returns the one name of an object that spells bytes, or is an escape of such an object.
 * @param {any} value
 */
function bytesName(value) {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  const [name, other] = Object.keys(value);
  if (name === undefined || other !== undefined || !BYTES_NAME.test(name)) return undefined;
  const text = value[name];
  return typeof text === "string" && text.length % 4 === 0 && BASE64.test(text) ? name : undefined;
}

/** @param {string} text */
function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** @param {Uint8Array} bytes */
function toBase64(bytes) {
  let binary = "";
  for (let i = 0; i < bytes.length; i += 4096) {
    binary += Reflect.apply(String.fromCharCode, null, bytes.subarray(i, i + 4096));
  }
  return btoa(binary);
}

/**
 * Writes a value as JSON, and refuses what would come back as something else.
 * @param {unknown} value
 */
export const stringify = (value) => spell(value, 0);

/**
 * @param {unknown} value
 * @param {number} depth
 * @returns {string}
 */
function spell(value, depth) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "number") return spellNumber(value);
  if (typeof value === "boolean" || typeof value === "bigint" || value === null) return `${value}`;
  if (typeof value !== "object") throw unfit(typeof value);
  if (depth > MAX_DEPTH) {
    throw new LoamError(
      "limit",
      "the depth of a key and its value is past the limit of 256 levels",
    );
  }
  if (Array.isArray(value)) {
    let items = "";
    for (const item of value) items += (items && ",") + spell(item, depth + 1);
    return `[${items}]`;
  }
  if (isPlain(value)) return spellObject(value, depth);
  if (value instanceof Decimal || value instanceof Frozen) return value.text;
  if (value instanceof Uint8Array) return `{"$bytes":"${toBase64(value)}"}`;
  throw unfit(`a ${value.constructor?.name}`);
}

/**
 * Returns whether a value is an object of members, and no list, class's instance or scalar.
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
export function isPlain(value) {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  // Another frame or test sandbox has an Object.prototype of its own.
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/**
 * @param {Record<string, unknown>} object
 * @param {number} depth
 */
function spellObject(object, depth) {
  let members = "";
  let count = 0;
  let last = "";
  for (const name of Object.keys(object)) {
    // As for JSON.stringify, an optional member that is undefined is not there.
    if (object[name] === undefined) continue;
    members += `${count++ ? "," : ""}${JSON.stringify(name)}:${spell(object[name], depth + 1)}`;
    last = name;
  }
  const needsEscape = count === 1 && last[0] === "$" && bytesName({ [last]: object[last] });
  return needsEscape ? `{"$${members.slice(1)}}` : `{${members}}`;
}

/** @param {number} number */
function spellNumber(number) {
  if (!Number.isFinite(number)) throw invalid(`${number} is not a JSON number; store it as text`);
  // Written out, a large one would come back as a bigint.
  return Math.abs(number) > Number.MAX_SAFE_INTEGER ? number.toExponential() : `${number}`;
}

/** @param {string} what */
const unfit = (what) =>
  invalid(`cannot store ${what}; give JSON's types, a bigint, a Decimal or a Uint8Array`);
