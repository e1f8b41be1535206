// Forms and dialogs: they show that their work is running, and why it has failed.

import { isOutage } from "./api.js";
import { all, button, element, enable } from "./dom.js";
import { Writer } from "./writes.js";

/** Shows a failure. One that only tells of an outage goes when the server is back. */
export function showProblem(target, failure) {
  target.textContent = failure?.message ?? "";
  target.classList.toggle("outage", isOutage(failure));
}

export function clearOutages() {
  for (const target of all(".outage")) showProblem(target, null);
}

/** Runs an action for a form, one at a time. The action is given the button that was pressed. */
export function onSubmit(form, problem, action) {
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    const pressed = event.submitter ?? form.querySelector("button:not([type=button], [hidden])");
    const setBusy = (isBusy) => {
      form.ariaBusy = isBusy ? "true" : null;
      if (pressed) pressed.ariaBusy = form.ariaBusy;
      // What has been sent cannot be called back, so Cancel and Discard wait too.
      for (const each of form.querySelectorAll("button")) enable(each, !isBusy);
    };
    showProblem(problem, null);
    setBusy(true);
    try {
      await action(pressed);
    } catch (failure) {
      showProblem(problem, failure);
    } finally {
      setBusy(false);
    }
  });
}

export const field = (label, tag, properties, ...children) =>
  element("label", {}, label, element(tag, { spellcheck: false, ...properties }, ...children));

export function checkbox(label, name, checked = false) {
  const box = element("input", { type: "checkbox", name, checked });
  return element("label", { className: "check" }, box, label);
}

/** Returns a field that offers the values of an object, and gives their names. */
export function choice(label, name, choices, chosen) {
  const options = Object.entries(choices).map(([value, text]) =>
    element("option", { value, selected: value === chosen }, text),
  );
  return field(label, "select", { name }, ...options);
}

/**
 * Shows a form in a dialog, which stays open until its action succeeds or is called off. The action
 * is given the form's fields, which are also returned, and a writer on the transport.
 */
export function ask({
  title,
  content,
  verb,
  className = "primary",
  transport = undefined,
  action,
}) {
  const problem = element("p", { className: "problem", role: "alert" });
  const cancel = button("Cancel", () => dialog.close());
  const confirm = element("button", { className, name: "confirm" }, verb);
  const buttons = element("div", { className: "buttons" }, cancel, confirm);
  const form = element("form", {}, element("h2", {}, title), ...content, problem, buttons);
  const dialog = element("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, form);
  const writer = new Writer(transport);
  // What was typed while the action runs would be lost when the dialog closes.
  const unlessBusy = (event) => form.ariaBusy && event.preventDefault();
  dialog.addEventListener("beforeinput", unlessBusy);
  dialog.addEventListener("cancel", unlessBusy);
  dialog.addEventListener("keydown", (event) => event.key === "Escape" && unlessBusy(event));
  onSubmit(form, problem, async () => {
    await action(form.elements, writer);
    dialog.close();
  });
  document.body.append(dialog);
  dialog.showModal();
  return form.elements;
}
