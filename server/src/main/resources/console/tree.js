// The tree browser. It holds one page of each open object, however many members that has.

import { fragment, remember } from "./address.js";
import { isOutage, refreshSoon, session } from "./api.js";
import { Branch } from "./branch.js";
import { arrange, byId } from "./dom.js";
import { showProblem } from "./forms.js";
import * as inspector from "./inspector.js";
import { Pager, Row } from "./rows.js";
import { isBranch, quote, same, spell, startsWith } from "./words.js";

const tree = byId("tree");
let present;
/** The top of what is shown: that of the present, or of a key as it was. */
let root;
let selected = [];
/** A key to bring into view, or the branch whose first member is to be selected. */
let sought = null;
let turnedBranch = null;
let rows = [];
let parts = new Map();

const relative = (key) => key.slice(root.key.length);
const current = () => rows.find((row) => same(row.key, selected));
const branchAt = (key) => relative(key).reduce((branch, name) => branch?.open.get(name), root);

export function enter(key, settings) {
  present ??= new Branch(session.scope, null);
  const at = /^\d+$/.test(settings.get("at")) ? settings.get("at") : null;
  showProblem(byId("past-problem"), null);
  // Keys keep their history for different times, so the past is shown only from the key on.
  const top = key.slice(0, Math.max(session.scope.length, settings.get("top") ?? key.length));
  const shown = at === null ? present : new Branch(top, at);
  if (shown !== root) {
    root = shown;
    parts = new Map();
    draw();
  }
  sought = key;
  select(key);
  tree.focus();
}

export async function refresh() {
  const [wanted, turned] = [sought, turnedBranch];
  const asked = root;
  try {
    await Promise.all([root.load(wanted ? relative(wanted) : []), inspector.refresh()]);
  } catch (failure) {
    // A past that is not kept is an answer, and no sign of a stale page.
    if (asked === present || isOutage(failure)) throw failure;
    if (asked === root) showProblem(byId("past-problem"), failure);
    return;
  }
  draw();
  if (wanted && wanted === sought) {
    sought = null;
    current()?.element.scrollIntoView({ block: "nearest" });
  }
  if (turned && turned === turnedBranch) {
    turnedBranch = null;
    const first = turned.page?.members[0];
    move(rows.find((row) => same(row.key, first ? [...turned.key, first.name] : turned.key)));
  }
}

function draw() {
  const kept = new Map();
  const part = (kind, key, make) => {
    const id = JSON.stringify([kind, ...key]);
    kept.set(id, parts.get(id) ?? make());
    return kept.get(id);
  };
  const add = (key, node, branch) => {
    const depth = relative(key).length;
    const label = depth > 0 ? quote(key.at(-1)) : spell(key) || "store";
    const row = part("row", key, () => new Row(key, label, depth, { select, toggle }));
    row.show(node, branch !== undefined);
    if (!branch?.page || !isBranch(node)) return;
    if (branch.isPaged()) {
      part("pager", key, () => new Pager(branch, label, depth + 1, turnPage)).show();
    }
    for (const member of branch.page.members) {
      add([...key, member.name], member, branch.open.get(member.name));
    }
  };
  // A token's subtree that does not exist yet has a row all the same, to add to.
  const top = root === present && root.page === null ? { type: "object", size: 0 } : root.page;
  if (top) add(root.key, top, root);
  parts = kept;
  rows = [...kept.values()].filter((each) => each instanceof Row);
  const deepest = rows.reduce((most, row) => Math.max(most, relative(row.key).length), 1);
  tree.style.setProperty("--deepest", deepest);
  arrange(
    tree,
    [...kept.values()].map((each) => each.element),
  );
  markSelection();
}

function markSelection() {
  const chosen = current();
  for (const row of rows) row.element.ariaSelected = String(row === chosen);
  tree.setAttribute("aria-activedescendant", chosen?.element.id ?? "");
}

function select(key) {
  selected = key;
  // The header's link keeps leading to the present.
  if (root === present) remember("tree", key);
  else
    history.replaceState(
      null,
      "",
      fragment("tree", key, { at: root.at, top: `${root.key.length}` }),
    );
  markSelection();
  inspector.inspect(key, root.at);
  refreshSoon();
}

function move(row) {
  if (!row) return;
  select(row.key);
  row.element.scrollIntoView({ block: "nearest" });
}

function toggle(row) {
  if (row === rows[0] || row.element.ariaExpanded === null) return;
  const parent = branchAt(row.key.slice(0, -1));
  if (!parent.open.delete(row.key.at(-1))) parent.opened(row.key.at(-1));
  draw();
  refreshSoon();
}

/** Turns a branch's page, and may then select its first member. */
function turnPage(branch, turn, { select }) {
  turn();
  if (select) turnedBranch = branch;
  refreshSoon();
}

/** Turns a page of the nearest object at or above the selection that has several. */
function turnNearest(direction) {
  const pagers = [...parts.values()].filter((each) => each instanceof Pager);
  const branch = pagers.findLast((pager) => startsWith(selected, pager.branch.key))?.branch;
  if (branch) turnPage(branch, () => branch[direction](), { select: true });
}

const step = (by) => move(current() ? rows[rows.indexOf(current()) + by] : rows[0]);
const expansion = () => current()?.element.ariaExpanded;

const KEYS = {
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  Home: () => move(rows[0]),
  End: () => move(rows.at(-1)),
  ArrowRight: () => (expansion() === "false" ? toggle(current()) : expansion() && step(1)),
  ArrowLeft: () =>
    expansion() === "true"
      ? toggle(current())
      : move(rows.find((row) => same(row.key, selected.slice(0, -1)))),
  Enter: () => current() && toggle(current()),
  PageDown: () => turnNearest("forward"),
  PageUp: () => turnNearest("back"),
  e: () => inspector.press("edit"),
  a: () => inspector.press("add"),
  m: () => inspector.press("move"),
  p: () => inspector.press("policy"),
  h: () => inspector.follow("as-history"),
  t: () => (location.hash = fragment("table", selected)),
  l: () => inspector.press("expire"),
  Delete: () => inspector.press("delete"),
};

tree.addEventListener("keydown", (event) => {
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  if (event.target !== tree || isChord || !(event.key in KEYS)) return;
  event.preventDefault();
  KEYS[event.key]();
});

// On a narrow screen the editor takes room from the tree.
byId("edit").addEventListener("click", () =>
  current()?.element.scrollIntoView({ block: "nearest" }),
);
