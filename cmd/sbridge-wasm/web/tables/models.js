// Opens and learns the three kinds of model, and says what each fit left out.

import { readChosen, unlessEmpty } from "./survey.js";
import { counted, messageOf, someOf } from "./wording.js";

/** @import { Course, Model, Origin, Progress, Sbridge } from "../sbridge.js" */
/** @import { Column, ModelKind, OpenFile, OpenModel, OpenTable, SavedModel } from "./messages.js" */
/** @typedef {(progress: Progress) => void} OnProgress */

/**
 * @param {Sbridge} sbridge
 * @param {OpenFile} file
 * @returns {OpenModel}
 */
export function openModel(sbridge, { name, bytes }) {
  const text = new TextDecoder().decode(bytes);
  try {
    const model = loadAny(sbridge, text);
    model.free();
    const kind = "times" in model ? "course" : model.source === "sample" ? "bridge" : "table";
    return { name, kind, text, columns: model.columns ?? [], notes: [`Used the saved model ${name}.`] };
  } catch (error) {
    throw new Error(`${name} is neither a table nor a model that sbridge can read: ${messageOf(error)}`, { cause: error });
  }
}

/**
 * @param {Sbridge} sbridge
 * @param {string} text
 */
function loadAny(sbridge, text) {
  try {
    return sbridge.load(text);
  } catch (error) {
    if (messageOf(error).includes("loadCourse")) return sbridge.loadCourse(text);
    throw error;
  }
}

/**
 * Learns what `sbridge fit TABLE` does.
 * @param {Sbridge} sbridge
 * @param {OpenTable} source
 * @param {OnProgress} onProgress
 */
export function learnTable(sbridge, source, onProgress) {
  const table = readChosen(sbridge, source);
  const model = sbridge.fit(table, { onProgress });
  const kinds = model.kinds.map((kind, j) => `${model.columns?.[j] ?? `x${j + 1}`} (${kind})`);
  return saved("table", model, [...rowNotes(source, table.origin, model.report?.wild), `Columns: ${someOf(kinds)}.`]);
}

/**
 * Learns what `sbridge fit TARGET -from SOURCE -skip-incomplete` does, with the columns of numbers that both have.
 * @param {Sbridge} sbridge
 * @param {OpenTable} source
 * @param {OpenTable} target
 * @param {OnProgress} onProgress
 */
export function learnBridge(sbridge, source, target, onProgress) {
  const [starts, ends] = pairColumns(source, target);
  const to = readNumbers(sbridge, target, ends);
  const from = readNumbers(sbridge, source, starts);
  const model = sbridge.fit(to, { from: { ...from, columns: to.columns ?? from.columns }, onProgress });
  return saved("bridge", model, [
    ...rowNotes(source, from.origin, model.report?.wildSource),
    ...rowNotes(target, to.origin, model.report?.wild),
    `Moved the columns of numbers that both tables have: ${someOf(starts.map(({ name }) => name))}.`,
    ...unusedNote(source, starts, "kept as they are"),
    ...unusedNote(target, ends, "not used"),
  ]);
}

/**
 * Learns what `sbridge fit TABLE -time CLOCK -skip-incomplete` does.
 * @param {Sbridge} sbridge
 * @param {OpenTable} source
 * @param {string} clock
 * @param {OnProgress} onProgress
 */
export function learnCourse(sbridge, source, clock, onProgress) {
  const moving = numbersOf(source).filter(({ key }) => key !== clock);
  if (moving.length === 0) throw new Error(`${source.name} has no column of numbers besides the times.`);
  const table = readNumbers(sbridge, source, moving, clock);
  if (table.groupLevels) throw new Error(`The column of times holds text (${someOf(table.groupLevels, 3)}). Choose one that holds numbers.`);
  const course = sbridge.fitCourse(table, { onProgress });
  const wild = new Set(course.report?.steps.flatMap((step) => [...step.wildSource, ...step.wild]));
  const used = source.survey.columns.filter((column) => column.key === clock || moving.includes(column));
  return saved("course", course, [
    ...rowNotes(source, table.origin, [...wild].sort((a, b) => a - b)),
    ...unusedNote(source, used, "not used"),
  ]);
}

/** @param {OpenTable} table */
export function numbersOf(table) {
  return table.survey.columns.filter(({ kind }) => kind === "number");
}

/**
 * Returns the columns of numbers that two tables share, in the target's order. They go by
 * name or, if a table has no names, by position.
 * @param {OpenTable} source
 * @param {OpenTable} target
 */
function pairColumns(source, target) {
  const [starts, ends] = [numbersOf(source), numbersOf(target)];
  if (!source.survey.named || !target.survey.named) {
    if (starts.length === ends.length && ends.length > 0) return [starts, ends];
    throw new Error(`${source.name} has ${counted(starts.length, "column")} of numbers, and ${target.name} has ${ends.length}. Without names they go by position, so leave some out.`);
  }
  /** @param {Column} column */
  const folded = ({ name }) => name.trim().toLowerCase();
  /** @param {Column} end */
  const startOf = (end) => starts.find(({ name }) => name === end.name) ?? starts.find((start) => folded(start) === folded(end));
  const shared = ends.filter(startOf);
  if (shared.length === 0) throw new Error(`${source.name} and ${target.name} have no column of numbers with the same name.`);
  return [shared.flatMap((end) => startOf(end) ?? []), shared];
}

/**
 * @param {Sbridge} sbridge
 * @param {OpenTable} source
 * @param {Column[]} columns
 * @param {string} [group]
 */
function readNumbers(sbridge, { name, bytes, missing }, columns, group) {
  return sbridge.readTable(bytes, { name, group, columns: columns.map(({ key }) => key), missing: unlessEmpty(missing), plain: true, skipIncomplete: true });
}

/**
 * @param {ModelKind} kind
 * @param {Model | Course} model It is freed.
 * @param {string[]} notes
 * @returns {SavedModel}
 */
function saved(kind, model, notes) {
  const text = model.save();
  model.free();
  const fits = "times" in model ? model.report?.steps : [model.report];
  const warnings = fits?.every((fit) => fit?.converged) ? [] : ["The fit did not converge, so check its results before you use them."];
  return { kind, text, notes: [...notes, ...(model.report?.notes ?? []), ...warnings] };
}

/**
 * Says how many rows of a table a fit used, and why it left out the others.
 * @param {OpenTable} source
 * @param {Origin} origin
 * @param {number[]} wild
 */
function rowNotes({ name }, { lines, skipped }, wild = []) {
  const notes = [`Learnt from ${(lines.length - wild.length).toLocaleString("en")} of the ${counted(lines.length + skipped, "row")} of ${name}.`];
  if (skipped > 0) notes.push(`${name}: the fit left out ${counted(skipped, "incomplete row")}.`);
  if (wild.length > 0) notes.push(`${name}: the fit left out ${counted(wild.length, "wild row")}, far from all others: ${someOf(wild.map((i) => `line ${lines[i]}`))}.`);
  return notes;
}

/**
 * @param {OpenTable} source
 * @param {Column[]} used
 * @param {string} fate
 */
function unusedNote({ name, survey }, used, fate) {
  const others = survey.columns.filter((column) => !used.includes(column)).map((column) => column.name);
  return others.length > 0 ? [`${name}: these columns are ${fate}: ${someOf(others)}.`] : [];
}
