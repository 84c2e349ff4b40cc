// Joins the controls of the page to the worker that fits and the stage that draws.

import { open } from "../sbridge.js";
import { element, say } from "./dom.js";
import { Fitter } from "./fitter.js";
import { Picker } from "./picker.js";
import { Player } from "./player.js";
import { Sketch } from "./sketch.js";
import { Stage, TIME } from "./stage.js";

/** @import { Outcome, Reply } from "./messages.js" */

const DRAWN_POINTS = 5000;

const noise = element("noise", HTMLInputElement);
const axes = [element("axis-x", HTMLSelectElement), element("axis-y", HTMLSelectElement)];
const saveModel = element("save-model", HTMLButtonElement);
const saveSamples = element("save-samples", HTMLButtonElement);
const stage = new Stage(element("stage", HTMLCanvasElement));
const player = new Player((time) => stage.draw(time));
const fitter = new Fitter();

/** @type {Outcome | undefined} The last fit of the present clouds. */
let outcome;

try {
  const response = await fetch(new URL("../sbridge.wasm", import.meta.url));
  await start(await WebAssembly.compile(await response.arrayBuffer()));
} catch (error) {
  receive({ error: `The module could not be loaded: ${/** @type {Error} */ (error).message}` });
}

/** @param {WebAssembly.Module} module */
async function start(module) {
  const sbridge = await open(module);
  const sketch = new Sketch((drawn) => {
    if (drawn) picker.choose({ title: "Your drawing", drawing: sketch.scatter(sbridge.shape("normal", DRAWN_POINTS).rows) });
    else if (outcome) player.restart();
    sketch.toggle(false);
    element("draw").focus({ preventScroll: true });
  });
  const picker = new Picker(sbridge, () => {
    outcome = undefined;
    sketch.toggle(false);
    element("screen").scrollIntoView({ block: "nearest" });
    fit();
  });

  function fit() {
    player.suspend();
    report({ status: "Fitting…", progress: "Fitting…" });
    fitter.run({ module, ...picker.clouds, eps: readNoise(), guide: outcome?.guide }, receive);
  }

  element("draw").addEventListener("click", () => {
    player.suspend();
    say(element("error"), "");
    sketch.toggle(true);
  });
  noise.addEventListener("input", readNoise);
  noise.addEventListener("change", fit);
  for (const select of axes) select.addEventListener("change", showScene);
  saveModel.addEventListener("click", () => outcome && download("model.json", outcome.model));
  saveSamples.addEventListener("click", () => outcome && download("samples.csv", outcome.samples));
  fit();
}

/** Returns the noise that its logarithmic slider stands for, and writes it beside the slider. */
function readNoise() {
  const eps = Number((10 ** noise.valueAsNumber).toPrecision(2));
  element("noise-value").textContent = `ε = ${eps}`;
  noise.setAttribute("aria-valuetext", String(eps));
  return eps;
}

/** @param {Reply} reply */
function receive(reply) {
  if ("progress" in reply) {
    const { stage, components, loss } = reply.progress;
    say(element("progress"), `${stage[0].toUpperCase()}${stage.slice(1)}: ${counted(components, "component")}, loss ${loss.toFixed(3)}`);
  } else if ("error" in reply) {
    outcome = undefined;
    stage.clear();
    element("axes").hidden = true;
    report({ status: "There is no model.", error: reply.error });
  } else {
    if (!outcome) offerAxes(reply.outcome.scene);
    const { rows, components, seconds, notes } = (outcome = reply.outcome);
    report({ status: `${counted(components, "Gaussian")} for ${counted(rows, "point")}, in ${seconds.toFixed(1)}\u00a0s`, notes });
    showScene();
    player.restart();
  }
}

/** @param {{ status: string, progress?: string, error?: string, notes?: string[] }} state */
function report({ status, progress = "", error = "", notes = [] }) {
  element("status").textContent = status;
  say(element("progress"), progress);
  say(element("error"), error);
  element("notes").replaceChildren(...notes.map((note) => Object.assign(document.createElement("li"), { textContent: note })));
  element("screen").setAttribute("aria-busy", String(Boolean(progress)));
  saveModel.disabled = saveSamples.disabled = Boolean(progress || error);
}

/** @param {Outcome["scene"]} scene */
function offerAxes({ columns, isotropic }) {
  const first = columns.length > 1 ? [0, 1] : [TIME, 0];
  axes.forEach((select, i) => {
    select.replaceChildren(new Option("(time)", String(TIME)));
    columns.forEach((name, j) => select.add(new Option(name, String(j))));
    select.value = String(first[i]);
  });
  element("axes").hidden = isotropic;
}

function showScene() {
  if (outcome) stage.show(outcome.scene, Number(axes[0].value), Number(axes[1].value));
}

/**
 * @param {string} name
 * @param {Blob} contents
 */
function download(name, contents) {
  const href = URL.createObjectURL(contents);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {number} n
 * @param {string} noun
 */
function counted(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}
