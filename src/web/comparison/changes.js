// The two tables of a superimposition. Their numbers come from the server as text.

import { fill, html } from "../shared/dom.js";

/** @import {Compared, Superimposition} from "../practice/types.js" */

/** @param {Superimposition} result */
export function showChanges({ landmarks, measurements, horizontal, placed_sd_mm, fit }) {
  const limit =
    "Errors of the landmarks and of the alignment stay within the ± 95 times in 100, so a smaller change may be error alone. " +
    `A point that a person placed or confirmed is given an SD of ${placed_sd_mm} mm. Errors of scale and of the head's posture are left out.`;
  const along = horizontal === "frankfort" ? "the earlier film's Frankfort plane" : "the edge of the earlier film";
  const moved = landmarks.map((point) => row(point.symbol, `${point.name} (${point.symbol})`, point));
  const changed = measurements.map((value) => row(value.id, value.name, value));
  table("#movements", ["Landmark", "Forward", "Down", "Distance"], moved, [`Forward is along ${along}. Negative is backward, or up.`, limit]);
  table("#changes", ["Measurement", "Earlier", "Later", "Change"], changed, ["Measurements don't depend on what the films are aligned on.", limit]);
  fill("#fit-quality", fit && `${Math.round(100 * fit.agreement)}% of the dotted region matches`);
}

/** @type {(selector: string, titles: string[], rows: HTMLElement[], notes: string[]) => void} */
function table(selector, titles, rows, notes) {
  const heads = titles.map((title, index) => html("th", { class: index ? "number" : "" }, title));
  fill(
    selector,
    html("table", {}, html("thead", {}, html("tr", {}, ...heads)), html("tbody", {}, ...rows)),
    html("footer", {}, ...notes.map((note) => html("small", {}, note))),
  );
}

/** @type {(key: string, name: string, compared: Compared) => HTMLElement} */
function row(key, name, { texts: [first, second, result, uncertainty], within_uncertainty, review }) {
  return html(
    "tr",
    { "data-row": key, class: within_uncertainty ? "within" : "beyond" },
    html(
      "th",
      { scope: "row" },
      name,
      within_uncertainty && html("small", {}, "Within the uncertainty"),
      review && html("small", { class: "caution" }, "Check its points"),
    ),
    html("td", { class: "number" }, first),
    html("td", { class: "number" }, second),
    html("td", { class: "number" }, html("span", { class: "value" }, result), html("small", {}, uncertainty)),
  );
}
