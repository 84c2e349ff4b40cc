// Reads a table as the user has chosen, and describes its columns.

import { brief, counted, forPage, messageOf, someOf } from "./wording.js";

/** @import { ReadOptions, Sbridge, Table } from "../sbridge.js" */
/** @import { Column, Kind, Source, Survey } from "./messages.js" */

/**
 * Throws if the file is no table at all. A fault that other choices may mend is in the result.
 * @param {Sbridge} sbridge
 * @param {Source} source
 * @returns {Survey}
 */
export function survey(sbridge, source) {
  const header = sbridge.readHeader(source.bytes, { name: source.name });
  const named = header.some(Boolean);
  /** @type {Column[]} */
  const columns = header.map((name, j) => {
    const key = keyOf(header, j);
    return { key, name: name || `column ${j + 1}`, kind: source.chosen.get(key) ?? "number", detail: "" };
  });
  try {
    const table = readChosen(sbridge, source);
    for (const [j, column] of columns.entries()) Object.assign(column, describe(table, table.origin.places.indexOf(j)));
    return { named, columns, rows: table.origin.lines.length, notes: table.notes.map(forPage) };
  } catch (error) {
    return { named, columns, rows: 0, notes: [], fault: messageOf(error) };
  }
}

/**
 * Reads a table with its categories and gaps. If the user has chosen nothing, that is how the command reads it.
 * @param {Sbridge} sbridge
 * @param {Source} source
 */
export function readChosen(sbridge, { name, bytes, chosen, missing }) {
  /** @param {Kind} kind */
  const keysOf = (kind) => [...chosen.keys()].filter((key) => chosen.get(key) === kind);
  /** @type {ReadOptions} */
  const options = { name, missing: unlessEmpty(missing), categorical: unlessEmpty(keysOf("category")) };
  const table = sbridge.readTable(bytes, { ...options, ignore: unlessEmpty(keysOf("out")) });

  // The reader leaves out columns such as row numbers, unless it is given a list that has them.
  const header = sbridge.readHeader(bytes, { name });
  const wanted = keysOf("number").map((key) => (header.includes(key) ? header.indexOf(key) : Number(key) - 1));
  if (wanted.every((j) => table.origin.places.includes(j))) return table;
  const places = [...new Set([...table.origin.places, ...wanted])].sort((a, b) => a - b);
  return sbridge.readTable(bytes, { ...options, columns: places.map((j) => keyOf(header, j)) });
}

/**
 * Returns what the library's options call a column: its name if that is its own, or else its number.
 * @param {string[]} header
 * @param {number} j
 */
function keyOf(header, j) {
  const name = header[j];
  return name && header.indexOf(name) === header.lastIndexOf(name) ? name : String(j + 1);
}

/** @param {string[]} list */
export function unlessEmpty(list) {
  return list.length > 0 ? list : undefined;
}

/**
 * @param {Table} table
 * @param {number} j The column's place in the table, or −1 if it is not in use.
 * @returns {Pick<Column, "kind" | "detail">}
 */
function describe({ rows, width, levels }, j) {
  if (j < 0) return { kind: "out", detail: "not modelled" };
  let [low, high, gaps] = [Infinity, -Infinity, 0];
  for (let at = j; at < rows.length; at += width) {
    if (Number.isNaN(rows[at])) gaps++;
    else [low, high] = [Math.min(low, rows[at]), Math.max(high, rows[at])];
  }
  const labels = levels?.[j] ?? [];
  const values = labels.length > 0 ? someOf(labels, 3) : low <= high ? `${brief(low)} to ${brief(high)}` : "empty";
  return { kind: labels.length > 0 ? "category" : "number", detail: gaps > 0 ? `${values}; ${counted(gaps, "gap")}` : values };
}
