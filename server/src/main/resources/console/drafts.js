// Edits that have yet to be saved. They outlast a look elsewhere, a reload, and their key.

import { link } from "./address.js";
import { session } from "./api.js";
import { byId, redraw } from "./dom.js";
import { startsWith } from "./words.js";

const STORED = "loam-drafts";

/** Each has its `key` and `text`, and the `base` text and `revision` that it began from. */
const drafts = new Map();

const unsaved = () => [...drafts.values()].filter(({ text, base }) => text !== base);

export const at = (key) => drafts.get(JSON.stringify(key));

export const isUnsaved = (key) => at(key)?.text !== at(key)?.base;

export function begin(key, { text, revision }) {
  drafts.set(JSON.stringify(key), { key, text, base: text, revision, omitted: [] });
}

export function end(key) {
  drafts.delete(JSON.stringify(key));
  show();
}

/** Lists the unsaved edits beneath every view. */
export function show() {
  const keys = unsaved().map(({ key }) => key);
  redraw(byId("drafts"), keys, () =>
    keys.length === 0 ? [] : ["Not saved:", ...keys.map((key) => link("tree", key))],
  );
}

/** Puts the edits aside for the next page of this tab. */
export function stash() {
  const plain = unsaved().map((draft) => ({ ...draft, writer: undefined, inDoubt: undefined }));
  drafts.clear();
  if (plain.length > 0) sessionStorage.setItem(STORED, JSON.stringify(plain));
}

/** Takes up those of the last page's edits that the present token could save. */
export function restore() {
  const stashed = JSON.parse(sessionStorage.getItem(STORED) ?? "[]");
  sessionStorage.removeItem(STORED);
  for (const draft of stashed) {
    const isAllowed = !session.readOnly && startsWith(draft.key, session.scope);
    if (isAllowed) drafts.set(JSON.stringify(draft.key), draft);
  }
  show();
}

/** Returns false if there are unsaved edits, and the user would rather keep them. */
export function discardAll() {
  if (unsaved().length > 0 && !confirm("Discard the edits that are not saved?")) return false;
  drafts.clear();
  return true;
}

addEventListener("beforeunload", (event) => unsaved().length > 0 && event.preventDefault());
addEventListener("pagehide", stash);
addEventListener("pageshow", ({ persisted }) => persisted && restore());
