// Choosing the model that traces new films, and adapting one to the practice's approved tracings.

import { json, runJob } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { fill, find, html, input } from "../shared/dom.js";

/** @import {Me} from "../shared/account.js" */

const choice = input("#model select");

export const chosenModel = () => choice.value;

/** The choice is remembered in this browser, for each key's name. @param {Me} me */
export async function offerModels(me) {
  const stored = `sella-model ${me.name ?? ""}`;
  /** @type {{models: {name: string, adapted: {clinic: string | null, films: number} | null}[]}} */
  const { models } = await json("models");
  // An admin is shown other clinics' models too, but can't use them.
  const usable = models.filter(({ adapted }) => !adapted || adapted.clinic === me.name);
  const wanted = usable.find(({ name }) => name === localStorage.getItem(stored))?.name ?? "default";
  const options = usable.map(({ name, adapted }) =>
    html("option", { value: name, selected: name === wanted }, adapted ? `${name}, adapted to ${adapted.films} of your films` : name),
  );
  fill("#model select", ...options);
  find("#model").hidden = usable.length < 2;
  choice.onchange = () => localStorage.setItem(stored, choice.value);
  find("#adapt").onclick = () =>
    ask("#adapt-dialog", async ({ name }) => {
      await runJob("models", { body: { name, replace: true } });
      localStorage.setItem(stored, name);
      await offerModels(me);
    });
}
