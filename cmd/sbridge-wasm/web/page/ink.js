// The strokes of a drawing, their history, and the cloud of points that they stand for.

/** @typedef {[x: number, y: number]} Point */
/** @typedef {Point[][]} Drawing Strokes, each of dabs that are BLUR apart. */

/** The standard deviation of points about a stroke. */
export const BLUR = 0.07;

/** A drawing that is being changed. */
export class Ink {
  /** @type {Drawing[]} Every state of the drawing, from the empty one to the present one. */
  #history;

  /** @param {Drawing} drawing Its strokes can be undone too. It is not changed. */
  constructor(drawing) {
    this.#history = [[], ...drawing.map((_, i) => drawing.slice(0, i + 1))];
  }

  get drawing() {
    return this.#history[this.#history.length - 1];
  }

  get canUndo() {
    return this.#history.length > 1;
  }

  /** @param {Point} point */
  beginStroke(point) {
    this.#history.push([...this.drawing, [point]]);
  }

  /**
   * Continues the stroke that was begun last, in a straight line.
   * @param {Point} to
   */
  extendStroke([x, y]) {
    const stroke = this.drawing[this.drawing.length - 1];
    for (;;) {
      const [u, v] = stroke[stroke.length - 1];
      const share = BLUR / Math.hypot(x - u, y - v);
      if (!(share <= 1)) return; // also for NaN, from a canvas with no size
      stroke.push([u + share * (x - u), v + share * (y - v)]);
    }
  }

  clear() {
    this.#history.push([]);
  }

  /** Takes back the last stroke or clearing. */
  undo() {
    if (this.canUndo) this.#history.pop();
  }
}

/**
 * Returns points spread evenly along the strokes of a drawing.
 * @param {Drawing} drawing
 * @param {Float64Array} normals Two standard normal numbers for each point.
 */
export function scatter(drawing, normals) {
  const dabs = drawing.flat();
  return normals.map((z, k) => dabs[Math.floor(((k - (k % 2)) * dabs.length) / normals.length)][k % 2] + BLUR * z);
}
