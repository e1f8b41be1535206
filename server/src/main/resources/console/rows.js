// The elements of the tree: a row for each node, and a pager for each wide object or long list.

import { button, element, enable, setText } from "./dom.js";
import * as drafts from "./drafts.js";
import { countdownOf } from "./time.js";
import { extent, isBranch, quote, split } from "./words.js";

let rowCount = 0;

export class Row {
  #preview = element("span", {});
  #time = element("span", {});
  #state;

  constructor(key, label, depth, { select, toggle }) {
    this.key = key;
    const twist = element("span", { className: "twist", ariaHidden: "true" });
    const name = element("span", { className: "name", title: label }, label);
    const properties = {
      id: `row-${rowCount++}`,
      className: "row",
      role: "treeitem",
      ariaLevel: depth + 1,
    };
    this.element = element("div", properties, twist, name, this.#preview);
    this.element.style.setProperty("--depth", depth);
    this.element.onclick = (event) => {
      const wasSelected = this.element.ariaSelected === "true";
      if (event.target === twist || wasSelected || this.element.ariaExpanded === "false")
        toggle(this);
      select(key);
    };
    this.element.onanimationend = () => this.element.classList.remove("changed");
  }

  show(node, isOpen) {
    const isUnfolded = isBranch(node) && isOpen;
    this.element.ariaExpanded = isBranch(node) ? String(isOpen) : null;
    this.#preview.className = `preview type-${node.type}`;
    setText(this.#preview, isUnfolded ? extent(node) : (node.preview ?? extent(node)));
    this.element.classList.toggle("unsaved", drafts.isUnsaved(this.key));
    this.#showDeadline(node);
    // An item has its list's revision, which tells nothing of the item itself.
    const state = node.inList ? node.preview : node.revision;
    const hasChanged = this.#state !== undefined && this.#state !== state;
    if (hasChanged && !isUnfolded) this.element.classList.add("changed");
    this.#state = state;
  }

  #showDeadline(node) {
    if (this.#time.dateTime === (node.expires ?? undefined)) return;
    this.#time.remove();
    this.#time = node.expires ? countdownOf(node) : element("span", {});
    this.element.style.removeProperty("--life");
    if (node.expires) this.element.append(this.#time);
  }
}

/** Returns the name that was typed: one word as the tree spells it, or else the text as it is. */
async function typedName(text) {
  const words = /['"\\]/.test(text) ? await split(text).catch(() => []) : [];
  return words.length === 1 ? words[0] : text;
}

export class Pager {
  #remark = element("span", { className: "hint", role: "status" });

  constructor(branch, label, depth, turnPage) {
    const turning = (text, turn) => button(text, () => turnPage(branch, turn, { select: false }));
    this.first = turning("First", () => branch.jump(""));
    this.back = turning("Back", () => branch.back());
    this.next = turning("Next", () => branch.forward());
    const prompt = `Jump to ${branch.page.type === "list" ? "index" : "name"}`;
    const name = element("input", { placeholder: prompt, ariaLabel: prompt });
    const properties = { className: "pager", role: "group", ariaLabel: `Pages of ${label}` };
    this.element = element(
      "form",
      properties,
      this.first,
      this.back,
      this.next,
      name,
      this.#remark,
    );
    this.element.style.setProperty("--depth", depth);
    this.element.onsubmit = async (event) => {
      event.preventDefault();
      const wanted = await typedName(name.value);
      turnPage(branch, () => branch.jump(wanted), { select: true });
    };
    this.branch = branch;
  }

  show() {
    const { from, next, members } = this.branch.page;
    enable(this.first, from !== "");
    enable(this.back, from !== "");
    enable(this.next, next !== null);
    setText(this.#remark, members.length === 0 ? `There is nothing from ${quote(from)} on.` : "");
  }
}
