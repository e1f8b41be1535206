// Signs in, shows the view that the address names, and handles what all views share.

import { parseAddress } from "./address.js";
import { readSession, refreshSoon, session, token } from "./api.js";
import * as cluster from "./cluster.js";
import { all, byId } from "./dom.js";
import * as drafts from "./drafts.js";
import * as history from "./history.js";
import * as jobs from "./jobs.js";
import { distrustStream, keepFresh } from "./live.js";
import * as metrics from "./metrics.js";
import "./query.js";
import * as search from "./search.js";
import { signIn } from "./sign-in.js";
import { Reading, readAll } from "./status.js";
import * as table from "./table.js";
import * as tokens from "./tokens.js";
import * as topics from "./topics.js";
import * as tree from "./tree.js";
import { startsWith } from "./words.js";

/**
 * @typedef {object} View
 * @property {(key: string[], settings: URLSearchParams) => void} [enter] shows what an address names
 * @property {() => unknown} [refresh] reads again; if it fails or is slow, the page is stale
 * @property {() => void} [leave]
 */

/** @type {Record<string, View>} */
const VIEWS = { tree, table, search, history, jobs, topics, tokens, cluster, metrics };
const THEME = "loam-theme";
const tabs = all("nav a");
let view = null;

function route() {
  if (location.hash.startsWith("#code=")) return;
  const address = parseAddress();
  const name = Object.hasOwn(VIEWS, address.view) ? address.view : "tree";
  view?.leave?.();
  view = VIEWS[name];
  for (const tab of tabs) {
    const isCurrent = tab.dataset.view === name;
    tab.ariaCurrent = isCurrent ? "page" : null;
    byId(`${tab.dataset.view}-view`).hidden = !isCurrent;
    if (isCurrent) document.title = `${tab.textContent} · Loam`;
  }
  const key = startsWith(address.key, session.scope) ? address.key : session.scope;
  view.enter?.(key, address.settings);
  refreshSoon();
}

const pulse = new Reading(readSession, distrustStream);
const measuring = new Reading(metrics.measure);
const viewReadings = new Map(
  Object.values(VIEWS).map((each) => [each, new Reading(() => each === view && each.refresh?.())]),
);

function shortcut(event) {
  const isTyping = event.target.matches("input, textarea, select");
  if (document.querySelector("dialog[open]")) return;
  if (isTyping && event.key === "Escape")
    return view === tree ? byId("tree").focus() : event.target.blur();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const tab =
    event.key === "/" ? tabs.find(({ dataset }) => dataset.view === "search") : tabs[event.key - 1];
  if (tab?.ariaCurrent) route();
  else if (tab) tab.click();
  else if (event.key === ":") byId("line").focus();
  else if (event.key === "?") byId("help").showModal();
  else return;
  event.preventDefault();
}

/** Shows a theme: "light", "dark", or "auto" for the system's. */
function showTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = `Theme: ${theme}`;
}

byId("theme").onclick = () => {
  const theme = { auto: "dark", dark: "light" }[document.documentElement.dataset.theme] ?? "auto";
  localStorage.setItem(THEME, theme);
  showTheme(theme);
};
byId("show-help").onclick = () => byId("help").showModal();
showTheme(localStorage.getItem(THEME) ?? "auto");

signIn().then(() => {
  document.body.classList.toggle("read-only", session.readOnly);
  byId("rights").hidden = !session.readOnly;
  byId("sign-out").hidden = !token.get();
  byId("app").hidden = false;
  drafts.restore();
  addEventListener("hashchange", route);
  addEventListener("keydown", shortcut);
  keepFresh(() => readAll([viewReadings.get(view), pulse, measuring]));
  route();
});
