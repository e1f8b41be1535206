// The editor of the selected node's JSON.

import { call, nullIfMissing } from "./api.js";
import { askToRecreate } from "./dialogs.js";
import { byId, hint, setText } from "./dom.js";
import * as drafts from "./drafts.js";
import { ask, checkbox, onSubmit, showProblem } from "./forms.js";
import { same, spell } from "./words.js";
import { Doubt, isConflict, parseTyped, Writer, withValue } from "./writes.js";

const form = byId("editor");
let key = [];
/** The node as last read: null if it is missing, and undefined until that is known. */
let node;

/** Tells of "saved", after which all that was read before is out of date, and of "ended". */
export const edits = new EventTarget();

const draft = () => drafts.at(key);

/** An item takes every new revision of its list, so a new revision may hold the same text. */
const holds = (found, revision, text) =>
  found.revision === revision || (found.whole && found.text === text);

/** Shows the draft of a key, if there is one. The past, for which the key is null, has none. */
export function open(chosen) {
  if (!same(chosen, key) && !drafts.isUnsaved(key) && !draft()?.inDoubt) drafts.end(key);
  key = chosen;
  byId("draft").value = draft()?.text ?? "";
  showProblem(byId("edit-problem"), null);
}

export function begin() {
  if (!draft()) drafts.begin(key, node);
  open(key);
  draw(node);
  byId("draft").focus();
}

export function draw(found) {
  node = found;
  const isEditing = draft() !== undefined;
  // Until a save has been answered, a change may be that very save.
  const isKnown = isEditing && node !== undefined && !draft().inDoubt;
  const isGone = isKnown && node === null;
  const hasChanged = isKnown && node !== null && !holds(node, draft().revision, draft().base);
  form.hidden = !isEditing;
  byId("facts").hidden = byId("actions").hidden = isEditing;
  byId("value").hidden = isEditing && !hasChanged;
  byId("save").hidden = isGone;
  byId("recreate").hidden = !isGone;
  byId("overwrite").hidden = !hasChanged || !node.whole;
  const changed = "This node has changed since you began. What it holds now is below your edit.";
  const gone = "This key is gone: it has expired, or was deleted. Your text is kept here.";
  setText(byId("conflict"), isGone ? gone : hasChanged ? changed : "");
}

function end(ended) {
  const hadFocus = same(ended.key, key) && !byId("tree-view").hidden;
  drafts.end(ended.key);
  edits.dispatchEvent(new Event("ended"));
  if (hadFocus) byId("tree").focus();
}

/** Sends a save. If its outcome stays unknown, the draft keeps it, to be settled first. */
async function deliver(edit, attempt, triesLeft = 5) {
  const { text, revision, replaced, omitted } = attempt;
  const body = withValue({ key: edit.key, revision, omitted }, text);
  edit.writer ??= new Writer();
  edit.inDoubt = attempt;
  try {
    const saved = await edit.writer.send("/console/api/save", body);
    Object.assign(edit, { base: text, revision: saved.revision, omitted, inDoubt: null });
    edits.dispatchEvent(new Event("saved"));
  } catch (failure) {
    if (!(failure instanceof Doubt)) edit.inDoubt = null;
    if (!isConflict(failure)) throw failure;
    const now = await call("node", { key: edit.key }).catch(nullIfMissing);
    if (triesLeft === 0 || !now || !holds(now, revision, replaced)) {
      throw new Error("Not saved: it has changed since you began.");
    }
    await deliver(edit, { ...attempt, revision: now.revision }, triesLeft - 1);
  }
}

/** Saves the text as it is now. The editor stays open if more has been typed by the end. */
async function save(edit, overruled = {}) {
  const { text, inDoubt } = edit;
  if (inDoubt) await deliver(edit, inDoubt);
  if (inDoubt?.text !== text) {
    const { revision, base, omitted } = edit;
    await deliver(edit, { text, revision, replaced: base, omitted, ...overruled });
  }
  if (edit.text === text) end(edit);
}

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Returns the paths of the members that the edit has carried along, and that have gone since. */
function goneMembers(base, mine, theirs) {
  if (![base, mine, theirs].every(isObject)) return [];
  return Object.keys(mine)
    .filter((name) => Object.hasOwn(base, name))
    .flatMap((name) =>
      Object.hasOwn(theirs, name)
        ? goneMembers(base[name], mine[name], theirs[name]).map((path) => [name, ...path])
        : [[name]],
    );
}

/** Overrules the change that is on screen, for this one save. A further one is a conflict again. */
async function overwrite(edit) {
  const shown = { revision: node.revision, replaced: node.text };
  const gone = goneMembers(JSON.parse(edit.base), parseTyped(edit.text), JSON.parse(node.text));
  if (gone.length === 0) return save(edit, { ...shown, omitted: [] });
  ask({
    title: "Some members are gone",
    content: [
      hint(`These have expired or were deleted while you edited: ${gone.map(spell).join(", ")}.`),
      checkbox("Bring them back. They will be sticky, unless a policy says otherwise.", "back"),
    ],
    verb: "Overwrite",
    className: "danger",
    action: ({ back }) => save(edit, { ...shown, omitted: back.checked ? [] : gone }),
  });
}

onSubmit(form, byId("edit-problem"), (pressed) =>
  pressed === byId("overwrite") ? overwrite(draft()) : save(draft()),
);
byId("recreate").onclick = () => {
  const edit = draft();
  askToRecreate(key, edit.text, () => end(edit));
};
byId("discard").onclick = () => end(draft());
byId("draft").oninput = ({ target }) => {
  draft().text = target.value;
  drafts.show();
};
byId("draft").onkeydown = (event) => {
  if (event.key === "Escape" && !drafts.isUnsaved(key) && !form.ariaBusy) end(draft());
};
