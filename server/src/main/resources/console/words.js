// Keys and queries as a shell spells them.

import { call, pathOf } from "./api.js";
import { code, element } from "./dom.js";

/** Returns a line's words. The server splits it, so that quotes mean what they do in `loam --shell`. */
export const split = async (line) => (await call("words", { line })).words;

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

/** Returns the fragment that shows a key in a view. */
export const fragment = (view, key) => pathOf(`#${view}`, key);

export const link = (view, key) => element("a", { href: fragment(view, key) }, code(spell(key)));
