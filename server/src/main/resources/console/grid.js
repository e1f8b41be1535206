// A table that is redrawn cell by cell, so that focus and selection outlast a refresh.

import { arrange, element, hint, setText } from "./dom.js";

export class Grid {
  #head = element("tr", {});
  #body = element("tbody", {});
  #table = element("table", {}, element("thead", {}, this.#head), this.#body);
  #empty = hint();
  #rows = new Map();

  /**
   * A cell that looks the same is kept, so its handlers may rely only on what `idOf` returns.
   * `headingOf` returns the `content` and `ariaSort` of a column's heading.
   */
  constructor(target, idOf, headingOf = (name) => ({ content: name, ariaSort: null })) {
    this.target = target;
    this.idOf = idOf;
    this.headingOf = headingOf;
  }

  /** Shows records, given an object or a map with a function for the cell of each column. */
  show(records, columns, ifEmpty) {
    const named = columns instanceof Map ? [...columns] : Object.entries(columns);
    const headings = named.map(([name]) => this.headingOf(name));
    const titles = headings.map(({ content }) => content);
    for (const [at, cell] of fill(this.#head, titles, "th").entries()) {
      cell.ariaSort = headings[at].ariaSort;
    }
    const rows = new Map();
    for (const record of records) {
      const id = JSON.stringify(this.idOf(record));
      rows.set(id, this.#rows.get(id) ?? element("tr", {}));
      const contents = named.map(([, contentOf]) => contentOf(record));
      for (const [at, cell] of fill(rows.get(id), contents, "td").entries()) {
        cell.dataset.column = named[at][0];
      }
    }
    this.#rows = rows;
    arrange(this.#body, [...rows.values()]);
    setText(this.#empty, ifEmpty);
    arrange(this.target, [records.length === 0 ? this.#empty : this.#table]);
  }
}

/** Gives a row's cells their contents, where those differ, and returns the cells. */
function fill(row, contents, tag) {
  const cells = contents.map((content, at) => {
    const cell = row.children[at] ?? element(tag, {});
    const fresh = cell.cloneNode();
    fresh.append(...[content ?? ""].flat());
    fresh.normalize();
    if (!fresh.isEqualNode(cell)) cell.replaceChildren(...fresh.childNodes);
    return cell;
  });
  arrange(row, cells);
  return cells;
}
