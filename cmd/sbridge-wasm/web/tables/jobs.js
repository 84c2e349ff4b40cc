// The five jobs. Each learns a model unless it is given one, and then writes what the command would.

import { learnBridge, learnCourse, learnTable, numbersOf } from "./models.js";
import { filledRows, firstRows, unusualRows } from "./previews.js";
import { unlessEmpty } from "./survey.js";
import { brief, counted, forPage, messageOf, sentence, someOf } from "./wording.js";

/** @import { Course, FileOptions, Model, Sbridge } from "../sbridge.js" */
/** @import { Job, OpenTable, Outcome, Series } from "./messages.js" */
/** @import { OnProgress } from "./models.js" */
/** @typedef {Omit<Outcome, "model">} Product */

const PATHS = 500;
const FRAMES = 81;

/**
 * @param {Sbridge} sbridge
 * @param {Job} job
 * @param {OnProgress} onProgress
 * @returns {Outcome}
 */
export function runJob(sbridge, job, onProgress) {
  const saved = job.model ?? learn(sbridge, job, onProgress);
  const model = saved.kind === "course" ? sbridge.loadCourse(saved.text) : sbridge.load(saved.text);
  try {
    const product = produce(sbridge, model, job);
    return { ...product, model: saved, notes: [...saved.notes, ...product.notes].map(forPage).map(sentence) };
  } finally {
    model.free();
  }
}

/**
 * @param {Sbridge} sbridge
 * @param {Job} job
 * @param {OnProgress} onProgress
 */
function learn(sbridge, { name, table, target, clock }, onProgress) {
  if (name === "carry") return learnBridge(sbridge, needed(table), needed(target), onProgress);
  if (name === "course") return learnCourse(sbridge, needed(table), clock, onProgress);
  return learnTable(sbridge, needed(table), onProgress);
}

/**
 * @param {Sbridge} sbridge
 * @param {Model | Course} model
 * @param {Job} job
 */
function produce(sbridge, model, job) {
  if ("times" in model) return play(sbridge, model, job);
  if (job.name === "course") throw new Error("That model is not of a time course.");
  return { generate, fill, flag, carry }[job.name](sbridge, model, job);
}

/** @typedef {(sbridge: Sbridge, model: Model, job: Job) => Product} Work */

/** @type {Work} */
function generate(sbridge, model, { table, count }) {
  const { width, columns, levels } = model;
  const generated = { rows: model.sample(count), width, columns, levels };
  const text = sbridge.writeTable(generated);
  const real = comparison(sbridge, model, table, { label: "Real", look: "given" });
  return {
    title: counted(count, "generated row"),
    text,
    fileName: "generated.csv",
    notes: real.notes,
    preview: firstRows(text),
    series: [...real.series, { label: "Generated", look: "made", table: generated }],
  };
}

/** @type {Work} */
function fill(sbridge, model, job) {
  const table = needed(job.table);
  const options = fileOptions(table, model);
  const { text, notes } = model.imputeFile(table.bytes, options);
  const holes = sbridge.readTable(table.bytes, { ...options, like: model });
  return { title: `${table.name}, with its gaps filled`, text, fileName: renamed(table, "filled"), notes, preview: filledRows(text, holes), series: [] };
}

/** @type {Work} */
function flag(sbridge, model, job) {
  const table = needed(job.table);
  const options = fileOptions(table, model);
  const { text, notes } = model.scoreFile(table.bytes, { ...options, below: job.below, explain: true });
  const { count, preview } = unusualRows(text, sbridge.readTable(table.bytes, { ...options, like: model }));
  const chance = `About ${brief(100 * job.below)}% of ordinary rows are listed too, so start with the smallest tails.`;
  return { title: `${counted(count, "unusual row")} in ${table.name}`, text, fileName: renamed(table, "unusual"), notes: [...notes, chance], preview, series: [] };
}

/** @type {Work} */
function carry(sbridge, model, job) {
  const table = needed(job.table);
  const { text, notes } = model.transportFile(table.bytes, { ...fileOptions(table, model), skipIncomplete: true });
  const before = comparison(sbridge, model, table, { label: `${table.name}, before`, look: "faint" });
  const target = comparison(sbridge, model, job.target, { label: `${job.target?.name}, the target`, look: "given" });
  const header = sbridge.readHeader(text);
  const moved = sbridge.readTable(text, { columns: header.slice(-model.width), plain: true, skipIncomplete: true });
  return {
    title: `${counted(moved.origin.lines.length + moved.origin.skipped, "row")} of ${table.name}, carried across`,
    text,
    fileName: renamed(table, "carried"),
    notes: [...notes, ...target.notes],
    preview: firstRows(text),
    series: [...before.series, ...target.series, { label: "Carried", look: "made", table: moved }],
  };
}

/**
 * @param {Sbridge} sbridge
 * @param {Course} course
 * @param {Job} job
 * @returns {Product}
 */
function play(sbridge, course, { table, clock, count, time }) {
  const { width, columns } = course;
  const { times, paths } = course.simulate(PATHS, { keep: FRAMES });
  const frames = [...times].map((at, k) => {
    const rows = new Float64Array(PATHS * width).map((_, cell) => paths[(Math.floor(cell / width) * FRAMES + k) * width + (cell % width)]);
    return { time: at, table: { rows, width, columns } };
  });
  const when = time ?? times[FRAMES - 1];
  const text = sbridge.writeTable({ rows: course.sample(count, { time: when }), width, columns });
  const seen = comparison(sbridge, course, table && withoutColumn(table, clock), { label: "Real rows, at all times", look: "faint" });
  return {
    title: `A time course, and ${counted(count, "generated row")} at time ${brief(when)}`,
    text,
    fileName: `time-${brief(when)}.csv`,
    notes: [`The snapshots are at the times ${someOf(course.times.map(brief))}.`, ...seen.notes],
    preview: firstRows(text),
    series: seen.series,
    frames,
  };
}

/**
 * Reads a table to plot beside a result. One that does not suit the model costs only a note.
 * @param {Sbridge} sbridge
 * @param {Model | Course} model
 * @param {OpenTable | undefined} source
 * @param {Omit<Series, "table">} style
 * @returns {{ series: Series[], notes: string[] }}
 */
function comparison(sbridge, model, source, style) {
  if (!source) return { series: [], notes: [] };
  try {
    const { rows, width, levels } = sbridge.readTable(source.bytes, { ...fileOptions(source, model), like: model });
    return { series: [{ ...style, table: { rows, width, levels, columns: model.columns } }], notes: [] };
  } catch (error) {
    return { series: [], notes: [`Not plotted: ${messageOf(error)}`] };
  }
}

/**
 * Returns the options to read a table for a model. Names settle which columns it takes,
 * and without them the user's choices do.
 * @param {OpenTable} table
 * @param {Model | Course} model
 * @returns {FileOptions}
 */
function fileOptions(table, model) {
  const { name, missing, survey } = table;
  const inUse = survey.columns.filter(({ kind }) => kind !== "out");
  const positional = inUse.length === model.width ? inUse : numbersOf(table);
  const columns = survey.named && model.columns ? undefined : unlessEmpty(positional.map(({ key }) => key));
  return { name, columns, missing: unlessEmpty(missing) };
}

/**
 * @param {OpenTable} table
 * @param {string} key
 * @returns {OpenTable}
 */
function withoutColumn(table, key) {
  return { ...table, survey: { ...table.survey, columns: table.survey.columns.filter((column) => column.key !== key) } };
}

/** @param {OpenTable | undefined} table */
function needed(table) {
  if (!table) throw new Error("Open a table first.");
  return table;
}

/**
 * @param {OpenTable} table
 * @param {string} suffix
 */
function renamed({ name }, suffix) {
  return `${name.replace(/\.[^.]*$/, "")}-${suffix}.csv`;
}
