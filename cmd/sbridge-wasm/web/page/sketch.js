// Lets the user draw a cloud, with a pointer or with the keyboard.

import { disc, element, freshCanvas } from "./dom.js";
import { BLUR, Ink } from "./ink.js";

/** @import { Drawing, Point } from "./ink.js" */

const SPAN = 6; // of the shorter side of the canvas, as for most built-in shapes
const KEY_STEP = 0.2;
/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Sketch {
  #canvas = element("sketch", HTMLCanvasElement);
  #done = element("sketch-done", HTMLButtonElement);
  #undo = element("sketch-undo", HTMLButtonElement);
  #clear = element("sketch-clear", HTMLButtonElement);
  #ink = new Ink([]);
  /** @type {Point} */
  #cursor = [0, 0];
  /** @type {number | "keyboard" | undefined} What draws the present stroke: the id of one pointer, or the keyboard. */
  #holder;
  #finish;

  /** @param {(drawing?: Drawing) => void} finish Called with the drawing when the user accepts it, and without when they cancel. */
  constructor(finish) {
    this.#finish = finish;
    this.#listenToPointers();
    this.#canvas.addEventListener("keydown", (event) => this.#key(event));
    element("sketch-tools").addEventListener("keydown", (event) => this.#shortcut(event));
    this.#done.addEventListener("click", () => this.#close(this.#ink.drawing));
    element("sketch-cancel").addEventListener("click", () => this.#close());
    this.#undo.addEventListener("click", () => this.#amend(() => this.#ink.undo()));
    this.#clear.addEventListener("click", () => this.#amend(() => this.#ink.clear()));
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
  }

  /** @param {Drawing} drawing The strokes to begin with. */
  open(drawing) {
    this.#show(true);
    this.#cursor = [0, 0];
    this.#amend(() => (this.#ink = new Ink(drawing)));
  }

  /** @param {Drawing} [drawing] */
  #close(drawing) {
    this.#show(false);
    this.#finish(drawing);
  }

  /** @param {boolean} shown */
  #show(shown) {
    for (const id of ["sketch", "sketch-tools", "sketch-help"]) element(id).hidden = !shown;
    for (const id of ["playback", "legend"]) element(id).hidden = shown;
    element("panel").inert = shown; // another choice of cloud would lose the strokes
  }

  /** Only the pointer that began a stroke continues it, or two fingers would be joined by ink. */
  #listenToPointers() {
    const canvas = this.#canvas;
    canvas.addEventListener("pointerdown", (event) => {
      if (!event.isPrimary || event.button !== 0) return;
      if (event.pointerType !== "touch") canvas.setPointerCapture(event.pointerId); // a touch is captured already
      this.#lift();
      this.#move(this.#locate(event));
      this.#press(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (this.#holder === undefined || this.#holder === event.pointerId) this.#move(this.#locate(event));
    });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      canvas.addEventListener(type, (event) => this.#holder === event.pointerId && this.#lift());
    }
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const arrow = ARROWS[event.key];
    if (arrow) this.#move([this.#cursor[0] + KEY_STEP * arrow[0], this.#cursor[1] + KEY_STEP * arrow[1]]);
    else if (event.key === " " && this.#holder === undefined) this.#press("keyboard");
    else if (event.key === " ") this.#lift();
    else if (event.key === "Enter") this.#done.click();
    else return this.#shortcut(event);
    event.preventDefault();
  }

  /**
   * Handles the keys that also work on the buttons.
   * @param {KeyboardEvent} event
   */
  #shortcut(event) {
    if (event.key === "Escape") this.#close();
    else if (event.key === "z" && (event.ctrlKey || event.metaKey)) this.#undo.click();
    else return;
    event.preventDefault();
  }

  /** Pixels to a unit. */
  get #zoom() {
    return Math.min(this.#canvas.clientWidth, this.#canvas.clientHeight) / SPAN;
  }

  /**
   * @param {PointerEvent} event
   * @returns {Point}
   */
  #locate({ clientX, clientY }) {
    const { left, top, width, height } = this.#canvas.getBoundingClientRect();
    return [(clientX - left - width / 2) / this.#zoom, (top + height / 2 - clientY) / this.#zoom];
  }

  /** @param {() => void} change A change to the ink, which ends the present stroke. */
  #amend(change) {
    this.#lift();
    change();
    this.#draw();
    this.#canvas.focus({ preventScroll: true }); // the button that had the focus may now be disabled
  }

  /** @param {number | "keyboard"} holder */
  #press(holder) {
    this.#holder = holder;
    this.#ink.beginStroke(this.#cursor);
    this.#draw();
  }

  #lift() {
    this.#holder = undefined;
  }

  /** @param {Point} to */
  #move(to) {
    const reach = [this.#canvas.clientWidth, this.#canvas.clientHeight].map((side) => side / 2 / this.#zoom);
    const [x, y] = to.map((v, j) => Math.max(-reach[j], Math.min(reach[j], v)));
    this.#cursor = [x, y];
    if (this.#holder !== undefined) this.#ink.extendStroke(this.#cursor);
    this.#draw();
  }

  #draw() {
    this.#done.disabled = this.#clear.disabled = this.#ink.drawing.length === 0;
    this.#undo.disabled = !this.#ink.canUndo;
    const { pen, width, height } = freshCanvas(this.#canvas);
    const zoom = this.#zoom;
    /** @type {(point: Point) => void} */
    const dab = ([x, y]) => disc(pen, width / 2 + zoom * x, height / 2 - zoom * y, 1.7 * BLUR * zoom);
    pen.fillStyle = "#6cc8ff";
    this.#ink.drawing.flat().forEach(dab);
    pen.fill();
    pen.strokeStyle = "#fff";
    pen.beginPath();
    dab(this.#cursor);
    pen.stroke();
  }
}
