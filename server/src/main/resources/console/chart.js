// A line chart of the last minutes.

import { element } from "./dom.js";

export const WINDOW_MILLIS = 300_000;
const SHORTEST_WINDOW_MILLIS = 60_000;
const GAP_MILLIS = 10_000;

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Returns the least of 1, 2, 5, 10, 20… times a power of ten that is no less than the number. */
function roundUp(number) {
  const power = 10 ** Math.floor(Math.log10(number));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= number);
}

/** Returns the outline of a series. It breaks where nothing was measured. */
function outline(points, field, x, y) {
  let last = -Infinity;
  return points
    .filter((point) => point[field] !== null)
    .map((point) => {
      const command = point.time - last > GAP_MILLIS ? "M" : "L";
      last = point.time;
      return `${command}${x(point.time)} ${y(point[field])}`;
    })
    .join("");
}

/** Draws points, each with a `time`. `series` gives the field of the points for each label. */
export function chart({ title, unit, series }, points) {
  const amount = (number) =>
    `${number.toLocaleString(undefined, { maximumSignificantDigits: 3 })}${unit}`;
  const lines = Object.entries(series);
  const top = roundUp(
    Math.max(0, ...lines.flatMap(([, field]) => points.map((point) => point[field]))) || 1,
  );
  const end = points.at(-1)?.time ?? 0;
  const span = Math.max(SHORTEST_WINDOW_MILLIS, end - (points[0]?.time ?? 0));
  const x = (time) => 100 - ((end - time) / span) * 100;
  const y = (value) => 100 - (value / top) * 100;
  const legend = lines.map(([label, field], index) => {
    const latest = points.at(-1)?.[field] ?? null;
    return element(
      "span",
      { className: `series-${index}` },
      `${label} ${latest === null ? "–" : amount(latest)}`,
    );
  });
  const paths = lines.map(([, field], index) =>
    svg("path", { class: `series-${index}`, d: outline(points, field, x, y) }),
  );
  const grid = svg("path", { class: "grid", d: "M0 0H100M0 50H100M0 100H100" });
  const labels = (...texts) => texts.map((text) => element("span", {}, text));
  return element(
    "figure",
    { className: "chart card" },
    element("figcaption", {}, element("h2", {}, title), ...legend),
    element("div", { className: "scale" }, ...labels(amount(top), amount(top / 2), "0")),
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
      grid,
      ...paths,
    ),
    element("div", { className: "axis" }, ...labels(`${Math.round(span / 1000)} s ago`, "now")),
  );
}
