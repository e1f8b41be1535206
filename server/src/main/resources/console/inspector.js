// The selected node: its metadata, its value, and what can be done with it.

import { fragment } from "./address.js";
import { call, nullIfMissing, refreshSoon, session } from "./api.js";
import { askToAdd, askToDelete, askToExpire, askToMove } from "./dialogs.js";
import { byId, element, enable, facts, redraw, setText } from "./dom.js";
import * as editor from "./editor.js";
import { askToSetPolicy, describePolicy } from "./policy.js";
import { askToRevert } from "./revert.js";
import { countdownOf, local } from "./time.js";
import { extent, isBranch, quote, same } from "./words.js";

let key = [];
/** The revision at which it is shown, or null for the present. */
let at = null;
/** The node as last read: null if it is missing, and undefined until that is known. */
let node;

export function inspect(chosen, revision) {
  if (!same([chosen, revision], [key, at])) node = undefined;
  [key, at] = [[...chosen], revision];
  editor.open(at === null ? key : null);
  draw();
}

export async function refresh() {
  const asked = key;
  const found = await call("node", { key, at }).catch(nullIfMissing);
  if (asked !== key) return;
  node = found;
  draw();
}

/** Presses a button for its shortcut, which may come before the node has been read. */
export async function press(id) {
  if (node === undefined) await refresh();
  if (!session.readOnly && at === null) byId(id).click();
}

/** Follows a link for its shortcut. Where it leads may depend on the node, as an item's history does. */
export async function follow(id) {
  if (node === undefined) await refresh();
  byId(id).click();
}

function draw() {
  redraw(byId("path"), [key, at], () =>
    key.length === 0
      ? ["The whole store"]
      : key.flatMap((name, level) => [
          level === 0 ? "" : " ",
          element("a", { href: fragment("tree", key.slice(0, level + 1), { at }) }, quote(name)),
        ]),
  );
  redraw(byId("facts"), node ? { ...node, text: "" } : null, () => (node ? describe() : []));
  setText(byId("value"), node ? node.text + (node.whole ? "" : "…") : "");
  setText(byId("remark"), remark());
  const isChangeable = Boolean(node) && key.length > 0;
  enable(byId("edit"), isChangeable && node.whole);
  enable(byId("move"), isChangeable);
  enable(byId("expire"), isChangeable && !node.list);
  enable(byId("policy"), Boolean(node) && !node.list);
  enable(byId("delete"), isChangeable);
  enable(byId("add"), node === null || isBranch(node));
  byId("past").hidden = at === null;
  setText(byId("past-revision"), at ?? "");
  enable(byId("revert"), key.length > 0 && node !== undefined);
  byId("as-history").href = fragment("history", node?.list ?? key);
  byId("as-table").hidden = !isBranch(node) || at !== null;
  byId("as-table").href = fragment("table", key);
  editor.draw(node);
  byId("actions").hidden ||= at !== null;
}

function describe() {
  const own = node.duration ? `${node.lifetime} ${node.duration}` : node.lifetime;
  const lifetime = node.expires && !node.duration ? "ends with an ancestor" : own;
  const policy = describePolicy(node.policy);
  const hasSize = ["object", "list", "string", "bytes"].includes(node.type);
  return facts({
    Type: hasSize ? `${node.type}, ${extent(node)}` : node.type,
    Lifetime: node.expires ? [`${lifetime} `, countdownOf(node)] : lifetime,
    ...(policy && { Policy: policy }),
    Modified: node.revision > 0 ? local(node.modified) : "never",
    Revision: `${node.revision} (version ${node.version})`,
  });
}

function remark() {
  if (node === null) return `There ${at === null ? "is" : "was"} nothing at this key.`;
  if (node?.size === 0 && key.length === 0 && at === null)
    return "The store is empty. Press Add, or type a query below.";
  const inParts = isBranch(node) ? " Open it in the tree to edit a part." : "";
  if (node?.whole === false)
    return `This is only the start: the value is too large to show or edit whole.${inParts}`;
  return "";
}

editor.edits.addEventListener("saved", () => {
  // A reading that is under way may be older than the save, and would look like a conflict.
  key = [...key];
  node = undefined;
  draw();
  refreshSoon();
});
editor.edits.addEventListener("ended", draw);
byId("edit").onclick = editor.begin;
byId("add").onclick = () => askToAdd(key, node);
byId("expire").onclick = () => askToExpire(key, node);
byId("move").onclick = () => askToMove(key, node);
byId("policy").onclick = () => askToSetPolicy(key, node.policy);
byId("delete").onclick = () => askToDelete(key, node);
byId("revert").onclick = () => askToRevert(node?.list ?? key, Number(at));
byId("present").onclick = () => {
  location.hash = fragment("tree", key);
};
