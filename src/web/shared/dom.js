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
 * A function among the attributes listens to the event of that name, and `false` leaves out any but ARIA's.
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [`on${name}`]: value });
    else if (value !== false || name.startsWith("aria-")) element.setAttribute(name, String(value));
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

/**
 * As `fill`, but it keeps the elements that are there and changes only what differs, so the browser lays out and paints little.
 * It is for what a drag redraws, and carries over no state of a field and no listener but a click's.
 * @type {(selector: string, ...children: Child[]) => void}
 */
export function patch(selector, ...children) {
  matchChildren(find(selector), present(children).map((child) => (typeof child === "string" ? new Text(child) : child)));
}

/** @type {(parent: Node, wanted: Node[]) => void} */
function matchChildren(parent, wanted) {
  const had = [...parent.childNodes];
  for (const extra of had.slice(wanted.length)) extra.remove();
  for (const [index, model] of wanted.entries()) {
    const node = had[index];
    if (!node) parent.appendChild(model);
    else if (node.nodeName !== model.nodeName) node.replaceWith(model);
    else if (node instanceof Element) matchElement(/** @type {HTMLElement} */ (node), /** @type {HTMLElement} */ (model));
    else if (node.nodeValue !== model.nodeValue) node.nodeValue = model.nodeValue;
  }
}

/** @type {(element: HTMLElement, model: HTMLElement) => void} */
function matchElement(element, model) {
  for (const name of element.getAttributeNames()) if (!model.hasAttribute(name)) element.removeAttribute(name);
  for (const name of model.getAttributeNames()) {
    const value = model.getAttribute(name) ?? "";
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
  if (element.onclick !== model.onclick) element.onclick = model.onclick;
  matchChildren(element, [...model.childNodes]);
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

/** Marks one button of a group as the chosen one. @type {(group: string, chosen: HTMLElement) => void} */
export function press(group, chosen) {
  for (const button of findAll(`${group} button`)) button.ariaPressed = String(button === chosen);
}

/** Hides every `data-screen` but these. @param {string[]} selectors */
export function showScreen(...selectors) {
  for (const screen of findAll("[data-screen]")) screen.hidden = !screen.matches(selectors.join());
}

/** The most that systems allow between its two clicks, unless the user says otherwise. */
export const DOUBLE_CLICK_MS = 500;

/**
 * Runs a command unless it is still running.
 * @template {unknown[]} Arguments
 * @param {(...given: Arguments) => unknown} command
 * @returns {(...given: Arguments) => Promise<void>}
 */
export function oneAtATime(command) {
  let running = false;
  return async (...given) => {
    if (running) return;
    running = true;
    try {
      await command(...given);
    } finally {
      running = false;
    }
  };
}

/**
 * Draws only a state that differs from the last, so that a refresh leaves focus, scrolling and a half-made click alone.
 * @template State
 * @param {(state: State) => void} draw
 * @returns {(state: State) => void}
 */
export function whenChanged(draw) {
  let last = "";
  return (state) => {
    const text = JSON.stringify(state);
    if (text !== last) draw(state);
    last = text;
  };
}

addEventListener("click", ({ target }) => {
  for (const menu of findAll(".menu[open]")) if (target !== menu.firstElementChild) menu.removeAttribute("open");
});

// The second click of a double click lands on whatever the first has put under the pointer. Only a control that is marked
// `data-repeats` takes it.
addEventListener(
  "click",
  (event) => {
    const control = event.target instanceof Element && event.target.closest("button, a, summary");
    if (event.detail < 2 || !control || control.closest("[data-repeats]")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
