// Fits a bridge for each job that the page sends, and follows particles along it.

import { open } from "../sbridge.js";

/** @import { FitOptions, Model, Sbridge, Table } from "../sbridge.js" */
/** @import { Cloud, Job, Outcome, Reply, Scene } from "./messages.js" */

const ROWS = 5000;
const PARTICLES = 3000;
const KEPT_TIMES = 100;
const WIDTH = 2;

/** @type {FitOptions} A size that suits any shape or drawing, and spares the search for one. */
const IN_THE_PLANE = { components: 40, covariance: "full", scale: "uniform" };

/** @type {Promise<Sbridge> | undefined} */
let opened;

/** @param {Reply} reply */
const send = (reply) => postMessage(reply);

addEventListener("message", async (/** @type {MessageEvent<Job>} */ { data: job }) => {
  try {
    send({ outcome: run(await (opened ??= open(job.module)), job) });
  } catch (error) {
    send({ error: /** @type {Error} */ (error).message });
  }
});

/**
 * @param {Sbridge} sbridge
 * @param {Job} job
 * @returns {Outcome}
 */
function run(sbridge, job) {
  const target = points(sbridge, job.end, 1);
  const from = "shape" in job.start && job.start.shape === "normal" ? undefined : points(sbridge, job.start, 2);
  const began = performance.now();
  const { model, guide } = fit(sbridge, job, target, from);
  const seconds = (performance.now() - began) / 1000;
  try {
    const { width, columns, components } = model;
    const rows = from ? model.transport(from) : model.sample(ROWS);
    return {
      scene: follow(model, target, from),
      model: new Blob([model.save()], { type: "application/json" }),
      samples: new Blob([sbridge.writeTable({ rows, width, columns })], { type: "text/csv" }),
      guide,
      rows: target.rows.length / width,
      components,
      seconds,
      notes: model.report?.notes ?? [],
    };
  } finally {
    model.free();
  }
}

/**
 * @param {Sbridge} sbridge
 * @param {Cloud} cloud
 * @param {number} seed
 * @returns {Table}
 */
function points(sbridge, cloud, seed) {
  return "shape" in cloud ? sbridge.shape(cloud.shape, ROWS, { seed }) : { rows: cloud.drawing, width: WIDTH };
}

/**
 * Fits a bridge over Brownian motion for one unit of time. At the library's default
 * horizon, particles would wander until the last moment, whatever their start.
 * @param {Sbridge} sbridge
 * @param {Job} job
 * @param {Table} target
 * @param {Table | undefined} from
 */
function fit(sbridge, job, target, from) {
  /** @type {FitOptions} */
  const options = { ...IN_THE_PLANE, from, plain: true, onProgress: (progress) => send({ progress }) };
  // The components are found under the default process, where that is fastest.
  const init = job.guide ? sbridge.load(job.guide) : sbridge.fit(target, options);
  try {
    const { components, covariance } = init;
    const model = sbridge.fit(target, { ...options, init, components, covariance, b: 0, T: 1, eps: job.eps, objective: "coupling" });
    return { model, guide: init.save() };
  } finally {
    init.free();
  }
}

/**
 * @param {Model} model
 * @param {Table} target
 * @param {Table | undefined} from
 * @returns {Scene}
 */
function follow(model, target, from) {
  const times = KEPT_TIMES + 1;
  const starts = from ? pick(from, PARTICLES) : model.sample(PARTICLES, { at: 0 });
  const later = model.simulate(starts, { keep: KEPT_TIMES, method: "exact" }).paths;
  const paths = new Float64Array(PARTICLES * times * WIDTH);
  for (let i = 0; i < PARTICLES; i++) {
    paths.set(starts.subarray(i * WIDTH, (i + 1) * WIDTH), i * times * WIDTH);
    paths.set(later.subarray(i * KEPT_TIMES * WIDTH, (i + 1) * KEPT_TIMES * WIDTH), (i * times + 1) * WIDTH);
  }
  return { paths, particles: PARTICLES, times, target: pick(target, PARTICLES) };
}

/**
 * Returns n evenly spaced rows of a table.
 * @param {Table} table
 * @param {number} n
 */
function pick({ rows, width }, n) {
  const count = rows.length / width;
  return new Float64Array(n * width).map((_, k) => rows[Math.floor((Math.floor(k / width) * count) / n) * width + (k % width)]);
}
