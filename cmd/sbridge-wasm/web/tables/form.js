// The controls that describe a job.

import { element } from "../page/dom.js";
import { fillSelect } from "./build.js";

/** @import { Job, JobName, ModelKind, OpenModel, OpenTable } from "./messages.js" */
/** @typedef {{ tables: OpenTable[], model?: OpenModel }} Files */

/** @type {Record<JobName, { model: ModelKind, fields: string[], help: string }>} */
const JOBS = {
  generate: { model: "table", fields: ["count"], help: "Draws new rows that look like the table's, and plots them against the real ones." },
  fill: { model: "table", fields: [], help: "Gives each gap its best value, judging by the rest of its row. Every other cell stays as it is." },
  flag: { model: "table", fields: ["percent"], help: "Lists the least likely rows, each with the column that is most to blame." },
  carry: { model: "bridge", fields: ["target"], help: "Moves each row of one table so that together they look like another. Ids and labels are kept." },
  course: { model: "course", fields: ["clock", "count", "when"], help: "Takes the rows that share a time as a snapshot, and shows the population moving through them." },
};
const TIME_NAMES = /^(t|time|hours?|days?|weeks?|months?|years?|stage|step)$/i;

const form = element("form", HTMLFormElement);
const [table, target, clock] = ["table", "target", "clock"].map((id) => element(id, HTMLSelectElement));
const [count, when, percent] = ["count", "when", "percent"].map((id) => element(id, HTMLInputElement));

const jobName = () => /** @type {JobName} */ (new FormData(form).get("job"));

/** @type {(files: Files, select: HTMLSelectElement) => OpenTable | undefined} */
const tableIn = ({ tables }, select) => tables.find(({ id }) => String(id) === select.value);

/** @type {(files: Files) => OpenModel | undefined} */
const usableModel = ({ model }) => (model?.kind === JOBS[jobName()].model ? model : undefined);

/**
 * Shows the controls that the chosen job needs, with the open files to choose from.
 * @param {Files} files
 */
export function updateForm(files) {
  const name = jobName();
  /** @type {(tables: OpenTable[]) => [string, string][]} */
  const listed = (tables) => tables.map(({ id, name }) => [String(id), name]);
  fillSelect(table, listed(files.tables));
  fillSelect(target, listed(files.tables.filter((other) => other !== tableIn(files, table))));
  const columns = tableIn(files, table)?.survey.columns ?? [];
  fillSelect(clock, columns.map(({ key, name }) => [key, name]), columns.find(({ name }) => TIME_NAMES.test(name))?.key);

  const model = usableModel(files);
  element("job-help").textContent = JOBS[name].help + (model ? ` It uses ${model.name}; close that to learn from the table.` : "");
  element("table-label").textContent = name === "carry" ? "Carry the rows of" : "Table";
  const wanted = ["table", ...JOBS[name].fields].filter((id) => id !== "clock" || !model);
  for (const control of [table, target, clock, count, when, percent]) {
    const empty = control instanceof HTMLSelectElement && control.length === 0;
    control.disabled = element(`${control.id}-field`).hidden = empty || !wanted.includes(control.id);
  }
}

/**
 * Returns the job that the controls describe, or throws an error that says what it lacks.
 * @param {Files} files
 * @returns {Job}
 */
export function readForm(files) {
  const name = jobName();
  /** @type {Job} */
  const job = {
    name,
    model: usableModel(files),
    table: tableIn(files, table),
    target: name === "carry" ? tableIn(files, target) : undefined,
    clock: name === "course" ? clock.value : "",
    count: count.valueAsNumber,
    time: when.value ? when.valueAsNumber : undefined,
    below: Number(`${percent.valueAsNumber}e-2`), // 0.7 / 100 is not the 0.007 that a user of the command would type
  };
  if (job.model) return job;
  if (!job.table) throw new Error("Open a table first.");
  if (name === "carry" && !job.target) throw new Error("Open a second table: one is carried so that it looks like the other.");
  const fault = job.table.survey.fault ?? job.target?.survey.fault;
  if (fault) throw new Error(fault);
  return job;
}
