// The choice of the two clouds: tiles of built-in shapes, and files.

import { element } from "./dom.js";

/** @import { Sbridge } from "../sbridge.js" */
/** @import { Cloud } from "./messages.js" */

const TILE = 128; // pixels

export class Picker {
  /** @type {{ start: Cloud, end: Cloud }} */
  clouds;
  #startChosen = element("side-start", HTMLInputElement);
  #ignore = element("ignore", HTMLInputElement);
  /** @type {Map<string, HTMLButtonElement>} */
  #tiles = new Map();
  #changed;

  /**
   * @param {Sbridge} sbridge
   * @param {() => void} changed
   */
  constructor(sbridge, changed) {
    this.#changed = changed;
    const shapes = Object.fromEntries(sbridge.shapes().map(({ name, title }) => [name, { shape: name, title }]));
    shapes.normal.title = "Normal cloud"; // as a start, it takes the centre and spread of the end
    this.clouds = { start: shapes.normal, end: shapes.standard };
    for (const cloud of Object.values(shapes)) {
      const button = tile(cloud.title, sbridge.shape(cloud.shape, 1200).rows);
      button.addEventListener("click", () => this.choose(cloud));
      this.#tiles.set(cloud.shape, button);
    }
    element("tiles").append(...this.#tiles.values());
    for (const id of ["side-start", "side-end"]) element(id).addEventListener("change", () => this.#refresh());
    onFile((file) => {
      // A shape is seldom the right start for a table with its own columns and units.
      if (this.#side === "end" && !("file" in this.clouds.start)) this.clouds.start = shapes.normal;
      this.choose({ file, title: file.name, ignore: [] });
    });
    this.#ignore.addEventListener("change", () => {
      const cloud = this.clouds[this.#side];
      if ("file" in cloud) this.choose({ ...cloud, ignore: this.#ignore.value.split(",").map((name) => name.trim()).filter(Boolean) });
    });
    this.#refresh();
  }

  /**
   * Puts a cloud at the end of the bridge that is selected.
   * @param {Cloud} cloud
   */
  choose(cloud) {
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
    element("ignoring").hidden = !("file" in cloud);
    this.#ignore.value = "file" in cloud ? cloud.ignore.join(", ") : "";
    for (const [name, button] of this.#tiles) button.setAttribute("aria-pressed", String("shape" in cloud && cloud.shape === name));
  }
}

/**
 * Returns a button with a picture of some points in the plane.
 * @param {string} title
 * @param {Float64Array} rows
 */
function tile(title, rows) {
  const canvas = Object.assign(document.createElement("canvas"), { width: TILE, height: TILE });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const zoom = (0.44 * TILE) / Math.max(...rows.map(Math.abs));
  pen.fillStyle = "#c5d3f5b0";
  for (let k = 0; k < rows.length; k += 2) pen.fillRect(TILE / 2 + zoom * rows[k] - 1, TILE / 2 - zoom * rows[k + 1] - 1, 2, 2);
  const button = Object.assign(document.createElement("button"), { type: "button", title });
  button.setAttribute("aria-label", title);
  button.append(canvas);
  return button;
}

/**
 * Calls take with each file that is opened, or dropped on the page.
 * @param {(file: File) => void} take
 */
function onFile(take) {
  const input = element("file", HTMLInputElement);
  /** @param {FileList | null | undefined} files */
  const takeFirst = (files) => files?.[0] && take(files[0]);
  element("open").addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    takeFirst(input.files);
    input.value = ""; // so that the same file can be opened again
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") takeFirst(event.dataTransfer?.files);
    });
  }
}
