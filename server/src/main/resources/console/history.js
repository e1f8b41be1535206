// A key's history: its commits, and the difference that the chosen one has made.

import { fragment, remember } from "./address.js";
import { call, patient } from "./api.js";
import { drawDifference } from "./difference.js";
import { byId, code, element, enable, hint, redraw, setText } from "./dom.js";
import { onSubmit } from "./forms.js";
import { Grid } from "./grid.js";
import { askToRevert } from "./revert.js";
import { Scan } from "./scan.js";
import { local } from "./time.js";
import { counted, same, spell, typedKey } from "./words.js";

const COLUMNS = {
  Revision: ({ revision }) =>
    element("a", { href: address({ commit: revision }) }, revision.toString()),
  When: ({ time }) => local(time),
  By: ({ by }) => by,
  Changes: changes,
};

const grid = new Grid(byId("commits"), ({ revision }) => revision);
const listing = new Scan("history", readCommits, showCommits);
const comparison = new Scan("commit", readCommit, showCommit);

/** The `key`, the point that the list goes up to (`until`), and the chosen `commit`. */
let wanted = {};
/** The listed commits, newest first. */
let commits = [];
/** The commit whose difference is asked for: the chosen one, or else the newest when it was read. */
let compared = null;

const address = (settings) => fragment("history", wanted.key, { until: wanted.until, ...settings });

export function enter(key, settings) {
  const [until, commit] = [settings.get("until") ?? "", Number(settings.get("commit"))];
  if (!same([key, until], [wanted.key, wanted.until])) showCommits(null);
  wanted = { key, until };
  byId("history-key").value = spell(key);
  byId("history-until").value = until;
  remember("history", key, { until, commit });
  listing.restart();
  compare(commit || null);
}

export function refresh() {
  listing.poll();
  if (compared && comparison.isPending) comparison.poll();
}

function compare(revision) {
  compared = revision;
  markChosen();
  byId("commit").hidden = revision === null;
  if (revision === null) return;
  setText(byId("commit-title"), `Revision ${revision}`);
  byId("tree-before").href = fragment("tree", wanted.key, { at: `${revision - 1}` });
  byId("tree-after").href = fragment("tree", wanted.key, { at: `${revision}` });
  byId("reverts").hidden = wanted.key.length === 0;
  showCommit(null);
  comparison.restart();
}

/** A time without a zone is the browser's, which the server does not know. */
function pointOf(text) {
  const time = new Date(/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00` : text);
  return /^\d{4}-/.test(text) && !Number.isNaN(time.getTime()) ? time.toISOString() : text;
}

function readCommits() {
  return call("history", { key: wanted.key, until: pointOf(wanted.until) || null }, patient);
}

function showCommits(page) {
  commits = page?.commits ?? [];
  grid.show(commits, COLUMNS, page ? "No change of this key is on record." : "");
  enable(byId("newest"), wanted.until);
  enable(byId("older"), page?.more);
  if (compared === null && commits.length > 0) compare(commits[0].revision);
  markChosen();
}

function markChosen() {
  for (const link of byId("commits").querySelectorAll("td:first-child a")) {
    link.closest("tr").classList.toggle("chosen", link.textContent === `${compared}`);
  }
}

function changes({ changes, count }) {
  const lines = changes.map(({ op, key, preview }) =>
    element("div", {}, `${op} `, code(spell(key)), " ", element("samp", {}, preview ?? "")),
  );
  const rest = count - changes.length;
  return rest > 0 ? [...lines, hint(`and ${counted(rest, "more change")}`)] : lines;
}

function readCommit() {
  return call("commit", { key: wanted.key, revision: compared }, patient);
}

function showCommit(difference) {
  const ifNone = "It has changed no value that is still kept.";
  redraw(byId("commit-results"), difference, () =>
    difference ? drawDifference(difference, ifNone) : [],
  );
}

onSubmit(byId("history-form"), byId("history-problem"), async () => {
  const until = byId("history-until").value.trim();
  location.hash = fragment("history", await typedKey(byId("history-key").value), { until });
});
byId("newest").onclick = () => {
  location.hash = address({ until: "" });
};
byId("older").onclick = () => {
  location.hash = address({ until: `${commits.at(-1).revision - 1}` });
};
byId("revert-before").onclick = () => askToRevert(wanted.key, compared - 1);
byId("revert-after").onclick = () => askToRevert(wanted.key, compared);
