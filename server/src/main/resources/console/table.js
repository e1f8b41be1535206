// An object's members or a list's items as a table, which the server filters, sorts and pages.

import { link, remember } from "./address.js";
import { call, get, nullIfMissing, patient, send } from "./api.js";
import { target } from "./client/keys.js";
import { button, byId, element, enable, setText } from "./dom.js";
import { onSubmit } from "./forms.js";
import { Grid } from "./grid.js";
import { addIndex } from "./policy.js";
import { Scan } from "./scan.js";
import { extent, fieldsIn, quote, same, spell, split, typedKey } from "./words.js";
import { Writer } from "./writes.js";

const NAME = ":name";

const grid = new Grid(byId("table-results"), ({ name }) => name, heading);
const scan = new Scan("table", read, draw);
const writer = new Writer(patient);

/** What is asked for: the `key`, and the `filter`, `columns`, `sort` and `reverse` as typed. */
let wanted = null;
/** The cursors of the pages up to the present one. */
let cursors = [""];
/** The key's metadata as last read. */
let stat = null;
/** The last reading: the `find` that it ran, its `page`, and the `stat` from just before it. */
let shown = null;

export function enter(key, settings) {
  const [filter, columns, sort, reverse] = ["filter", "columns", "sort", "reverse"].map(
    (name) => settings.get(name) ?? "",
  );
  byId("table-key").value = spell(key);
  byId("table-filter").value = filter;
  byId("table-columns").value = columns;
  if (!same(wanted, { key, filter, columns, sort, reverse })) {
    want({ key, filter, columns, sort, reverse });
  }
}

function want(settings) {
  if (!same(settings.key, wanted?.key)) draw(null);
  wanted = settings;
  const { key, ...rest } = wanted;
  remember("table", key, rest);
  turnTo([""]);
}

function turnTo(pages) {
  cursors = pages;
  scan.restart();
}

export async function refresh() {
  const { key } = wanted;
  const found = await get(target("/v1/tree", key, { stat: true })).catch(nullIfMissing);
  if (key !== wanted.key) return;
  stat = found;
  if (scan.isPending || stat?.revision !== shown?.stat?.revision) scan.poll();
}

async function read() {
  const [{ key, filter, columns, sort, reverse }, cursor, seen] = [wanted, cursors.at(-1), stat];
  const where = filter ? await split(filter) : [];
  const find = { key, where, sort, reverse: reverse !== "", fields: fieldsIn(columns) };
  const page = await call("table", { ...find, cursor }, patient);
  const counting = target("/v1/tree", key, { find: true, count: true, where });
  const count = where.length > 0 ? (await get(counting, patient)).count : null;
  return { find, page, count, stat: seen };
}

function heading(column) {
  const field = column === NAME ? "" : column;
  const isSorted = shown.find.sort === field;
  const direction = shown.find.reverse ? "descending" : "ascending";
  const sortBy = () => {
    const isFlip = wanted.sort === field && !wanted.reverse;
    want({ ...wanted, sort: field, reverse: isFlip ? "1" : "" });
  };
  const label = { [NAME]: "name", ".": "value" }[column] ?? column;
  return { content: button(label, sortBy, "quiet"), ariaSort: isSorted ? direction : null };
}

/** Returns a string's JSON, which may be cut short, without its quotes. Other escapes stay. */
const unquoted = (json) => json.replace(/\\(")|(\\.)|"/g, "$1$2");

/** Text stands without its quotes unless it is empty, and is told from a number by its colour. */
function cell({ type, json }) {
  const text = (type === "string" && unquoted(json)) || json;
  return element("span", { className: `type-${type}`, title: json }, text);
}

function draw(reading) {
  shown = reading;
  const { find, page, count } = reading ?? {};
  const columns = new Map();
  columns.set(NAME, ({ name }) => link("tree", [...find.key, name], quote(name)));
  page?.columns.forEach((column, at) => {
    if (column !== NAME) columns.set(column, ({ cells }) => cells[at] && cell(cells[at]));
  });
  grid.show(page?.rows ?? [], page ? columns : {}, page ? "Nothing matches." : "");
  byId("table-columns").placeholder = page?.columns.join(", ") ?? "";
  byId("table-tools").hidden = !page;
  byId("table-index").hidden = !page?.index.length;
  if (!page) return;
  const matching = count === null ? "" : `${count.toLocaleString()} of `;
  const all = reading.stat ? extent(reading.stat) : "";
  setText(byId("table-count"), `Page ${cursors.length} · ${matching}${all}`);
  setText(byId("index-fields"), page.index.join(", "));
  enable(byId("table-back"), cursors.length > 1);
  enable(byId("table-next"), page.next !== null);
}

/** Saves all the matches, with the columns that were named, or else with all that they have. */
async function download() {
  const { key } = shown.find;
  const body = JSON.stringify({ ...shown.find, cursor: "" });
  const csv = await send({ target: "/console/api/csv", body }, patient);
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  element("a", { href, download: `${key.at(-1) ?? "store"}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

onSubmit(byId("table-form"), byId("table-problem"), async () => {
  const key = await typedKey(byId("table-key").value);
  const { sort, reverse } = same(key, wanted.key) ? wanted : { sort: "", reverse: "" };
  const [filter, columns] = [byId("table-filter").value, byId("table-columns").value];
  want({ key, filter, columns, sort, reverse });
});
onSubmit(byId("table-download"), byId("table-tool-problem"), download);
onSubmit(byId("table-index"), byId("table-tool-problem"), async () => {
  await addIndex(shown.find.key, shown.page.index, writer);
  scan.restart();
});
byId("table-back").onclick = () => {
  if (cursors.length > 1) turnTo(cursors.slice(0, -1));
};
byId("table-next").onclick = () => {
  // The next page's cursor is known only once this one has been read.
  if (!scan.isPending) turnTo([...cursors, shown.page.next]);
};
