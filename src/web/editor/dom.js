// Building and finding elements. Text goes in as text nodes, never as markup.

/**
 * @typedef {Node | string | null | undefined | false} Child
 * @typedef {Record<string, string | number | boolean | ((event: Event) => unknown)>} Attributes
 */

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * A function among the attributes listens to the event of that name.
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, String(value));
  }
  element.append(...present(children));
  return element;
}

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * Replaces an element's children. The keyboard's focus moves to the new element with the same `data-name`.
 * @param {string} selector
 * @param {Child[]} children
 */
export function fill(selector, ...children) {
  const parent = find(selector);
  const focused = parent.querySelector(":focus")?.getAttribute("data-name");
  parent.replaceChildren(...present(children));
  if (focused) findAll(`${selector} [data-name="${CSS.escape(focused)}"]`)[0]?.focus({ preventScroll: true });
}

/** @param {string} selector */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} selector */
export const findAll = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @param {string} selector */
export const input = (selector) => /** @type {HTMLInputElement} */ (find(selector));

/**
 * @param {string} text
 * @param {{bad?: boolean, action?: false | [string, () => unknown]}} [options]
 */
export function notice(text, { bad = false, action = false } = {}) {
  const button = action && html("button", { click: action[1], "data-name": action[0] }, action[0]);
  return html("li", { class: bad ? "bad" : "" }, html("span", {}, text), button);
}

/** The server's details start in lower case and have no full stop. @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".");

/** @param {unknown} error */
export const explain = (error) => sentence(error instanceof Error ? error.message : String(error));

/** @param {string} time */
export const localTime = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
