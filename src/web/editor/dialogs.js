// Forms in dialogs.

import { explain, fill, find, input } from "./dom.js";

/**
 * Shows a dialog until `submit` takes its fields without throwing, or the user gives up.
 * @param {string} selector
 * @param {(fields: Record<string, string>) => unknown} submit
 * @param {string} [error]
 * @returns {Promise<unknown>}
 */
export function ask(selector, submit, error = "") {
  const dialog = /** @type {HTMLDialogElement} */ (find(selector));
  const form = /** @type {HTMLFormElement} */ (find(`${selector} form`));
  const button = input(`${selector} footer button:last-child`);
  fill(`${selector} .error`, error);
  form.onreset = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await submit(/** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form))));
      dialog.close();
    } catch (error) {
      fill(`${selector} .error`, explain(error));
    }
    button.disabled = false;
  };
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}

/** @param {string} selector */
export const close = (selector) => /** @type {HTMLDialogElement} */ (find(selector)).close();
