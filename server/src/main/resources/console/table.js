// An object's members or a list's items as a table, which the server filters, sorts and pages.

import { link, remember } from "./address.js";
import { call, get, isOutage, nullIfMissing, patient, refreshSoon, send, session } from "./api.js";
import { target } from "./client/keys.js";
import { button, byId, element, enable, setText } from "./dom.js";
import { onSubmit, showProblem } from "./forms.js";
import { Grid } from "./grid.js";
import { addIndex } from "./policy.js";
import { asPathWord, counted, fieldsIn, quote, same, spell, split } from "./words.js";
import { Writer } from "./writes.js";

/** After a reading, the table rests this many times as long, so a busy store is not kept scanning. */
const REST_FACTOR = 10;
const NAME = ":name";

const grid = new Grid(byId("rows"), ({ name }) => name, heading);
const writer = new Writer(patient);

/** What is asked for: the `key`, and the `filter`, `columns`, `sort` and `reverse` as typed. */
let wanted = null;
/** The cursors of the pages up to the present one. */
let cursors = [""];
/** The last reading: the `find` that it ran, the `page`, and the `revision` that it saw. */
let shown = {};
let isReading = false;
let restsUntil = 0;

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
  if (!same(settings.key, wanted?.key)) draw({});
  wanted = settings;
  const { key, ...rest } = wanted;
  remember("table", key, rest);
  turnTo([""]);
}

function turnTo(pages) {
  cursors = pages;
  shown = { ...shown, revision: undefined };
  restsUntil = 0;
  byId("rows").ariaBusy = "true";
  refreshSoon();
}

export async function refresh() {
  const stat = await get(target("/v1/tree", wanted.key, { stat: true })).catch(nullIfMissing);
  const isCurrent = (stat?.revision ?? 0) === shown.revision;
  // A scan may take long, and is no sign of a stale page, so the header does not wait for it.
  if (!isCurrent && !isReading && performance.now() >= restsUntil) read(stat);
  byId("table-behind").hidden = isCurrent || isReading;
}

async function read(stat) {
  const [pages, started] = [cursors, performance.now()];
  const revision = stat?.revision ?? 0;
  isReading = true;
  try {
    const reading = await readPage(wanted, pages.at(-1), stat);
    if (pages === cursors) draw({ ...reading, revision });
    showProblem(byId("table-problem"), null);
  } catch (failure) {
    if (pages === cursors && !isOutage(failure)) draw({ revision });
    if (pages === cursors) showProblem(byId("table-problem"), failure);
  }
  isReading = false;
  if (pages !== cursors) return refreshSoon();
  byId("rows").ariaBusy = null;
  restsUntil = performance.now() + REST_FACTOR * (performance.now() - started);
}

async function readPage({ key, filter, columns, sort, reverse }, cursor, stat) {
  const where = filter ? await split(filter) : [];
  const find = { key, where, sort, reverse: reverse !== "", fields: fieldsIn(columns) };
  const counting = { target: target("/v1/tree", key, { find: true, count: true, where }) };
  const page = await call("table", { ...find, cursor }, patient);
  const total = stat?.size ?? page.rows.length;
  const count = where.length > 0 ? JSON.parse(await send(counting, patient)).count : total;
  return { find, page, count, total, unit: stat?.type === "list" ? "item" : "member" };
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

/** Text stands without its quotes, and is told from a number by its colour. */
function cell({ type, json }) {
  const text = type === "string" && /^"[^\\]/.test(json) ? json.replace(/^"|"$/g, "") : json;
  return element("span", { className: `type-${type}`, title: json }, text);
}

function draw(reading) {
  shown = reading;
  const { find, page, count, total, unit } = reading;
  const columns = new Map([[NAME, ({ name }) => link("tree", [...find.key, name], quote(name))]]);
  page?.columns.forEach((column, at) => {
    if (column !== NAME) columns.set(column, ({ cells }) => cells[at] && cell(cells[at]));
  });
  grid.show(page?.rows ?? [], page ? columns : {}, page ? "Nothing matches." : "");
  byId("table-columns").placeholder = page?.columns.join(", ") ?? "";
  byId("table-tools").hidden = !page;
  byId("table-index").hidden = !page?.index.length;
  if (!page) return;
  const matching = find.where.length > 0 ? `${count.toLocaleString()} of ` : "";
  setText(byId("table-count"), `Page ${cursors.length} · ${matching}${counted(total, unit)}`);
  setText(byId("index-fields"), page.index.join(", "));
  enable(byId("table-back"), cursors.length > 1);
  enable(byId("table-next"), page.next !== null);
}

/** Saves all the matches, as `loam --find --export csv` prints them. */
async function download() {
  const { key, where, sort, reverse } = shown.find;
  const columns = shown.page.columns.filter((column) => column !== NAME);
  const words = [
    ...key.map(asPathWord),
    "--find",
    ...where.map((test) => `--where=${test}`),
    ...(sort ? [`--sort=${sort}`] : []),
    ...(reverse ? ["--reverse"] : []),
    ...(shown.find.fields.length > 0 ? [`--fields=${columns.join(",")}`] : []),
    "--export",
    "csv",
  ];
  const csv = await send({ target: "/v1/query", body: JSON.stringify(words) }, patient);
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  element("a", { href, download: `${key.at(-1) ?? "store"}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

onSubmit(byId("table-form"), byId("table-problem"), async () => {
  const typed = await split(byId("table-key").value);
  const key = typed.length > 0 ? typed : session.scope;
  const { sort, reverse } = same(key, wanted.key) ? wanted : { sort: "", reverse: "" };
  const [filter, columns] = [byId("table-filter").value, byId("table-columns").value];
  want({ key, filter, columns, sort, reverse });
});
onSubmit(byId("table-download"), byId("table-problem"), download);
onSubmit(byId("table-index"), byId("table-problem"), async () => {
  await addIndex(shown.find.key, shown.page.index, writer);
  turnTo(cursors.slice());
});
// The next page's cursor is known only once this one has been read.
const isTurning = () => shown.revision === undefined;
byId("table-back").onclick = () => void (cursors.length > 1 && turnTo(cursors.slice(0, -1)));
byId("table-next").onclick = () => void (isTurning() || turnTo([...cursors, shown.page.next]));
