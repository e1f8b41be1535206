// One step, lock or queue: who holds it, its last runs, and a queue's failed items.

import { fragment } from "./address.js";
import { call, get, nullIfMissing, send } from "./api.js";
import { parse, stringify } from "./client/json.js";
import { target } from "./client/keys.js";
import { badge, byId, code, element, setText } from "./dom.js";
import { onSubmit } from "./forms.js";
import { Grid } from "./grid.js";
import { countdown, moment } from "./time.js";
import { same } from "./words.js";
import { Writer } from "./writes.js";

const SHOWN_FAILURES = 50;
const RETRIED_AT_A_TIME = 1_000;
const ITEM_CHARACTERS = 300;

const MOODS = { done: "good", running: "", idle: "plain" };

/** Returns the badge of a step's or a run's state. */
export const outcome = ({ state, exit }) =>
  badge(state === "failed" && exit ? `failed (${exit})` : state, MOODS[state] ?? "bad");

const printed = ({ output }) => output && element("pre", { tabIndex: 0 }, output);

function itemText({ item }) {
  const json = stringify(item);
  return code(json.length > ITEM_CHARACTERS ? `${json.slice(0, ITEM_CHARACTERS)}…` : json);
}

const HOLDERS = {
  Holder: ({ holder }) => code(holder),
  Started: ({ started }) => moment(started),
  Lease: ({ expires }) => countdown(expires),
  Attempt: ({ attempt }) => attempt,
  Fence: ({ fence }) => fence,
};

const RUNS = {
  Started: ({ started }) => moment(started),
  State: outcome,
  Took: ({ took }) => took,
  Holder: ({ holder }) => code(holder),
  Output: printed,
};

const FAILURES = {
  Item: itemText,
  State: (failure) => failure.state && outcome(failure),
  Attempts: ({ attempts }) => attempts,
  When: ({ time }) => time && moment(time),
  Output: printed,
};

const holders = new Grid(byId("holders"), ({ fence }) => fence);
const runs = new Grid(byId("runs"), ({ started, run, attempt }) => [started, run, attempt]);
const failures = new Grid(byId("failures"), ({ place }) => place);
const writer = new Writer();
let shownKey = null;

/** Items are users' data, so they are parsed with their numbers exact. */
async function readFailures(key) {
  const route = target("/v1/queues", key, { failures: true, limit: SHOWN_FAILURES });
  return parse(await send({ target: route })).failures.map((each, place) => ({ ...each, place }));
}

async function readSchedule(key) {
  const read = (name) => call("node", { key: [...key, name] }).catch(nullIfMissing);
  const parts = await Promise.all([read("schedule"), read("tz")]);
  return parts.flatMap((node) => (node?.whole ? JSON.parse(node.text) : [])).join(" in ");
}

export async function readJob(step) {
  const [{ locks }, { runs }, failures, schedule] = await Promise.all([
    get(target("/v1/locks", step.key)),
    get(target("/v1/runs", step.key)),
    step.failed > 0 ? readFailures(step.key) : [],
    step.verb === "schedule" ? readSchedule(step.key) : "",
  ]);
  const own = locks.filter(({ key }) => same(key, step.key));
  return { step, locks: own, runs, failures, schedule };
}

export function showJob(job) {
  byId("job").hidden = job === null;
  if (job === null) return;
  const { key, failed = 0 } = job.step;
  shownKey = key;
  byId("job-in-tree").href = fragment("tree", key);
  byId("job-holders").hidden = job.locks.length === 0;
  byId("job-failures").hidden = failed === 0;
  setText(byId("schedule"), job.schedule && `Its schedule is ${job.schedule}.`);
  holders.show(job.locks, HOLDERS, "");
  runs.show(job.runs, RUNS, "No run is on record.");
  failures.show(job.failures, FAILURES, "");
  const rest = `These are the oldest ${SHOWN_FAILURES} of ${failed.toLocaleString()}.`;
  setText(byId("failures-remark"), failed > SHOWN_FAILURES ? rest : "");
  const oldest = `Retry the oldest ${RETRIED_AT_A_TIME.toLocaleString()}`;
  setText(byId("retry").firstChild, failed > RETRIED_AT_A_TIME ? oldest : "Retry all");
}

onSubmit(byId("retry"), byId("retry-problem"), () =>
  writer.send("/console/api/retry", JSON.stringify({ key: shownKey, limit: RETRIED_AT_A_TIME })),
);
