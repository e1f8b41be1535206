// A table that is redrawn cell by cell, so that focus and selection outlast a refresh.

import { arrange, element, hint, redraw, setText } from "./dom.js";

export class Grid {
  #head = element("tr", {});
  #body = element("tbody", {});
  #table = element("table", {}, element("thead", {}, this.#head), this.#body);
  #empty = hint();
  #rows = new Map();

  /** A cell that looks the same is kept, so its handlers may rely only on what `idOf` returns. */
  constructor(target, idOf) {
    this.target = target;
    this.idOf = idOf;
  }

  /** Shows records, given a function for the cell of each named column. */
  show(records, columns, ifEmpty) {
    const named = Object.entries(columns);
    redraw(this.#head, Object.keys(columns), (names) => names.map((n) => element("th", {}, n)));
    const rows = new Map();
    for (const record of records) {
      const id = JSON.stringify(this.idOf(record));
      rows.set(id, this.#rows.get(id) ?? element("tr", {}));
      fill(rows.get(id), record, named);
    }
    this.#rows = rows;
    arrange(this.#body, [...rows.values()]);
    setText(this.#empty, ifEmpty);
    arrange(this.target, [records.length === 0 ? this.#empty : this.#table]);
  }
}

function fill(row, record, columns) {
  const cells = columns.map(([name, contentOf], at) => {
    const cell = element("td", {}, contentOf(record) ?? "");
    cell.dataset.column = name;
    cell.normalize();
    return cell.isEqualNode(row.children[at] ?? null) ? row.children[at] : cell;
  });
  arrange(row, cells);
}
