/**
 * Returns the element with an id, which must be of the given class.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`the page has no fitting #${id}`);
  return /** @type {T} */ (found);
}

/**
 * Clears a canvas, and gives it one pixel for each of the screen's. Drawing is in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function freshCanvas(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const ratio = Math.min(devicePixelRatio, 2);
  canvas.width = width * ratio;
  canvas.height = height * ratio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(ratio, ratio);
  pen.lineCap = pen.lineJoin = "round";
  return { pen, width, height };
}

/**
 * Adds a disc to the current path.
 * @param {CanvasRenderingContext2D} pen
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function disc(pen, x, y, radius) {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * Shows a message in an element, or hides the element if there is none.
 * @param {HTMLElement} where
 * @param {string} message
 */
export function say(where, message) {
  where.hidden = !message;
  where.textContent = message;
}
