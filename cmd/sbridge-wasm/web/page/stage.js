// Draws the particles of a scene at any time.

import { disc, freshCanvas } from "./dom.js";

/** @import { Scene } from "./messages.js" */

/**
 * @typedef {object} Axis One of the two columns of a scene.
 * @property {(particle: number, k: number) => number} at The value at kept time k.
 * @property {number[]} target
 * @property {number} middle
 * @property {number} span
 */

const HUES = 24;
const TRACED = 14; // particles whose whole path is drawn
const MARGIN = 0.9; // the share of the canvas that the clouds take up

export class Stage {
  #canvas;
  #time = 0;
  /** @type {{ scene: Scene, x: Axis, y: Axis, hues: number[][] } | undefined} */
  #view;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.draw(this.#time)).observe(canvas);
  }

  /** @param {Scene} scene */
  show(scene) {
    const [x, y] = [axis(scene, 0), axis(scene, 1)];
    this.#view = { scene, x, y, hues: sortByHue(scene, x, y) };
    this.draw(this.#time);
  }

  clear() {
    this.#view = undefined;
    this.draw(this.#time);
  }

  /** @param {number} time From 0 to 1. */
  draw(time) {
    this.#time = time;
    const { pen, width, height } = freshCanvas(this.#canvas);
    if (!this.#view) return;
    const { scene, x, y, hues } = this.#view;
    const zoom = MARGIN * Math.min(width / x.span, height / y.span);
    /** @type {(u: number, v: number) => [number, number]} */
    const place = (u, v) => [width / 2 + zoom * (u - x.middle), height / 2 - zoom * (v - y.middle)];

    const now = time * (scene.times - 1);
    const last = Math.min(Math.floor(now), scene.times - 2);
    /** @type {(axis: Axis, i: number) => number} */
    const between = ({ at }, i) => at(i, last) + (now - last) * (at(i, last + 1) - at(i, last));
    /** @param {number} i */
    const position = (i) => place(between(x, i), between(y, i));
    const radius = Math.max(1, Math.min(width, height) / 420);

    pen.fillStyle = "#465070";
    x.target.forEach((u, i) => {
      const [left, top] = place(u, y.target[i]);
      pen.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
    });

    pen.globalAlpha = 0.8;
    hues.forEach((particles, h) => {
      pen.fillStyle = `hsl(${(360 * h) / HUES} 85% 68%)`;
      for (const i of particles) {
        pen.beginPath();
        disc(pen, ...position(i), radius);
        pen.fill();
      }
    });

    pen.fillStyle = pen.strokeStyle = "#fff";
    for (let i = 0; i < scene.particles; i += Math.ceil(scene.particles / TRACED)) {
      pen.globalAlpha = 0.6;
      pen.beginPath();
      for (let k = 0; k <= last; k++) pen.lineTo(...place(x.at(i, k), y.at(i, k)));
      pen.lineTo(...position(i));
      pen.stroke();
      pen.globalAlpha = 1;
      pen.beginPath();
      disc(pen, ...position(i), 2 * radius);
      pen.fill();
    }
  }
}

/**
 * Returns an axis that spans both clouds, but for their few farthest points.
 * @param {Scene} scene
 * @param {number} column
 * @returns {Axis}
 */
function axis({ paths, particles, times, target }, column) {
  /** @type {Axis["at"]} */
  const at = (i, k) => paths[2 * (i * times + k) + column];
  const ends = Array.from({ length: target.length / 2 }, (_, i) => target[2 * i + column]);
  const starts = Array.from({ length: particles }, (_, i) => at(i, 0));
  const bounds = [...quantiles(starts, 0.01), ...quantiles(ends, 0.002)];
  const [low, high] = [Math.min(...bounds), Math.max(...bounds)];
  return { at, target: ends, middle: (low + high) / 2, span: high - low || 1 };
}

/**
 * Returns the values that leave a share of the others below and above.
 * @param {number[]} values
 * @param {number} share
 */
function quantiles(values, share) {
  const sorted = Float64Array.from(values).sort();
  const skipped = Math.floor(share * sorted.length);
  return [sorted[skipped], sorted[sorted.length - 1 - skipped]];
}

/**
 * Groups the particles by the direction in which they end.
 * @param {Scene} scene
 * @param {Axis} x
 * @param {Axis} y
 */
function sortByHue({ particles, times }, x, y) {
  /** @type {number[][]} */
  const hues = Array.from({ length: HUES }, () => []);
  const [centreX, centreY] = [x, y].map(({ target }) => target.reduce((sum, v) => sum + v) / target.length);
  for (let i = 0; i < particles; i++) {
    const [u, v] = [(x.at(i, times - 1) - centreX) / x.span, (y.at(i, times - 1) - centreY) / y.span];
    const turns = Math.atan2(v, u) / (2 * Math.PI);
    hues[Math.floor(HUES * (turns - Math.floor(turns))) % HUES].push(i);
  }
  return hues;
}
