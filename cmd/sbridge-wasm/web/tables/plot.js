// Draws scatter plots and histograms as SVG, with scales.

import { makeSvg } from "./build.js";
import { brief } from "./wording.js";

/** @import { Table } from "../sbridge.js" */
/** @import { Series } from "./messages.js" */
/** @typedef {{ name: string, low: number, high: number, ticks: { at: number, label: string }[] }} Axis */

const MARGIN = { left: 58, right: 16, top: 12, bottom: 40 };
const MOST_POINTS = 2000;
const MOST_LEVELS = 6;
const BINS = 20;
const LETTER_WIDTH = 6.5;
/** The share of values at each end that may lie off a plot, so that wild ones do not squash the rest. */
const TRIMMED = 0.005;

/**
 * Returns an axis that suits a column of some tables.
 * @param {string} name
 * @param {Table[]} tables
 * @param {number} j
 */
export function axisFor(name, tables, j) {
  const values = Float64Array.from(tables.flatMap((table) => columnOf(table, j, MOST_POINTS))).filter(Number.isFinite).sort();
  const cut = Math.floor(TRIMMED * values.length);
  const [low = 0, high = 0] = [values[cut], values.at(-1 - cut)];
  const room = (high - low) * 0.1 || 1;
  return numberAxis(name, low - room, high + room);
}

/**
 * @param {Series[]} series
 * @param {[number, number]} columns
 * @param {Axis[]} axes
 */
export function scatter(series, columns, [across, up]) {
  const { svg, x, y } = frame(400, 300, across, up, `${up.name} against ${across.name}`);
  for (const { look, table } of series) {
    const [xs, ys] = columns.map((j) => columnOf(table, j, MOST_POINTS));
    const dots = xs.map((_, i) => (holds(across, xs[i]) && holds(up, ys[i]) ? `M${x(xs[i]).toFixed(1)} ${y(ys[i]).toFixed(1)}h0` : ""));
    svg.append(makeSvg("path", { class: `dots ${look}`, d: dots.join("") }));
  }
  return svg;
}

/**
 * Draws the share of each series' rows in each bin of a column, or at each of its commonest levels.
 * @param {Series[]} series
 * @param {number} j
 * @param {string} name
 * @param {Axis} [range] For a column of numbers. By default it suits the series.
 */
export function histogram(series, j, name, range) {
  const labels = series[0].table.levels?.[j] ?? [];
  const across = labels.length > 0 ? levelAxis(name, labels) : (range ?? axisFor(name, series.map(({ table }) => table), j));
  const bins = labels.length > 0 ? across.ticks.length : BINS;
  const step = (across.high - across.low) / bins;
  const percents = series.map(({ table }) => {
    const values = columnOf(table, j, Infinity).filter(Number.isFinite);
    const shares = new Float64Array(bins);
    for (const value of values) if (holds(across, value)) shares[Math.floor((value - across.low) / step)] += 100 / values.length;
    return [...shares];
  });
  const { svg, x, y } = frame(300, 170, across, numberAxis("% of rows", 0, 1.05 * Math.max(1, ...percents.flat())), `The share of rows by ${name}`);
  const width = (0.84 * (x(across.low + step) - x(across.low))) / series.length;
  for (const [k, { look }] of series.entries()) {
    const bars = percents[k].map((percent, bin) => `M${x(across.low + (bin + 0.08) * step) + k * width} ${y(0)}V${y(percent)}h${width}V${y(0)}z`);
    svg.append(makeSvg("path", { class: `bars ${look}`, d: bars.join("") }));
  }
  return svg;
}

/** @type {(text: string, letters: number) => string} */
const shortened = (text, letters) => (text.length > letters ? `${text.slice(0, letters - 1)}…` : text);

/** @type {(axis: Axis, value: number) => boolean} */
const holds = ({ low, high }, value) => value >= low && value < high;

/**
 * Returns a column's cells, or those of evenly spaced rows if there are too many.
 * @param {Table} table
 * @param {number} j
 * @param {number} most
 */
function columnOf({ rows, width }, j, most) {
  const n = rows.length / width;
  const length = Math.min(n, most);
  return Array.from({ length }, (_, k) => rows[Math.floor((k * n) / length) * width + j]);
}

/**
 * Returns an axis with a few ticks at round numbers.
 * @param {string} name
 * @param {number} low
 * @param {number} high
 * @returns {Axis}
 */
function numberAxis(name, low, high) {
  const rough = (high - low) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => (first + k) * step);
  return { name, low, high, ticks: ticks.map((at) => ({ at, label: Math.abs(at) >= 1e6 ? Number(brief(at)).toExponential() : brief(at) })) };
}

/**
 * @param {string} name
 * @param {readonly string[]} labels The commonest come first.
 * @returns {Axis}
 */
function levelAxis(name, labels) {
  const shown = labels.slice(0, MOST_LEVELS);
  const letters = Math.floor(34 / shown.length);
  const ticks = shown.map((label, at) => ({ at, label: shortened(label, letters) }));
  return { name: shown.length < labels.length ? `${name} (${shown.length} of ${labels.length} labels)` : name, low: -0.5, high: shown.length - 0.5, ticks };
}

/**
 * Returns an empty plot with its scales, and the maps from values to its coordinates.
 * @param {number} width
 * @param {number} height
 * @param {Axis} across
 * @param {Axis} up
 * @param {string} description
 */
function frame(width, height, across, up, description) {
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
  /** @param {number} value */
  const x = (value) => left + ((right - left) * (value - across.low)) / (across.high - across.low);
  /** @param {number} value */
  const y = (value) => bottom - ((bottom - top) * (value - up.low)) / (up.high - up.low);
  const rules = [...across.ticks.map(({ at }) => `M${x(at)} ${top}V${bottom}`), ...up.ticks.map(({ at }) => `M${left} ${y(at)}H${right}`)];
  const svg = makeSvg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description },
    makeSvg("path", { class: "rule", d: rules.join("") }),
    ...across.ticks.map(({ at, label }) => makeSvg("text", { x: x(at), y: bottom + 15, "text-anchor": "middle" }, label)),
    ...up.ticks.map(({ at, label }) => makeSvg("text", { x: left - 5, y: y(at) + 4, "text-anchor": "end" }, label)),
    makeSvg("text", { class: "name", x: (left + right) / 2, y: height - 7, "text-anchor": "middle" }, shortened(across.name, (right - left) / LETTER_WIDTH)),
    makeSvg("text", { class: "name", transform: `translate(14 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, shortened(up.name, (bottom - top) / LETTER_WIDTH)),
  );
  return { svg, x, y };
}
