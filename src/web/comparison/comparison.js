// The superimposition of a patient's films: the overlay, and the tables of what changed. It follows corrections to any of them.

import { version } from "../editor/film.js";
import { patientName } from "../practice/rows.js";
import { NoAnswer, file, hasCode, json, keepFresh, runJob, save } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { fill, find, findAll, html, input, notice, oneAtATime, press, showScreen } from "../shared/dom.js";
import { explain, inWords, sentence } from "../shared/wording.js";
import { showChanges } from "./changes.js";

/**
 * @import {Job, Superimposition} from "../practice/types.js"
 * @typedef {{id: string, result: Superimposition}} Done
 */

const STAGES = ["initial", "progress", "final", "retention"];

const image = /** @type {HTMLImageElement} */ (find("#overlay"));

/**
 * @param {string[]} ids Earliest first.
 * @param {AbortSignal} signal
 */
export async function openComparison(ids, signal) {
  const films = await readFilms(ids);
  if (!signal.aborted) await new Comparison(films, signal).show();
}

/** @type {(ids: string[]) => Promise<Job[]>} */
const readFilms = (ids) => Promise.all(ids.map((id) => json(`detections/${encodeURIComponent(id)}`)));

class Comparison {
  /** For each base, of the films as they are in `films`. @type {Map<string, Promise<Done>>} */
  #jobs = new Map();
  /** Counts what was asked for, so that a slow answer never shows up over a later one. */
  #turn = 0;
  #remade = false;

  /**
   * @param {Job[]} films
   * @param {AbortSignal} signal
   */
  constructor(films, signal) {
    this.films = films;
    this.signal = signal;
    /** @type {string[]} */
    this.stages = films.map((_, index) => (index === 0 ? "initial" : index === films.length - 1 ? "final" : "progress"));
    /** @type {(group: string, update: () => unknown) => void} */
    const choice = (group, update) => {
      press(group, find(`${group} button`));
      for (const button of findAll(`${group} button`)) {
        button.addEventListener("click", () => press(group, button), { signal });
        button.addEventListener("click", update, { signal });
      }
    };
    choice("#bases", () => this.show());
    choice("#shown", () => this.show(true));
    choice("#tables", showTable);
    showTable();
    // Only the tracings show the films between the first and the last.
    if (films.length > 2) press("#shown", find("#shown [data-value=tracings]"));
    find("#approve-comparison").addEventListener("click", oneAtATime(() => this.#approve()), { signal });
    find("#withdraw-comparison").addEventListener("click", oneAtATime(() => this.#sign("DELETE")), { signal });
    for (const button of findAll("#comparison-files [data-value]")) {
      button.addEventListener("click", oneAtATime(() => this.#download(button.dataset.value ?? "")), { signal });
    }
    signal.addEventListener("abort", () => {
      clear("");
      for (const part of ["#compared-name", "#compared-id", "#compared"]) fill(part);
    });
    image.classList.remove("near");
    showScreen("#comparison");
    keepFresh(signal, async () => (await this.#filmsChanged()) && this.show());
  }

  /** @param {boolean} [sameBase] @returns {Promise<void>} */
  async show(sameBase = false) {
    const turn = ++this.#turn;
    const on = pressed("#bases");
    const isLatest = () => turn === this.#turn && !this.signal.aborted;
    this.#showHeading();
    if (!sameBase) clear("Superimposing…");
    try {
      const job = this.#jobs.get(on) ?? superimpose(this.films, on, this.stages);
      this.#jobs.set(on, job);
      const { id, result } = await job;
      const show = pressed("#shown");
      const path = `superimpositions/${id}`;
      const picture = await (show === "tracings" ? file(`${path}/tracings.svg`) : file(`${path}/overlay.png`, { query: { show } }));
      // The job took the films as they were at its start, which is as they are in the heading only if none has changed since.
      if (await this.#filmsChanged()) return this.show();
      if (!isLatest()) return;
      URL.revokeObjectURL(image.src);
      image.src = URL.createObjectURL(picture);
      image.hidden = false;
      enableFiles(true);
      showApproval(result);
      fill("#overlay-status");
      const remade = this.#remade && notice("A film was corrected while this was open. Everything here has been worked out again.");
      const ends = this.films.length > 2 && html("li", { class: "plain" }, "The overlay and these tables are of the first and last films. The tracings and the report have them all.");
      fill("#comparison-notices", remade, ends, ...result.warnings.map((warning) => notice(sentence(inWords(warning)))));
      showChanges(result);
    } catch (error) {
      this.#jobs.delete(on);
      if (!isLatest()) return;
      clear("Not superimposed");
      fill("#comparison-notices", notice(explain(error), { bad: true, action: error instanceof NoAnswer && ["Try again", () => this.show()] }));
    }
  }

  /** Drops all that was worked out, if a film has a new revision or approval. */
  async #filmsChanged() {
    const films = await readFilms(this.films.map(({ id }) => id)).catch((error) => {
      // Opening the page again will say that a film is gone.
      if (hasCode(error, "not_found") && !this.signal.aborted) dispatchEvent(new Event("hashchange"));
      throw error;
    });
    if (this.signal.aborted || films.every(({ result }, index) => version(result) === version(this.films[index].result))) return false;
    this.#remade ||= films.some(({ result }, index) => result?.revision !== this.films[index].result?.revision);
    this.films = films;
    this.#jobs.clear();
    return true;
  }

  #showHeading() {
    const patient = this.films.at(-1)?.result?.patient;
    fill("#compared-name", patientName(patient));
    fill("#compared-id", patient?.patient_id && `ID ${patient.patient_id}`);
    /** @type {(film: Job, index: number) => HTMLElement} */
    const link = ({ id, file, result }, index) => {
      const date = result?.patient.taken_at ?? `No date: ${file}`;
      /** @param {Event} event */
      const change = ({ target }) => {
        this.stages = this.stages.with(index, /** @type {HTMLSelectElement} */ (target).value);
        this.#jobs.clear();
        return this.show();
      };
      const stages = STAGES.map((stage) => html("option", { selected: stage === this.stages[index] }, stage));
      const choice = html("select", { "aria-label": `Stage of treatment, ${date}`, "data-name": id, change }, ...stages);
      return html("span", {}, html("a", { href: `#film=${id}`, title: "Open this film" }, date), choice);
    };
    // Only the user knows where a film with no date belongs.
    const reversed = `#compare=${this.films.map(({ id }) => id).reverse().join(",")}`;
    const dated = this.films.filter(({ result }) => result?.patient.taken_at);
    fill("#compared", ...this.films.map(link), dated.length < 2 && html("a", { id: "reverse", class: "button quiet", href: reversed }, "Reverse the order"));
  }

  async #approve() {
    const { user } = await json("me");
    if (this.signal.aborted) return;
    input("#comparison-dialog input").disabled = find("#comparison-dialog label").hidden = Boolean(user);
    // What is signed is the result on the screen now, even if a correction replaces it behind the dialog.
    const job = this.#jobs.get(pressed("#bases"));
    await ask("#comparison-dialog", ({ by }) => this.#sign("POST", { by }, job));
  }

  /** @type {(method: string, body?: object, job?: Promise<Done>) => Promise<void>} */
  async #sign(method, body, job = this.#jobs.get(pressed("#bases"))) {
    const done = await job;
    if (!done) return;
    done.result = (await json(`superimpositions/${done.id}/approval`, { method, body })).result;
    if (!this.signal.aborted && job === this.#jobs.get(pressed("#bases"))) showApproval(done.result);
  }

  /** @param {string} name */
  async #download(name) {
    if (await this.#filmsChanged()) return this.show();
    const on = pressed("#bases");
    const job = await this.#jobs.get(on);
    const patient = this.films.at(-1)?.result?.patient.patient_id;
    if (job) save(await file(`superimpositions/${job.id}/${name}`), [patient, on, name].filter(Boolean).join("-"));
  }
}

/** Nothing of the last base may stay on the screen under the name of another. @param {string} status */
function clear(status) {
  URL.revokeObjectURL(image.src);
  image.removeAttribute("src");
  image.hidden = true;
  enableFiles(false);
  fill("#comparison-status");
  fill("#overlay-status", status);
  for (const part of ["#comparison-notices", "#movements", "#changes", "#fit-quality"]) fill(part);
}

/** @param {Superimposition} result */
function showApproval({ approval }) {
  fill("#comparison-status", html("span", { class: approval ? "pill good" : "pill warn" }, approval ? `Approved by ${approval.by}` : "Draft"));
  find("#approve-comparison").hidden = Boolean(approval);
  find("#withdraw-comparison").hidden = !approval;
}

/** @param {boolean} enabled */
function enableFiles(enabled) {
  for (const button of findAll("#comparison-files button")) button.toggleAttribute("disabled", !enabled);
}

/** @type {(films: Job[], on: string, stages: string[]) => Promise<Done>} */
function superimpose(films, on, stages) {
  const [before, ...between] = films.map(({ id }) => id);
  const body = { before, after: between.pop(), between, on, stages };
  // The same revisions get the job that they got before, and so its approval.
  const key = [on, ...films.map(({ id, result }, index) => `${id.slice(-12)}.${result?.revision}.${stages[index]}`)].join("-");
  return runJob("superimpositions", { body, headers: { "idempotency-key": key } }).catch((error) => {
    if (!["canceled", "internal", "idempotency_mismatch"].some((code) => hasCode(error, code))) throw error;
    return runJob("superimpositions", { body });
  });
}

function showTable() {
  for (const id of ["movements", "changes"]) find(`#${id}`).hidden = id !== pressed("#tables");
}

/** @param {string} group */
const pressed = (group) => find(`${group} [aria-pressed="true"]`).dataset.value ?? "";

image.onclick = ({ offsetX, offsetY }) => {
  if (image.classList.toggle("near")) image.style.transformOrigin = `${offsetX}px ${offsetY}px`;
};
