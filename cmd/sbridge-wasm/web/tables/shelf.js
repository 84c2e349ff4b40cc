import { element } from "../page/dom.js";
import { fillList, make } from "./build.js";
import { Card } from "./card.js";
import { Client } from "./client.js";
import { sniff } from "./sniff.js";
import { messageOf, someOf } from "./wording.js";

/** @import { OpenFile, OpenModel, OpenTable } from "./messages.js" */

/** The library's limit. A larger file is refused before it is read. */
const MOST_BYTES = 512 * 2 ** 20;
const MODEL_USES = {
  table: "A model of one table. It is used to generate rows, fill gaps and find unusual rows",
  bridge: "A bridge between two tables. It is used to carry a table across",
  course: "The model of a time course. It is used to play the course",
};

/** Holds and shows the open files. One that cannot be opened changes nothing. */
export class Shelf {
  /** @type {OpenModel | undefined} */
  model;
  /** @type {Card[]} */
  #cards = [];
  #reader = new Client();
  #missing = element("missing", HTMLInputElement);
  #opened = 0;
  #onChange;
  #queue = Promise.resolve();
  #pending = 0;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.#missing.oninput = () => {
      for (const card of this.#cards) this.#resurvey(card);
    };
    element("close-model").onclick = () => {
      this.model = undefined;
      this.#show();
    };
  }

  get tables() {
    return this.#cards.map(({ table }) => table);
  }

  /** Waits until every file and choice so far has been read. */
  settled() {
    return this.#queue;
  }

  /** @param {File[]} files */
  open(files) {
    fillList(element("refusals"), []);
    for (const file of files) this.#enqueue(async () => this.#add(await readOnce(file)));
  }

  /** @param {OpenFile} file */
  async #add(file) {
    const content = sniff(file.bytes);
    if (content === "image" || content === "pdf") {
      throw new Error(`${file.name} is ${content === "image" ? "an image" : "a PDF"}. This page opens tables, in CSV or .npy, and saved models.`);
    }
    if (content === "model") {
      this.model = await this.#reader.ask("openModel", file);
      return;
    }
    const source = { ...file, chosen: new Map(), missing: this.#missingCodes() };
    /** @type {OpenTable} */
    const table = { ...source, name: this.#freeName(file.name), id: ++this.#opened, survey: await this.#reader.ask("survey", source) };
    const card = new Card(table, {
      choose: (key, kind) => {
        table.chosen.set(key, kind);
        this.#resurvey(card);
      },
      close: () => {
        this.#cards = this.#cards.filter((other) => other !== card);
        card.element.remove();
        this.#show();
      },
    });
    this.#cards.push(card);
    element("cards").append(card.element);
  }

  /** @param {Card} card */
  #resurvey(card) {
    this.#enqueue(async () => {
      card.table.missing = this.#missingCodes();
      card.table.survey = await this.#reader.ask("survey", card.table);
      card.update();
    });
  }

  /** @param {() => Promise<void>} step */
  #enqueue(step) {
    this.#pending++;
    element("files").ariaBusy = "true";
    this.#queue = this.#queue
      .then(step)
      .catch((error) => void element("refusals").append(make("li", {}, messageOf(error))))
      .then(() => {
        element("files").ariaBusy = String(--this.#pending > 0);
        this.#show();
      });
  }

  #show() {
    element("opened-model").hidden = !this.model;
    element("missing-field").hidden = this.#cards.length === 0;
    if (this.model) {
      const { name, kind, columns } = this.model;
      element("model-name").textContent = name;
      element("model-about").textContent = `${MODEL_USES[kind]}, in place of a new fit.${columns.length > 0 ? ` Its columns are ${someOf(columns)}.` : ""}`;
    }
    this.#onChange();
  }

  #missingCodes() {
    return this.#missing.value.split(",").map((code) => code.trim()).filter(Boolean);
  }

  /**
   * Returns a name that no open table has, since two folders may each hold a data.csv.
   * @param {string} name
   */
  #freeName(name) {
    let free = name;
    for (let n = 2; this.tables.some((table) => table.name === free); n++) free = name.replace(/(\.[^.]*)?$/, ` (${n})$1`);
    return free;
  }
}

/**
 * @param {File} file
 * @returns {Promise<OpenFile>}
 */
async function readOnce(file) {
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is over 512 MiB, which is too large for this page.`);
  try {
    return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
  } catch (cause) {
    throw new Error(`${file.name} could not be read. If it is a folder, open the files inside it.`, { cause });
  }
}
