// The choice of the two clouds: tiles of built-in shapes, and a drawing for each end.

import { element } from "./dom.js";
import { scatter } from "./ink.js";

/** @import { Sbridge } from "../sbridge.js" */
/** @import { Drawing } from "./ink.js" */
/** @import { Cloud } from "./messages.js" */

const TILE = 128; // pixels
const DRAWN_POINTS = 5000;

export class Picker {
  /** @type {{ start: Cloud, end: Cloud }} */
  clouds;
  #startChosen = element("side-start", HTMLInputElement);
  /** @type {{ start: Drawing, end: Drawing }} Each is kept while a shape takes its place. */
  #drawings = { start: [], end: [] };
  /** @type {Map<string, HTMLButtonElement>} */
  #tiles = new Map();
  #sbridge;
  #changed;

  /**
   * @param {Sbridge} sbridge
   * @param {() => void} changed
   */
  constructor(sbridge, changed) {
    this.#sbridge = sbridge;
    this.#changed = changed;
    const shapes = Object.fromEntries(sbridge.shapes().map(({ name, title }) => [name, { shape: name, title }]));
    shapes.normal.title = "Normal cloud"; // as a start, it takes the centre and spread of the end
    this.clouds = { start: shapes.normal, end: shapes.standard };
    for (const cloud of Object.values(shapes)) {
      const button = tile(cloud.title, sbridge.shape(cloud.shape, 1200).rows);
      button.addEventListener("click", () => this.#choose(cloud));
      this.#tiles.set(cloud.shape, button);
    }
    element("tiles").append(...this.#tiles.values());
    for (const id of ["side-start", "side-end"]) element(id).addEventListener("change", () => this.#refresh());
    this.#refresh();
  }

  /** The last drawing for the end that is selected. */
  get drawing() {
    return this.#drawings[this.#side];
  }

  /** @param {Drawing} drawing */
  chooseDrawing(drawing) {
    this.#drawings[this.#side] = drawing;
    this.#choose({ title: "Your drawing", drawing: scatter(drawing, this.#sbridge.shape("normal", DRAWN_POINTS).rows) });
  }

  /**
   * Puts a cloud at the end of the bridge that is selected.
   * @param {Cloud} cloud
   */
  #choose(cloud) {
    this.clouds[this.#side] = cloud;
    this.#refresh();
    this.#changed();
  }

  get #side() {
    return this.#startChosen.checked ? "start" : "end";
  }

  #refresh() {
    for (const [side, { title }] of Object.entries(this.clouds)) element(`${side}-title`).textContent = title;
    const cloud = this.clouds[this.#side];
    element("draw").textContent = this.drawing.length > 0 ? "Edit your drawing" : "Draw one";
    for (const [name, button] of this.#tiles) button.setAttribute("aria-pressed", String("shape" in cloud && cloud.shape === name));
  }
}

/**
 * Returns a button with a name and a picture of some points in the plane.
 * @param {string} title
 * @param {Float64Array} rows
 */
function tile(title, rows) {
  const canvas = Object.assign(document.createElement("canvas"), { width: TILE, height: TILE });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const zoom = (0.44 * TILE) / Math.max(...rows.map(Math.abs));
  pen.fillStyle = "#c5d3f5b0";
  for (let k = 0; k < rows.length; k += 2) pen.fillRect(TILE / 2 + zoom * rows[k] - 1, TILE / 2 - zoom * rows[k + 1] - 1, 2, 2);
  const button = Object.assign(document.createElement("button"), { type: "button" });
  button.append(canvas, title);
  return button;
}
