// Keys and queries as a shell spells them.

import { call, session } from "./api.js";

/** Returns a line's words. The server splits it, so that quotes mean what they do in `loam --shell`. */
export const split = async (line) => (await call("words", { line })).words;

/** Returns the key that was typed into a field. An empty field stands for all that the token sees. */
export const typedKey = async (text) => (text.trim() === "" ? session.scope : split(text));

/** Returns the word that splits into this name. What is invisible is spelled out. */
export function quote(name) {
  const invisible = /[\p{Cc}\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/gu;
  if (name.search(invisible) < 0 && !name.includes("'")) {
    return /^[^\s"\\#][^\s"\\]*$/.test(name) ? name : `'${name}'`;
  }
  const hex = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `$'${name.replace(/['\\]/g, "\\$&").replace(invisible, hex)}'`;
}

export const spell = (key) => key.map(quote).join(" ");

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export const startsWith = (key, prefix) => same(key.slice(0, prefix.length), prefix);

/** Returns a count with its unit, such as "1 item" or "2,000 items". */
export const counted = (count, unit) =>
  `${count.toLocaleString()} ${unit}${count === 1 ? "" : "s"}`;

export const isBranch = (node) => node?.type === "object" || node?.type === "list";

/** Returns a node's size in words. */
export const extent = ({ type, size }) =>
  counted(size, { object: "member", list: "item" }[type] ?? "byte");

/** Returns the fields in a list such as `size, owner.city`. A backslash protects a comma. */
export const fieldsIn = (text) =>
  (text.match(/(\\.|[^,])+/g) ?? []).map((field) => field.trimStart()).filter((field) => field);
