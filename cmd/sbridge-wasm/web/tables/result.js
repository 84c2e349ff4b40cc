// Shows the result of a job, and saves its files.

import { element } from "../page/dom.js";
import { fillList, make } from "./build.js";
import { figuresOf } from "./figures.js";

/** @import { Outcome, Preview } from "./messages.js" */

const MODEL_NAMES = { table: "model.json", bridge: "bridge.json", course: "course.json" };
/** How long a download may take to start. */
const DOWNLOAD_MS = 60_000;

/** @param {Outcome} outcome */
export function showResult(outcome) {
  const { title, notes, preview, text, fileName, model } = outcome;
  element("result-title").textContent = title;
  fillList(element("remarks"), notes);
  element("figures").replaceChildren(...figuresOf(outcome));
  element("preview-title").textContent = preview.title;
  element("preview").replaceChildren(sheet(preview));
  element("preview").hidden = preview.rows.length === 0;
  element("save-rows").onclick = () => save(fileName, text, "text/csv");
  element("save-model").onclick = () => save(MODEL_NAMES[model.kind], model.text, "application/json");
  element("result").hidden = false;
  element("result-title").scrollIntoView({ block: element("result").getBoundingClientRect().top > 0.7 * innerHeight ? "start" : "nearest" });
}

/** @param {Preview} preview */
function sheet({ header, rows }) {
  const head = make("tr", {}, ...header.map((name) => make("th", { scope: "col" }, name)));
  const body = rows.map((row) => make("tr", {}, ...row.map(({ text, marked }) => make("td", {}, marked ? make("mark", {}, text) : text))));
  return make("table", {}, make("thead", {}, head), make("tbody", {}, ...body));
}

/**
 * @param {string} name
 * @param {string} text
 * @param {string} type
 */
function save(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}
