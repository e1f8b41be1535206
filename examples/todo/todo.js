// The page draws only what the mirror holds, so its own changes and everybody else's look alike.

import { Client } from "loam";

/** @typedef {{text: string, done: boolean}} Item */
/** @typedef {import("loam").Mirror<Record<string, Item>>} List */

/** @type {(selector: string, parent?: ParentNode) => any} */
const $ = (selector, parent = document) => parent.querySelector(selector);

/**
 * Runs a user's action, and shows why if it fails.
 * @param {() => Promise<unknown>} action
 */
async function attempt(action) {
  $("#problem").textContent = "";
  await action().catch((failure) => ($("#problem").textContent = failure.message));
}

/**
 * @param {HTMLFormElement} form
 * @param {() => Promise<unknown>} action
 */
function onSubmit(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(action);
  };
}

/**
 * @param {Client} db
 * @param {string} id
 */
function newRow(db, id) {
  const row = $("template").content.firstElementChild.cloneNode(true);
  const key = ["todo", id];
  row.dataset.id = id;
  $("button", row).onclick = () => attempt(() => db.delete(key));
  $("input", row).onclick = (/** @type {Event} */ event) => {
    const done = $("input", row).checked;
    event.preventDefault();
    // A plain set would bring back an item that somebody has just deleted.
    attempt(() => db.update(async (tx) => (await tx.has(key)) && tx.merge(key, { done })));
  };
  return row;
}

/**
 * @param {Client} db
 * @param {List} list
 */
function draw(db, list) {
  const items = list.value ?? {};
  // Rows stay in place, so that a change from elsewhere does not take the focus away.
  const rows = new Map([...$("ul").children].map((row) => [row.dataset.id, row]));
  for (const [id, row] of rows) if (!Object.hasOwn(items, id)) row.remove();
  let next = $("ul").firstElementChild;
  for (const id of Object.keys(items).sort()) {
    const row = rows.get(id) ?? newRow(db, id);
    $("span", row).textContent = items[id]?.text;
    $("input", row).checked = items[id]?.done;
    if (row === next) next = row.nextElementSibling;
    else $("ul").insertBefore(row, next);
  }
  const leftCount = Object.values(items).filter((item) => !item?.done).length;
  $("#status").textContent = `${leftCount} left, ${list.isLive ? "live" : "offline"}`;
  $("main").hidden = Boolean(list.error);
  $("#sign-in").hidden = !list.error;
  if (list.error) $("#problem").textContent = list.error.message;
}

/** @param {Client} db */
async function add(db) {
  const text = $("#text").value;
  $("#text").value = "";
  // Names that start with the time sort oldest first.
  const id = `${Date.now()}-${Math.random().toString(36).slice(2, 8)}`;
  try {
    await db.set(["todo", id], { text, done: false });
  } catch (failure) {
    $("#text").value ||= text;
    throw failure;
  }
}

onSubmit($("#sign-in"), async () => {
  const db = new Client({ url: $("#server").value, token: $("#token").value.trim() });
  /** @type {List} */
  const list = await db.mirror("todo");
  $("ul").replaceChildren();
  list.subscribe(() => draw(db, list));
  onSubmit($("#add"), () => add(db));
  $("#clear").onclick = () => attempt(() => db.deleteAll("todo", { where: [["done", "=", true]] }));
  $("#text").focus();
});
