// Builds elements. Strings become text nodes, and nothing here or elsewhere parses markup.

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/** @type {(selector: string) => any[]} */
export const all = (selector) => [...document.querySelectorAll(selector)];

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const code = (text) => element("code", {}, text);

export const hint = (...content) => element("p", { className: "hint" }, ...content);

export const badge = (text, mood = "") => element("span", { className: `badge ${mood}` }, text);

export const button = (label, onclick, className = "") =>
  element("button", { type: "button", className, onclick }, label);

/** Unlike `disabled`, this leaves a button its focus. A listener below keeps it from acting. */
export function enable(control, isEnabled) {
  control.ariaDisabled = isEnabled ? null : "true";
}

addEventListener(
  "click",
  (event) => {
    if (!(event.target instanceof Element && event.target.closest("[aria-disabled]"))) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

/** Leaves equal text alone, so that a refresh keeps the reader's selection. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

const drawnFrom = new WeakMap();

/** Replaces the children, unless they were drawn from equal data: that keeps focus in place. */
export function redraw(target, data, draw) {
  const signature = JSON.stringify(data);
  if (drawnFrom.get(target) !== signature) target.replaceChildren(...draw(data));
  drawnFrom.set(target, signature);
}

/** Makes these the children, and moves none that is in its place already. */
export function arrange(parent, children) {
  const focused = document.activeElement;
  const wanted = new Set(children);
  for (const child of [...parent.children]) {
    if (!wanted.has(child)) child.remove();
  }
  let place = parent.firstElementChild;
  for (const child of children) {
    if (child === place) place = place.nextElementSibling;
    else parent.insertBefore(child, place);
  }
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

/** Returns the terms and descriptions of a list of facts. */
export function facts(named) {
  return Object.entries(named).flatMap(([name, fact]) => [
    element("dt", {}, name),
    element("dd", {}, ...[fact].flat()),
  ]);
}
