// Picks the rows of a result to show on the page. The saved file always has them all.

import { brief, counted } from "./wording.js";

/** @import { Origin, Table } from "../sbridge.js" */
/** @import { Preview } from "./messages.js" */

const MOST_ROWS = 100;
const MOST_COLUMNS = 60;

/**
 * @param {string} text
 * @returns {Preview}
 */
export function firstRows(text) {
  const [header, ...rows] = records(text, MOST_ROWS + 1);
  return narrowed({ title: `The first ${counted(rows.length, "row")}, rounded here but not in the saved file.`, header, rows: rows.map((row) => row.map(plain)) });
}

/**
 * Shows the rows that had gaps, with the new cells marked.
 * @param {string} text What `imputeFile` wrote.
 * @param {Table & { origin: Origin }} holes The table before it was filled.
 * @returns {Preview}
 */
export function filledRows(text, { rows, width, origin }) {
  const [header, ...filled] = records(text, Infinity);
  const shown = [];
  for (let i = 0; i < filled.length && shown.length < MOST_ROWS; i++) {
    const gaps = [...rows.subarray(i * width, (i + 1) * width).entries()].filter(([, x]) => Number.isNaN(x));
    const places = gaps.map(([j]) => origin.places[j]);
    if (gaps.length > 0) shown.push([plain(String(origin.lines[i])), ...filled[i].map((cell, j) => ({ ...plain(cell), marked: places.includes(j) }))]);
  }
  const title = shown.length > 0 ? `${counted(shown.length, "row")} that had gaps, with the filled cells marked.` : "No row has a gap in a modelled column.";
  return narrowed({ title, header: ["line", ...header], rows: shown });
}

/**
 * Shows the unusual rows, the rarest first, each with the cell that its suspect holds.
 * @param {string} text What `scoreFile` wrote, with `below` and `explain`.
 * @param {Table & { origin: Origin }} table The table that was scored.
 */
export function unusualRows(text, table) {
  const [header, ...all] = records(text, Infinity);
  // The columns are row, those carried, and then log_density, error, tail, suspect and expected.
  const [carried, density] = [(/** @type {string[]} */ row) => row.slice(1, -5), (/** @type {string[]} */ row) => Number(row.at(-5))];
  const rows = all.sort((a, b) => density(a) - density(b)).slice(0, MOST_ROWS).map((row) => {
    const [tail, suspect, expected] = row.slice(-3);
    const i = Number(row[0]);
    const found = cellOf(table, i, table.columns ? table.columns.indexOf(suspect) : Number(suspect.slice(1)) - 1);
    const percent = `${Number((100 * Number(tail)).toPrecision(2))}%`;
    return [plain(String(table.origin.lines[i])), { text: suspect, marked: suspect !== "" }, ...[found, expected, percent, ...carried(row)].map(plain)];
  });
  const title = "The rarest first. The suspect is the column that fits the rest of its row worst, and the tail is the share of ordinary rows that would score lower.";
  return { count: all.length, preview: narrowed({ title, header: ["line", "suspect", "found", "expected", "tail", ...carried(header)], rows }) };
}

/**
 * @param {Table} table
 * @param {number} i
 * @param {number} j
 */
function cellOf({ rows, width, levels }, i, j) {
  if (j < 0) return "";
  const x = rows[i * width + j];
  return levels?.[j].length ? (levels[j][x] ?? "a new label") : String(x);
}

/**
 * Returns a cell to show, with a long decimal rounded.
 * @param {string} text
 */
function plain(text) {
  return { text: /^-?\d+\.\d{7,}(e[-+]\d+)?$/.test(text) ? brief(Number(text)) : text };
}

/** @param {Preview} preview */
function narrowed({ title, header, rows }) {
  if (header.length > MOST_COLUMNS) title += ` Only the first ${MOST_COLUMNS} columns are shown.`;
  return { title, header: header.slice(0, MOST_COLUMNS), rows: rows.map((row) => row.slice(0, MOST_COLUMNS)) };
}

/**
 * Splits the first records of a CSV that sbridge wrote, which has commas and ends each line with \n.
 * @param {string} text
 * @param {number} most
 */
function records(text, most) {
  const cell = /(?:"([^"]*(?:""[^"]*)*)"|([^,\n]*))([,\n])/y;
  const all = [];
  let record = [];
  for (let match; all.length < most && (match = cell.exec(text)); ) {
    record.push(match[1]?.replaceAll('""', '"') ?? match[2]);
    if (match[3] === "\n") {
      all.push(record);
      record = [];
    }
  }
  return all;
}
