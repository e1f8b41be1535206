// The dialogs that add, move, delete and give a lifetime.

import { fragment } from "./address.js";
import { call, nullIfMissing, patient } from "./api.js";
import { hint, setText } from "./dom.js";
import { ask, checkbox, choice, field } from "./forms.js";
import { offerUndo, undoableShare } from "./revert.js";
import { extent, isBranch, spell, split } from "./words.js";
import { isConflict, withValue } from "./writes.js";

const LIFETIMES = {
  sticky: "sticky: until deleted",
  ttl: "ttl: for a time",
  idle: "idle: while it is used",
};

function lifetimeFields(choices, chosen, span) {
  const kind = choice("Lifetime", "kind", choices, chosen);
  const duration = field("Duration, such as 30s, 5m or 7d", "input", { name: "span", value: span });
  kind.onchange = () => (duration.hidden = !["ttl", "idle"].includes(kind.lastChild.value));
  kind.onchange();
  return [kind, duration];
}

function lifetime({ kind, span }) {
  if (!kind?.value) return {};
  return kind.value === "sticky" ? { ttl: "never" } : { [kind.value]: span.value };
}

const BY_POLICY = { "": "as the parent's policy says", ...LIFETIMES };

/** For a promise's catch: explains a condition that failed, which may be because the key is gone. */
const explain = (key, otherwise) => async (failure) => {
  if (!isConflict(failure)) throw failure;
  const isGone = key !== null && (await call("node", { key }).catch(nullIfMissing)) === null;
  const gone = "is gone: it has expired, or was deleted. Nothing was done.";
  throw new Error(isGone ? `${spell(key)} ${gone}` : otherwise(), { cause: failure });
};

/** Beneath a list only this condition will do, since any change can give an index to another item. */
const unchanged = (key, node) => ({ key, revision: node.revision });

const changed = () => "It has changed meanwhile, so nothing was done.";
const taken = () => "That name is taken.";
const takenOrChanged = () => "That name is taken, or the list has changed meanwhile.";

export function askToAdd(key, node) {
  // Without this condition, a parent that has expired meanwhile would come back sticky.
  const parent = node ? [node.list ? unchanged(key, node) : { key, exists: true }] : [];
  const value = field("Value, as JSON", "textarea", { name: "json", rows: 4, required: true });
  if (node?.type === "list") {
    const action = ({ json }, writer) =>
      writer
        .commit(withValue({ op: "append", key }, json.value), ...parent)
        .catch(explain(key, changed));
    ask({ title: `Append to ${spell(key)}`, content: [value], verb: "Append", action });
    return;
  }
  ask({
    title: `Add to ${spell(key) || "the store"}`,
    content: [
      field("Name", "input", { name: "member", required: true }),
      value,
      ...(node?.list ? [] : lifetimeFields(BY_POLICY, "", "1h")),
    ],
    verb: "Add",
    async action(fields, writer) {
      const added = [...key, fields.member.value];
      const put = withValue({ op: "put", key: added, ...lifetime(fields) }, fields.json.value);
      await writer
        .commit(put, { key: added, exists: false }, ...parent)
        .catch(explain(node && key, node?.list ? takenOrChanged : taken));
      location.hash = fragment("tree", added);
    },
  });
}

/** Stores the text of an edit whose key has gone, with a lifetime that the user must choose. */
export function askToRecreate(key, text, done) {
  const [kind, duration] = lifetimeFields({ "": "choose one", ...LIFETIMES }, "", "1h");
  kind.lastChild.required = true;
  ask({
    title: `Create ${spell(key)} again`,
    content: [hint("Its lifetime, and those of its members, went with it."), kind, duration],
    verb: "Create",
    async action(fields, writer) {
      const put = withValue({ op: "put", key, ...lifetime(fields) }, text);
      await writer.commit(put, { key, exists: false }).catch(explain(null, taken));
      done();
    },
  });
}

export function askToExpire(key, node) {
  ask({
    title: `Lifetime of ${spell(key)}`,
    content: lifetimeFields(LIFETIMES, node.lifetime, node.duration ?? "1h"),
    verb: "Set",
    action: (fields, writer) =>
      writer
        .commit(JSON.stringify({ op: "expire", key, ...lifetime(fields) }), { key, exists: true })
        .catch(explain(key, changed)),
  });
}

export function askToMove(key, node) {
  const { to, copy, confirm } = ask({
    title: `Move or rename ${spell(key)}`,
    content: [
      field("New key", "input", { name: "to", value: spell(key), required: true }),
      checkbox("Leave the original where it is", "copy"),
      checkbox("Replace what is at the new key", "replace"),
    ],
    verb: "Move",
    transport: patient,
    async action({ replace }, writer) {
      const target = await split(to.value);
      const op = copy.checked ? "copy" : "move";
      const conditions = [
        node.list ? unchanged(key, node) : { key, exists: true },
        ...(replace.checked ? [] : [{ key: target, exists: false }]),
      ];
      await writer
        .commit(JSON.stringify({ op, key, target, replace: replace.checked }), ...conditions)
        .catch(explain(key, node.list ? takenOrChanged : taken));
      location.hash = fragment("tree", target);
    },
  });
  copy.onchange = () => setText(confirm, copy.checked ? "Copy" : "Move");
  // Typing then replaces the last name, which renames the node.
  to.setSelectionRange(to.value.length - spell(key.slice(-1)).length, to.value.length);
}

const UNDO_REMARKS = {
  all: "You can undo this.",
  part: "An undo would not bring back the parts that keep no history.",
  none: "This cannot be undone.",
};

export function askToDelete(key, node) {
  const content = isBranch(node) ? `It holds ${extent(node)}. ` : "";
  const remark = hint(content);
  const undoable = undoableShare(node.list ?? key);
  undoable.then((share) => remark.append(UNDO_REMARKS[share]));
  /** @type {object} */
  let condition = unchanged(key, node);
  ask({
    title: `Delete ${spell(key)}?`,
    content: [remark],
    verb: "Delete",
    className: "danger",
    async action({ confirm }, writer) {
      // A subtree that is written all the time is never still as it was shown.
      const offerAnyway = () => {
        condition = { key, exists: true };
        confirm.textContent = "Delete anyway";
        return changed();
      };
      const { revision } = await writer
        .commit(JSON.stringify({ op: "delete", key }), condition)
        .catch(explain(key, node.list ? changed : offerAnyway));
      undoable.then((share) => share !== "none" && offerUndo(key, node.list, revision));
      location.hash = fragment("tree", key.slice(0, -1));
    },
  });
}
