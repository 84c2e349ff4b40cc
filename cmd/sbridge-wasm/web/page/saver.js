// The buttons that save. A click during a fit is kept, and saves the result of that fit.

import { element } from "./dom.js";

/** @import { Outcome } from "./messages.js" */
/** @typedef {keyof typeof FILE_NAMES} Product */

const FILE_NAMES = { model: "model.json", samples: "samples.csv" };
const PRODUCTS = /** @type {Product[]} */ (Object.keys(FILE_NAMES));

export class Saver {
  /** @type {Outcome | "fitting" | "failed"} */
  #state = "fitting";
  /** @type {Set<Product>} What was asked for and is not saved yet. */
  #wanted = new Set();

  constructor() {
    for (const product of PRODUCTS) {
      element(`save-${product}`).addEventListener("click", () => {
        this.#wanted.add(product);
        this.update(this.#state);
      });
    }
  }

  /** @param {Outcome | "fitting" | "failed"} state */
  update(state) {
    this.#state = state;
    if (typeof state === "object") for (const product of this.#wanted) download(FILE_NAMES[product], state[product]);
    if (state !== "fitting") this.#wanted.clear();
    for (const product of PRODUCTS) {
      const button = element(`save-${product}`, HTMLButtonElement);
      button.disabled = state === "failed";
      button.textContent = this.#wanted.has(product) ? "Saving after the fit…" : `Save ${product}`;
    }
  }
}

/**
 * @param {string} name
 * @param {Blob} contents
 */
function download(name, contents) {
  const href = URL.createObjectURL(contents);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
