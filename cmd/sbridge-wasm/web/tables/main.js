// The tables page: it joins the open files, the form and the result.

import { element, say } from "../page/dom.js";
import { Client } from "./client.js";
import { readForm, updateForm } from "./form.js";
import { showResult } from "./result.js";
import { Shelf } from "./shelf.js";
import { counted, messageOf } from "./wording.js";

/** @import { Job, SavedModel } from "./messages.js" */

const STOPPED = new Error("Stopped.");

const shelf = new Shelf(() => updateForm(shelf));
const runner = new Client();
const chooser = element("chooser", HTMLInputElement);
/**
 * The models learnt so far, so that a second job on the same table needs no second fit.
 * @type {Map<string, SavedModel>}
 */
const learnt = new Map();

element("open").onclick = () => chooser.click();
chooser.onchange = () => {
  shelf.open([...(chooser.files ?? [])]);
  chooser.value = ""; // so that the same file can be opened again
};
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  shelf.open([...(event.dataTransfer?.files ?? [])]);
};
element("form").onchange = ({ target }) => {
  // A typed field changes as it loses the focus, and nothing may then move under the click that took it.
  if (!(target instanceof HTMLInputElement && target.type === "number")) updateForm(shelf);
};
element("form").onsubmit = (event) => {
  event.preventDefault();
  run();
};
element("stop").onclick = () => runner.stop(STOPPED);
updateForm(shelf);

async function run() {
  say(element("failure"), "");
  setBusy(true, "Working…");
  try {
    await shelf.settled();
    const job = readForm(shelf);
    const key = fitKey(job);
    const outcome = await runner.ask("run", { ...job, model: job.model ?? learnt.get(key) }, ({ stage, components }) => {
      element("activity").textContent = `Learning: ${stage}, ${counted(components, "component")}`;
    });
    if (!job.model) learnt.set(key, outcome.model);
    setBusy(false, "");
    showResult(outcome);
  } catch (error) {
    setBusy(false, error === STOPPED ? STOPPED.message : "");
    if (error !== STOPPED) say(element("failure"), messageOf(error));
  }
}

/**
 * Returns a text that is the same for two jobs only if they need the same fit.
 * @param {Job} job
 */
function fitKey({ table, target, clock }) {
  return JSON.stringify([clock, ...[table, target].map((source) => source && [source.id, [...source.chosen], source.missing])]);
}

/**
 * @param {boolean} busy
 * @param {string} activity
 */
function setBusy(busy, activity) {
  element("form").ariaBusy = String(busy);
  element("run", HTMLButtonElement).disabled = busy;
  element("stop").hidden = !busy;
  element("activity").textContent = activity;
}
