// An open object or list in the tree: the one page of its members that is held, and its open members.

import { call, nullIfMissing } from "./api.js";

export class Branch {
  /** Null if the key is missing, and undefined until that is known. */
  page;
  open = new Map();
  /** @type {{from: string} | {before: string}} where the page starts, or ends */
  #place = { from: "" };

  /** `at` is the revision at which it is read, or null for the present. */
  constructor(key, at) {
    this.key = key;
    this.at = at;
  }

  /** Returns the branch of a member, and opens it if it is closed. */
  opened(name) {
    if (!this.open.has(name)) this.open.set(name, new Branch([...this.key, name], this.at));
    return this.open.get(name);
  }

  holds(name) {
    return this.page?.members.some((member) => member.name === name) ?? false;
  }

  isPaged() {
    return Boolean(this.page) && (this.page.from !== "" || this.page.next !== null);
  }

  jump(name) {
    this.#place = { from: name };
  }

  forward() {
    if (this.page.next !== null) this.jump(this.page.next);
  }

  back() {
    this.#place = { before: this.page.from };
  }

  /** Reads the page, and those of the open members on it. It turns to the page with `wanted`. */
  async load(wanted = []) {
    const [name, ...rest] = wanted;
    await this.#read();
    if (name !== undefined && this.isPaged() && !this.holds(name)) {
      this.jump(name);
      await this.#read();
    }
    if (rest.length > 0) this.opened(name);
    const shown = [...this.open].filter(([member]) => this.holds(member));
    await Promise.all(shown.map(([member, branch]) => branch.load(member === name ? rest : [])));
  }

  async #read() {
    const place = this.#place;
    this.page = await call("page", { key: this.key, at: this.at, ...place }).catch(nullIfMissing);
    if (this.page && place === this.#place) this.jump(this.page.from);
  }
}
