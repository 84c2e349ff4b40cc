// Words that several parts of the page use.

/**
 * Returns a count with its noun, as in "1 row" and "1,200 rows".
 * @param {number} n
 * @param {string} noun
 */
export function counted(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/**
 * Lists the first few items, and counts the rest.
 * @param {readonly (string | number)[]} items
 * @param {number} most
 */
export function someOf(items, most = 8) {
  const listed = items.slice(0, most).join(", ");
  return items.length > most ? `${listed} and ${items.length - most} more` : listed;
}

/**
 * Rounds a number for reading.
 * @param {number} x
 */
export function brief(x) {
  return String(Number(x.toPrecision(6)));
}

/**
 * Replaces the library's advice, which ends a message and names its options, with the page's.
 * @param {string} message
 */
export function forPage(message) {
  return message.replace(/; [^;]*\bthe option (columns|ignore|weights|skipIncomplete)\b[^;]*$/, "; see the table's list of columns");
}

/**
 * Gives one of the library's notes a full stop and, unless it starts with a name, a capital.
 * @param {string} note
 */
export function sentence(note) {
  return note.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()).replace(/\.?$/, ".");
}

/** @param {unknown} error */
export function messageOf(error) {
  return forPage(error instanceof Error ? error.message : String(error));
}
