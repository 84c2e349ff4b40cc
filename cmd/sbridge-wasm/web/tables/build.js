// Makes elements. Strings become text nodes, so nothing from a user's file is ever read as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function makeSvg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * Replaces the items of a list.
 * @param {HTMLElement} list
 * @param {string[]} texts
 */
export function fillList(list, texts) {
  list.replaceChildren(...texts.map((text) => make("li", {}, text)));
  return list;
}

/**
 * Replaces the options of a select, and keeps its value if that is still among them.
 * @param {HTMLSelectElement} select
 * @param {[value: string, label: string][]} options
 * @param {string} [otherwise] The value to take if it is not. The default is the first.
 */
export function fillSelect(select, options, otherwise = options[0]?.[0]) {
  const former = select.value;
  select.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
  select.value = options.some(([value]) => value === former) ? former : otherwise;
  return select;
}
