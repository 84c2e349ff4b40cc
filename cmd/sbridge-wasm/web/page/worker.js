// Fits a bridge for each job that the page sends, and follows particles along it.

import { open } from "../sbridge.js";

/** @import { FitOptions, Model, Sbridge, Table } from "../sbridge.js" */
/** @import { Cloud, Job, Outcome, Reply, Scene } from "./messages.js" */

const ROWS = 5000;
const PARTICLES = 3000;
const KEPT_TIMES = 100;
const MOST_VALUES = 4e6; // in one array, which leaves wide tables fewer particles and samples

/** @type {FitOptions} A size that suits any shape or drawing, and spares the search for one. */
const IN_THE_PLANE = { components: 40, covariance: "full", scale: "uniform" };

/** @type {Promise<Sbridge> | undefined} */
let opened;

/** @param {Reply} reply */
const send = (reply) => postMessage(reply);

addEventListener("message", async (/** @type {MessageEvent<Job>} */ { data: job }) => {
  try {
    send({ outcome: await run(await (opened ??= open(job.module)), job) });
  } catch (error) {
    send({ error: /** @type {Error} */ (error).message });
  }
});

/**
 * @param {Sbridge} sbridge
 * @param {Job} job
 * @returns {Promise<Outcome>}
 */
async function run(sbridge, job) {
  const isotropic = !("file" in job.start || "file" in job.end);
  const target = await read(sbridge, job.end, 1);
  const from = "shape" in job.start && job.start.shape === "normal" ? undefined : await read(sbridge, job.start, 2, target);
  const began = performance.now();
  const { model, guide } = fit(sbridge, job, target, isotropic ? { ...IN_THE_PLANE, from } : { from });
  const seconds = (performance.now() - began) / 1000;
  try {
    const { width, columns, components } = model;
    const rows = from ? model.transport(from) : model.sample(atMost(ROWS, width));
    return {
      scene: follow(model, target, from, isotropic),
      model: new Blob([model.save()], { type: "application/json" }),
      samples: new Blob([sbridge.writeTable({ rows, width, columns })], { type: "text/csv" }),
      guide,
      rows: target.rows.length / width,
      components,
      seconds,
      notes: [target, from, model.report].flatMap((part) => part?.notes ?? []),
    };
  } finally {
    model.free();
  }
}

/**
 * @param {Sbridge} sbridge
 * @param {Cloud} cloud
 * @param {number} seed
 * @param {Table} [like]
 * @returns {Promise<Table & { notes?: string[] }>}
 */
async function read(sbridge, cloud, seed, like) {
  if ("file" in cloud) {
    const bytes = new Uint8Array(await cloud.file.arrayBuffer());
    return sbridge.readTable(bytes, { name: cloud.title, ignore: cloud.ignore, plain: true, skipIncomplete: true, like });
  }
  if (like && like.width !== 2) throw new Error(`The end has ${like.width} columns and this start has 2. Start from the normal cloud, or from a file with the same columns.`);
  return "shape" in cloud ? sbridge.shape(cloud.shape, ROWS, { seed }) : { rows: cloud.drawing, width: 2 };
}

/**
 * Fits a bridge over Brownian motion for one unit of time. At the library's default
 * horizon, particles would wander until the last moment, whatever their start.
 * @param {Sbridge} sbridge
 * @param {Job} job
 * @param {Table} target
 * @param {FitOptions} given
 */
function fit(sbridge, job, target, given) {
  /** @type {FitOptions} */
  const options = { ...given, plain: true, onProgress: (progress) => send({ progress }) };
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
 * @param {boolean} isotropic
 * @returns {Scene}
 */
function follow(model, target, from, isotropic) {
  const { width } = model;
  const times = KEPT_TIMES + 1;
  const particles = atMost(PARTICLES, times * width);
  const starts = from ? pick(from, particles) : model.sample(particles, { at: 0 });
  const later = model.simulate(starts, { keep: KEPT_TIMES, method: "exact" }).paths;
  const paths = new Float64Array(particles * times * width);
  for (let i = 0; i < particles; i++) {
    paths.set(starts.subarray(i * width, (i + 1) * width), i * times * width);
    paths.set(later.subarray(i * KEPT_TIMES * width, (i + 1) * KEPT_TIMES * width), (i * times + 1) * width);
  }
  const columns = model.columns ?? Array.from({ length: width }, (_, j) => `x${j + 1}`);
  return { paths, particles, times, columns, target: pick(target, atMost(PARTICLES, width)), isotropic };
}

/**
 * Returns n evenly spaced rows of a table, with repeats if it has fewer.
 * @param {Table} table
 * @param {number} n
 */
function pick({ rows, width }, n) {
  const count = rows.length / width;
  return new Float64Array(n * width).map((_, k) => rows[Math.floor((Math.floor(k / width) * count) / n) * width + (k % width)]);
}

/** @type {(rows: number, width: number) => number} */
const atMost = (rows, width) => Math.max(1, Math.min(rows, Math.floor(MOST_VALUES / width)));
