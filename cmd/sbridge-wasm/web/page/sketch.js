// Lets the user draw a cloud, with a pointer or with the keyboard.

import { disc, element, freshCanvas } from "./dom.js";

/** @typedef {[x: number, y: number]} Point */

const SPAN = 6; // of the shorter side of the canvas, as for most built-in shapes
const BLUR = 0.07; // the standard deviation of points about a stroke
const KEY_STEP = 0.2;
/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Sketch {
  #canvas = element("sketch", HTMLCanvasElement);
  #done = element("sketch-done", HTMLButtonElement);
  /** @type {Point[]} Dabs of ink, at most BLUR apart along each stroke. */
  #ink = [];
  /** @type {Point} */
  #cursor = [0, 0];
  #down = false;

  /** @param {(drawn: boolean) => void} finish Called when the user accepts or cancels the drawing. */
  constructor(finish) {
    const canvas = this.#canvas;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#down = false;
      this.#move(this.#locate(event));
      this.#press(true);
    });
    canvas.addEventListener("pointermove", (event) => this.#move(this.#locate(event)));
    canvas.addEventListener("lostpointercapture", () => this.#press(false));
    canvas.addEventListener("keydown", (event) => {
      const arrow = ARROWS[event.key];
      if (arrow) this.#move([this.#cursor[0] + KEY_STEP * arrow[0], this.#cursor[1] + KEY_STEP * arrow[1]]);
      else if (event.key === " ") this.#press(!this.#down);
      else if (event.key === "Enter") this.#done.click();
      else if (event.key === "Escape") finish(false);
      else return;
      event.preventDefault();
    });
    this.#done.addEventListener("click", () => finish(true));
    element("sketch-cancel").addEventListener("click", () => finish(false));
    element("sketch-clear").addEventListener("click", () => this.#clear());
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  /** @param {boolean} shown */
  toggle(shown) {
    for (const id of ["sketch", "sketch-tools", "sketch-help"]) element(id).hidden = !shown;
    element("playback").hidden = shown;
    if (!shown) return;
    this.#clear();
    this.#canvas.focus();
  }

  /**
   * Returns points spread evenly along the strokes.
   * @param {Float64Array} normals Two standard normal numbers for each point.
   */
  scatter(normals) {
    const ink = this.#ink;
    return normals.map((z, k) => ink[Math.floor(((k - (k % 2)) * ink.length) / normals.length)][k % 2] + BLUR * z);
  }

  /** Pixels to a unit. */
  get #zoom() {
    return Math.min(this.#canvas.clientWidth, this.#canvas.clientHeight) / SPAN;
  }

  /**
   * @param {PointerEvent} event
   * @returns {Point}
   */
  #locate({ offsetX, offsetY }) {
    return [(offsetX - this.#canvas.clientWidth / 2) / this.#zoom, (this.#canvas.clientHeight / 2 - offsetY) / this.#zoom];
  }

  #clear() {
    this.#ink = [];
    this.#cursor = [0, 0];
    this.#press(false);
  }

  /** @param {boolean} down */
  #press(down) {
    this.#down = down;
    if (down) this.#ink.push(this.#cursor);
    this.#done.disabled = this.#ink.length === 0;
    this.#draw();
  }

  /** @param {Point} to */
  #move(to) {
    const reach = [this.#canvas.clientWidth, this.#canvas.clientHeight].map((side) => side / 2 / this.#zoom);
    const [x, y] = to.map((v, j) => Math.max(-reach[j], Math.min(reach[j], v)));
    this.#cursor = [x, y];
    while (this.#down) {
      const [u, v] = this.#ink[this.#ink.length - 1];
      const share = BLUR / Math.hypot(x - u, y - v);
      if (share > 1) break;
      this.#ink.push([u + share * (x - u), v + share * (y - v)]);
    }
    this.#draw();
  }

  #draw() {
    const { pen, width, height } = freshCanvas(this.#canvas);
    const zoom = this.#zoom;
    /** @type {(point: Point) => void} */
    const dab = ([x, y]) => disc(pen, width / 2 + zoom * x, height / 2 - zoom * y, 1.7 * BLUR * zoom);
    pen.fillStyle = "#6cc8ff";
    this.#ink.forEach(dab);
    pen.fill();
    pen.strokeStyle = "#fff";
    pen.beginPath();
    dab(this.#cursor);
    pen.stroke();
  }
}
