// The page's address, which names the view, its key and its settings: #table/users?sort=age

import { all, code, element } from "./dom.js";
import { spell } from "./words.js";

/** Returns the fragment that shows a key in a view. Empty settings are left out. */
export function fragment(view, key, settings = {}) {
  const query = new URLSearchParams(Object.entries(settings).filter(([, value]) => value));
  return [`#${view}`, ...key.map(encodeURIComponent)].join("/") + (query.size ? `?${query}` : "");
}

export function parseAddress() {
  const [path, query] = location.hash.slice(1).split(/\?(.*)/s);
  const [view, ...segments] = path.split("/");
  // Bookmarks of Loam 0.1.0 call the jobs locks.
  return {
    view: view === "locks" ? "jobs" : view,
    key: segments.map(decode),
    settings: new URLSearchParams(query),
  };
}

function decode(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment; // A fragment that was typed by hand may hold a bare %.
  }
}

/** Notes what a view shows, so that a reload and the view's link in the header come back to it. */
export function remember(view, key, settings) {
  const [tab] = all(`nav [data-view=${view}]`);
  tab.href = fragment(view, key, settings);
  if (tab.ariaCurrent) history.replaceState(null, "", tab.href);
}

export function link(view, key, label = spell(key) || "store") {
  return element("a", { href: fragment(view, key) }, code(label));
}
