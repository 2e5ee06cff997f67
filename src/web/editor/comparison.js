// The superimposition of two films: the two-colour overlay, and the tables of what changed.

import { json, request } from "./api.js";
import { showChanges } from "./changes.js";
import { explain, fill, find, findAll, notice, sentence } from "./dom.js";
import { save } from "./downloads.js";

/** @import {Job, Superimposition} from "./types.js" */

const image = /** @type {HTMLImageElement} */ (find("#overlay"));

/**
 * The open pair, with what has been fetched for it: a job for each base, and the address of each picture.
 * @type {{before: string, after: string, stem: string, jobs: Map<string, Promise<Done>>, pictures: Map<string, string>} | undefined}
 * @typedef {{id: string, result: Superimposition}} Done
 */
let pair;
/** Counts what was asked for, so that a slow answer never shows up over a later one. */
let turn = 0;

/**
 * @param {string} before
 * @param {string} after
 */
export async function openComparison(before, after) {
  const own = (pair = { before, after, stem: "", jobs: new Map(), pictures: new Map() });
  press("#bases", "sn");
  press("#shown", "both");
  /** @type {Job[]} */
  const films = await Promise.all([before, after].map((id) => json(`detections/${encodeURIComponent(id)}`))).catch((error) => {
    if (own === pair) find("#films").hidden = false;
    throw error;
  });
  if (own !== pair) return;
  const patient = films[1].result?.patient;
  own.stem = patient?.patient_id ?? "";
  fill("#compared-name", patient?.patient_name ?? "Unnamed patient");
  fill("#compared-id", own.stem && `ID ${own.stem}`);
  for (const [index, link] of findAll("#compared a").entries()) {
    link.setAttribute("href", `#film=${films[index].id}`);
    link.textContent = `${index ? "Later" : "Earlier"}: ${films[index].result?.patient.taken_at ?? films[index].file ?? "no date"}`;
  }
  find("#comparison").hidden = false;
  await show();
}

export function closeComparison() {
  turn += 1;
  pair?.pictures.forEach((address) => URL.revokeObjectURL(address));
  pair = undefined;
  find("#comparison").hidden = true;
  clear("");
}

/** Nothing of the last base may stay on the screen under the name of another. @param {string} status */
function clear(status) {
  image.hidden = find("#comparison-files").hidden = true;
  fill("#overlay-status", status);
  for (const part of ["#comparison-notices", "#movements", "#changes", "#fit-quality"]) fill(part);
}

/** @param {boolean} [sameBase] */
async function show(sameBase = false) {
  if (!pair) return;
  const { before, after, jobs, pictures } = pair;
  const [own, on, shown] = [++turn, pressed("#bases"), pressed("#shown")];
  if (!sameBase) clear("Superimposing…");
  try {
    const job = jobs.get(on) ?? superimpose({ before, after, on });
    jobs.set(on, job);
    const { id, result } = await job;
    const path = `superimpositions/${id}/overlay.png`;
    const picture = pictures.has(id + shown) ? undefined : await (await request(path, { query: { show: shown } })).blob();
    if (own !== turn) return;
    if (picture) pictures.set(id + shown, URL.createObjectURL(picture));
    image.src = pictures.get(id + shown) ?? "";
    image.hidden = find("#comparison-files").hidden = false;
    fill("#overlay-status");
    fill("#comparison-notices", ...result.warnings.map(({ detail }) => notice(sentence(detail))));
    showChanges(result);
  } catch (error) {
    jobs.delete(on);
    if (own !== turn) return;
    clear("Not superimposed");
    fill("#comparison-notices", notice(explain(error), { bad: true }));
  }
}

/**
 * @param {{before: string, after: string, on: string}} body
 * @returns {Promise<Done>}
 */
async function superimpose(body) {
  const query = { wait: "30" };
  let job = await json("superimpositions", { method: "POST", body, query });
  while (!job.result) job = await json(`jobs/${job.id}`, { query });
  return job;
}

/** @param {string} group */
const pressed = (group) => find(`${group} [aria-pressed="true"]`).dataset.value ?? "";

/** @type {(group: string, value?: string) => void} */
function press(group, value) {
  for (const button of findAll(`${group} button`)) button.setAttribute("aria-pressed", String(button.dataset.value === value));
}

/** @type {Record<string, () => unknown>} */
const GROUPS = {
  "#bases": () => show(),
  "#shown": () => show(true),
  "#tables": () => ["movements", "changes"].forEach((id) => (find(`#${id}`).hidden = id !== pressed("#tables"))),
};

for (const [group, update] of Object.entries(GROUPS)) {
  for (const button of findAll(`${group} button`)) {
    button.onclick = () => {
      press(group, button.dataset.value);
      return update();
    };
  }
}
for (const button of findAll("#comparison-files button")) {
  button.onclick = async () => {
    const [file, on, stem] = [button.dataset.value, pressed("#bases"), pair?.stem];
    const job = await pair?.jobs.get(on);
    if (job) await save(await request(`superimpositions/${job.id}/${file}`), [stem, on, file].filter(Boolean).join("-"));
  };
}
image.onclick = ({ offsetX, offsetY }) => {
  if (image.classList.toggle("near")) image.style.transformOrigin = `${offsetX}px ${offsetY}px`;
};
