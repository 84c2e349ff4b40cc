// Lays out the plots of a result, with their legend and controls.

import { fillSelect, make } from "./build.js";
import { axisFor, histogram, scatter } from "./plot.js";
import { brief } from "./wording.js";

/** @import { Outcome, Series } from "./messages.js" */

const MOST_HISTOGRAMS = 12;
const FRAME_MS = 70;

/**
 * @param {Outcome} outcome
 * @returns {HTMLElement[]}
 */
export function figuresOf({ series, frames }) {
  if (frames) return courseFigures(series, frames);
  if (series.length === 0) return [];
  const names = namesOf(series);
  const histograms = names.slice(0, MOST_HISTOGRAMS).map((name, j) => histogram(series, j, name));
  const parts = [legend(series), make("div", { className: "histograms" }, ...histograms)];
  if (names.length > MOST_HISTOGRAMS) parts.push(make("p", { className: "help" }, `These are the first ${MOST_HISTOGRAMS} of ${names.length} columns.`));
  if (numericColumns(series).length >= 2) parts.splice(1, 0, mainPlot(series, () => series).element);
  return parts;
}

/**
 * @param {Series[]} real
 * @param {NonNullable<Outcome["frames"]>} frames
 */
function courseFigures(real, frames) {
  const slider = make("input", { type: "range", min: "0", max: String(frames.length - 1), value: "0", ariaLabel: "Time" });
  const [button, clock] = [make("button", { type: "button" }, "Play"), make("output", {})];
  /** @type {Series[]} */
  const moving = frames.map(({ table }) => ({ label: "The model's population, at the time shown", look: "made", table }));
  const plot = mainPlot([...real, ...moving], () => [...real, moving[slider.valueAsNumber]]);
  let timer = 0;

  function show() {
    clock.textContent = `time ${brief(frames[slider.valueAsNumber].time)}`;
    plot.draw();
  }
  function pause() {
    clearInterval(timer);
    timer = 0;
    button.textContent = "Play";
  }
  function advance() {
    slider.stepUp();
    show();
    if (slider.value === slider.max || !slider.isConnected) pause();
  }
  button.onclick = () => {
    if (timer) return pause();
    if (slider.value === slider.max) slider.value = "0";
    timer = window.setInterval(advance, FRAME_MS);
    button.textContent = "Pause";
  };
  slider.oninput = () => {
    pause();
    show();
  };
  show();
  plot.element.append(make("div", { className: "actions" }, button, slider, clock));
  return [legend([...real, moving[0]]), plot.element];
}

/**
 * Returns a plot of two columns that the user picks, or a histogram if there is only one.
 * @param {Series[]} all Everything that the scales must suit.
 * @param {() => Series[]} shown
 */
function mainPlot(all, shown) {
  const [names, numeric] = [namesOf(all), numericColumns(all)];
  const tables = all.map(({ table }) => table);
  const selects = numeric.slice(0, 2).map((first) => fillSelect(make("select", {}), numeric.map((j) => [String(j), names[j]]), String(first)));
  const findAxes = () => selects.map(({ value }) => axisFor(names[Number(value)], tables, Number(value)));
  const [element, holder] = [make("div", { className: "plot" }), make("div", {})];
  let axes = findAxes();

  function draw() {
    const [across, up] = selects.map(({ value }) => Number(value));
    holder.replaceChildren(up === undefined ? histogram(shown(), across, names[across], axes[0]) : scatter(shown(), [across, up], axes));
  }
  element.onchange = ({ target }) => {
    if (target instanceof HTMLSelectElement) axes = findAxes();
    draw();
  };
  if (numeric.length > 2) element.append(make("div", { className: "fields" }, ...selects.map((select, k) => make("label", { className: "field" }, ["Across", "Up"][k], select))));
  element.append(holder);
  draw();
  return { element, draw };
}

/** @param {Series[]} series */
function legend(series) {
  return make("ul", { className: "key" }, ...series.map(({ label, look }) => make("li", { className: look }, label)));
}

/** @param {Series[]} series */
function namesOf([{ table }]) {
  return Array.from({ length: table.width }, (_, j) => table.columns?.[j] ?? `x${j + 1}`);
}

/** @param {Series[]} series */
function numericColumns([{ table }]) {
  return [...Array(table.width).keys()].filter((j) => !table.levels?.[j].length);
}
