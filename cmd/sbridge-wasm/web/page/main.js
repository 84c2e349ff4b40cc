// Joins the controls of the page to the worker that fits and the stage that draws.

import { open } from "../sbridge.js";
import { element, say } from "./dom.js";
import { Fitter } from "./fitter.js";
import { Picker } from "./picker.js";
import { Player } from "./player.js";
import { Saver } from "./saver.js";
import { Sketch } from "./sketch.js";
import { Stage } from "./stage.js";

/** @import { Outcome, Reply } from "./messages.js" */

const noise = element("noise", HTMLInputElement);
const stage = new Stage(element("stage", HTMLCanvasElement));
const player = new Player((time) => stage.draw(time));
const fitter = new Fitter();
const saver = new Saver();

/** @type {Outcome | undefined} The last fit of the present clouds. */
let outcome;

redirectDrops();
try {
  const response = await fetch(new URL("../sbridge.wasm", import.meta.url));
  if (!response.ok) throw new Error(`status ${response.status}`);
  await start(await WebAssembly.compile(await response.arrayBuffer()));
} catch (error) {
  receive({ error: `The module could not be loaded: ${/** @type {Error} */ (error).message}` });
}

/** @param {WebAssembly.Module} module */
async function start(module) {
  const sbridge = await open(module);
  const sketch = new Sketch((drawing) => {
    if (drawing) picker.chooseDrawing(drawing);
    else if (outcome) player.restart();
    element("draw").focus({ preventScroll: true });
  });
  const picker = new Picker(sbridge, () => {
    outcome = undefined;
    fit();
  });

  function fit() {
    player.suspend();
    saver.update("fitting");
    report({ status: "Fitting…", progress: "Fitting…" });
    fitter.run({ module, ...picker.clouds, eps: readNoise(), guide: outcome?.guide }, receive);
  }

  element("draw").addEventListener("click", () => {
    player.suspend();
    sketch.open(picker.drawing);
  });
  noise.addEventListener("input", readNoise);
  noise.addEventListener("change", fit);
  element("panel").inert = false;
  fit();
}

/** Points a dropped file to the other view. Left alone, the browser would show the file in place of the page. */
function redirectDrops() {
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer?.files.length) element("dropped").hidden = false;
  });
  element("dropped-close").addEventListener("click", () => (element("dropped").hidden = true));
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
    saver.update("failed");
    report({ status: "There is no model.", error: reply.error });
  } else {
    const { rows, components, seconds, notes } = (outcome = reply.outcome);
    report({ status: `${counted(components, "Gaussian")} for ${counted(rows, "point")}, in ${seconds.toFixed(1)}\u00a0s`, notes });
    saver.update(outcome);
    stage.show(outcome.scene);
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
  if (!progress) element("poster").hidden = true;
}

/**
 * @param {number} n
 * @param {string} noun
 */
function counted(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}
