// The steps, locks and queues beneath a key. One that is at the key itself is shown in detail.

import { link, remember } from "./address.js";
import { get, patient, session } from "./api.js";
import { target } from "./client/keys.js";
import { byId, code, setText } from "./dom.js";
import { onSubmit } from "./forms.js";
import { Grid } from "./grid.js";
import { outcome, readJob, showJob } from "./job.js";
import { Scan } from "./scan.js";
import { moment } from "./time.js";
import { same, spell, typedKey } from "./words.js";

const COLUMNS = {
  Key: ({ key }) => link("jobs", key),
  Kind: ({ verb }) => (verb === "claim" ? "queue" : verb),
  State: outcome,
  "Last run": ({ started }) => started && moment(started),
  Took: ({ took }) => took,
  "Next run": ({ next }) => next && moment(next),
  Backlog: backlog,
  Holder: ({ holder, holders }) =>
    holder && [code(holder), holders > 1 ? ` and ${holders - 1} more` : ""],
};

const grid = new Grid(byId("jobs"), ({ key }) => key);
const scan = new Scan("jobs", read, show);
let wanted = null;

function backlog({ verb, backlog, failed }) {
  if (verb !== "claim" && !(backlog > 0)) return "";
  const waiting = `${backlog.toLocaleString()} waiting`;
  return failed > 0 ? `${waiting}, ${failed.toLocaleString()} failed` : waiting;
}

export function enter(key, settings) {
  byId("jobs-key").value = spell(key);
  byId("jobs-failed").checked = settings.has("failed");
  want(key);
}

function want(key) {
  const failed = byId("jobs-failed").checked;
  if (!same(key, wanted?.key)) show(null);
  wanted = { key, failed };
  remember("jobs", key, { failed: failed && "1" });
  byId("all-jobs").hidden = same(key, session.scope);
  scan.restart();
}

export const refresh = () => scan.poll();

async function read() {
  const { key, failed } = wanted;
  const { steps, more } = await get(target("/v1/status", key, { failed }), patient);
  const own = steps.find((step) => same(step.key, key));
  return { steps, more, job: own ? await readJob(own) : null };
}

function show(found) {
  const ifNone = wanted?.failed
    ? "Nothing has failed."
    : "No step has run here, no lock is held, and no list has been claimed from.";
  grid.show(found?.steps ?? [], COLUMNS, found ? ifNone : "");
  const first = `These are the first ${found?.steps.length.toLocaleString()}.`;
  setText(byId("jobs-remark"), found?.more ? first : "");
  showJob(found?.job ?? null);
}

onSubmit(byId("jobs-form"), byId("jobs-problem"), async () =>
  want(await typedKey(byId("jobs-key").value)),
);
byId("jobs-failed").onchange = () => want(wanted.key);
