// Rates and latency, from the differences between readings of /metrics.

import { get, send, session } from "./api.js";
import { chart, WINDOW_MILLIS } from "./chart.js";
import { byId, element } from "./dom.js";

const SHORTEST_INTERVAL_MILLIS = 1_500;
const CHARTS = [
  { title: "Requests", unit: "/s", series: { all: "requests", "refused or failed": "errors" } },
  { title: "HTTP latency", unit: " ms", series: { median: "median", "99th percentile": "tail" } },
  { title: "Commits", unit: "/s", series: { all: "commits" } },
  { title: "Heap", unit: " MiB", series: { used: "heap" } },
];

let previous = null;
let points = [];

/** Adds up, over all listeners, what the charts need from Prometheus's text format. */
function total(text) {
  const totals = { requests: 0, errors: 0, buckets: new Map(), heap: 0, started: 0 };
  for (const [, name, labels = "", figure] of text.matchAll(/^(\w+)(\{.*\})? (\S+)$/gm)) {
    const value = Number(figure);
    if (name === "loam_requests_total") {
      totals.requests += value;
      if (!labels.includes('outcome="ok"')) totals.errors += value;
    } else if (name === "loam_http_request_duration_seconds_bucket") {
      const bound = Number(/le="(.*?)"/.exec(labels)[1].replace("+Inf", "Infinity"));
      totals.buckets.set(bound, (totals.buckets.get(bound) ?? 0) + value);
    } else if (name === "loam_heap_used_bytes") {
      totals.heap = value / 2 ** 20;
    } else if (name === "process_start_time_seconds") {
      totals.started = value;
    }
  }
  return totals;
}

/** Estimates a quantile in milliseconds from cumulative counts, as Prometheus does. */
function quantile(share, buckets) {
  const rank = share * buckets.at(-1)[1];
  if (rank === 0) return null;
  const at = buckets.findIndex(([, count]) => count >= rank);
  const [[lower, below], [upper, within]] = [buckets[at - 1] ?? [0, 0], buckets[at]];
  if (upper === Infinity) return lower * 1000;
  return (lower + ((upper - lower) * (rank - below)) / (within - below)) * 1000;
}

function between(before, after) {
  const rate = (field) => ((after[field] - before[field]) * 1000) / (after.time - before.time);
  const buckets = [...after.buckets].map(([bound, count]) => [
    bound,
    count - (before.buckets.get(bound) ?? 0),
  ]);
  return {
    time: after.time,
    requests: rate("requests"),
    errors: rate("errors"),
    commits: rate("revision"),
    median: quantile(0.5, buckets),
    tail: quantile(0.99, buckets),
    heap: after.heap,
  };
}

/** Takes a reading, whichever view is shown, so that the charts have a past when they are opened. */
export async function measure() {
  const time = performance.now();
  if (session.scope.length > 0 || time - previous?.time < SHORTEST_INTERVAL_MILLIS) return;
  const [text, revision] = await Promise.all([
    send({ target: "/metrics" }),
    get("/console/api/revision"),
  ]);
  const reading = { ...total(text), time, revision };
  // Counters start again with the server.
  if (previous?.started === reading.started) points.push(between(previous, reading));
  points = points.filter((point) => time - point.time <= WINDOW_MILLIS);
  previous = reading;
}

export function refresh() {
  const denied = "The metrics tell of the whole store, and this token is limited to a part of it.";
  const shown =
    session.scope.length > 0
      ? [element("p", { className: "card" }, denied)]
      : CHARTS.map((each) => chart(each, points));
  byId("charts").replaceChildren(...shown);
}
