import { say } from "../page/dom.js";
import { fillList, fillSelect, make } from "./build.js";
import { counted } from "./wording.js";

/** @import { Kind, OpenTable } from "./messages.js" */

/** @type {[Kind, string][]} */
const KINDS = [["number", "Numbers"], ["category", "Category"], ["out", "Leave out"]];
const MOST_COLUMNS = 1000;
/** A table with more columns starts with its list folded. */
const FEW_COLUMNS = 12;

/** Shows an open table, with a control for the kind of each column. */
export class Card {
  #summary = make("summary", {});
  #fault = make("p", { className: "alarm", role: "alert" });
  #notes = make("ul", { className: "remarks help" });
  #controls;

  /**
   * @param {OpenTable} table
   * @param {{ choose: (key: string, kind: Kind) => void, close: () => void }} actions
   */
  constructor(table, { choose, close }) {
    this.table = table;
    const { columns } = table.survey;
    this.#controls = columns.slice(0, MOST_COLUMNS).map(({ key, name }) => {
      const [select, detail] = [fillSelect(make("select", { ariaLabel: name }), KINDS), make("small", {})];
      select.onchange = () => choose(key, /** @type {Kind} */ (select.value));
      return { select, detail, row: make("div", { className: "column" }, make("span", {}, name, detail), select) };
    });
    const list = make("details", { open: columns.length <= FEW_COLUMNS }, this.#summary, ...this.#controls.map(({ row }) => row));
    if (columns.length > MOST_COLUMNS) list.append(make("p", { className: "help" }, `Only the first ${counted(MOST_COLUMNS, "column")} are listed.`));
    const closer = make("button", { type: "button", ariaLabel: `Close ${table.name}`, onclick: close }, "Close");
    const title = make("div", { className: "title" }, make("h3", {}, table.name), closer);
    this.element = make("section", { className: "card", ariaLabel: table.name }, title, this.#fault, list, this.#notes);
    this.update();
  }

  /** Shows the table's latest survey. The controls stay in place, and so keep the focus. */
  update() {
    const { columns, rows, notes, fault } = this.table.survey;
    this.#summary.textContent = fault ? counted(columns.length, "column") : `${counted(rows, "row")}, ${counted(columns.length, "column")}`;
    say(this.#fault, fault ?? "");
    const refused = columns.filter(({ key, kind }) => (this.table.chosen.get(key) ?? kind) !== kind);
    const prefix = `${this.table.name}: `;
    fillList(this.#notes, [...refused.map(({ name }) => `${name} does not hold numbers`), ...notes.map((note) => note.replace(prefix, ""))]);
    for (const [j, { select, detail }] of this.#controls.entries()) {
      select.value = columns[j].kind;
      detail.textContent = columns[j].detail;
    }
  }
}
