// Saving files. They are fetched by script, since a plain link can't carry the key.

import { html } from "./dom.js";

/**
 * @param {Response} response
 * @param {string} name
 */
export async function save(response, name) {
  const href = URL.createObjectURL(await response.blob());
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {import("./film.js").Film} film
 * @param {string} file Such as `report.pdf`.
 * @param {string} analysis Whose lines a picture shows.
 */
export async function download(film, file, analysis) {
  await film.save();
  // The revision is named, so that the file is what the screen shows.
  const revision = String(film.shown?.revision);
  /** @type {Record<string, Record<string, string>>} */
  const tables = { "landmarks.csv": { format: "csv" }, "measurements.csv": {} };
  const query = { revision, ...(tables[file] ?? { analysis }) };
  const { patient_id, taken_at } = film.shown?.patient ?? {};
  const stem = patient_id ?? film.job.file?.replace(/\.\w{1,5}$/, "");
  const response = await film.request(file === "landmarks.csv" ? "/landmarks" : `/${file}`, { query });
  await save(response, [stem, taken_at, file].filter(Boolean).join("-"));
}
