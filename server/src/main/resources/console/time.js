// Countdowns, on the server's clock.

import { session } from "./api.js";
import { element, setText } from "./dom.js";

/** @type {[string, number][]} */
const UNITS = [
  ["d", 86_400],
  ["h", 3_600],
  ["m", 60],
  ["s", 1],
];

/** Returns a span in its two largest units, such as "4m 05s". */
function brief(millis) {
  const seconds = Math.max(0, Math.ceil(millis / 1000));
  const at = UNITS.findIndex(([, size]) => seconds >= size);
  if (seconds < 60) return `${seconds}s`;
  const [[major, majorSize], [minor, minorSize]] = UNITS.slice(at);
  const rest = String(Math.floor((seconds % majorSize) / minorSize)).padStart(2, "0");
  return `${Math.floor(seconds / majorSize)}${major} ${rest}${minor}`;
}

/** Updates a countdown, and gives its parent the share of life that is left, to fade by. */
function tick(badge) {
  const left = Date.parse(badge.dateTime) - Date.now() - session.skewMillis;
  setText(badge, `${brief(left)} left`);
  const life = Math.min(1, Math.max(0, left / Number(badge.dataset.spanMillis)));
  badge.parentElement?.style.setProperty("--life", life.toFixed(3));
}

/** Returns the time left. Without a span its bar stays full, as suits a lease that is renewed. */
export function countdown(expires, spanMillis = 1) {
  const badge = element("time", {
    className: "countdown",
    dateTime: expires,
    title: local(expires),
  });
  badge.dataset.spanMillis = Math.max(1, spanMillis);
  tick(badge);
  queueMicrotask(() => tick(badge)); // By then it has a parent.
  return badge;
}

/** Returns the countdown of a node. One that ends with an ancestor ages from its last write. */
export function countdownOf({ expires, spanMillis, modified }) {
  return countdown(expires, spanMillis || Date.parse(expires) - Date.parse(modified));
}

export const local = (time) => new Date(time).toLocaleString();

function tell(time) {
  const ahead = Date.parse(time.dateTime) - Date.now() - session.skewMillis;
  setText(time, ahead > 0 ? `in ${brief(ahead)}` : `${brief(-ahead)} ago`);
}

/** Returns a time as its distance from now, such as "4m 05s ago". */
export function moment(dateTime) {
  const time = element("time", { className: "moment", dateTime, title: local(dateTime) });
  tell(time);
  return time;
}

setInterval(() => {
  document.querySelectorAll(".countdown").forEach(tick);
  document.querySelectorAll(".moment").forEach(tell);
}, 500);
