// The table of one analysis.

import { fill, html, sentence, svg } from "./dom.js";

/** @import {Analysis, Case, Measurement, Row} from "./types.js" */

export const UNITS = { deg: "°", mm: "\u00a0mm", percent: "%", ratio: "" };

/** With a true minus sign, and never on a zero. @type {(amount: number, unit: Measurement["unit"]) => string} */
export const rounded = (amount, unit) => amount.toFixed(unit === "ratio" ? 3 : 1).replace(/^-(?=[0.]+$)/, "").replace("-", "−");

/**
 * @param {Case} result
 * @param {Analysis | undefined} shown
 * @param {{choose: (name: string) => void, supply?: (missing: string[]) => unknown}} actions
 */
export function showAnalysis(result, shown, { choose, supply }) {
  if (!shown) return fill("#analysis", html("p", { class: "empty" }, "This server has no analyses."));
  const chips = result.analyses.map(({ name }) =>
    html("button", { "aria-pressed": name === shown.name, "data-name": name, click: () => choose(name) }, name),
  );
  const rows = shown.rows.flatMap((entry) =>
    result.measurements.filter(({ id }) => id === entry.id).map((measurement) => row(entry, measurement, supply)),
  );
  const heads = [["Measurement", ""], ["Value", "number"], ["Norm", "number"], ["Deviation", ""]];
  const model = result.model && `Landmarks by the model “${result.model.name}”, version ${result.model.version}. `;
  const notes = [
    `Norms: ${sentence(shown.source)} ${sentence(shown.population)} ${shown.note ?? ""}`,
    "The ± under a value is one SD, from the uncertainty of the found landmarks. The green band is the norm ± 1 SD.",
    `${model ?? ""}An aid to a clinician's judgement, not a diagnosis.`,
  ];
  fill(
    "#analysis",
    html("div", { class: "chips" }, ...chips),
    html(
      "table",
      {},
      html("thead", {}, html("tr", {}, ...heads.map(([title, kind]) => html("th", { class: kind }, title)))),
      html("tbody", {}, ...rows),
    ),
    html("footer", {}, ...notes.map((note) => html("small", {}, note))),
  );
}

/**
 * @param {Row} entry
 * @param {Measurement} measurement
 * @param {((missing: string[]) => unknown) | undefined} supply
 */
function row(entry, { value, sd, unit, review, missing }, supply) {
  /** @param {number} amount */
  const number = (amount) => rounded(amount, unit);
  const caution = review || entry.borderline;
  const cure = missing?.every((name) => name === "spacing") ? "Set the scale" : "Place points";
  return html(
    "tr",
    { "data-id": entry.id, class: [entry.level, review && "review", value === null && "unmeasured"].filter(Boolean).join(" ") },
    html(
      "th",
      { scope: "row" },
      entry.name,
      html("small", { class: "reading" }, entry.reading),
      html("small", { class: caution ? "caution" : "" }, entry.note),
    ),
    html(
      "td",
      { class: "number" },
      html("span", { class: "value" }, value === null ? "–" : number(value) + UNITS[unit]),
      sd !== null && html("small", {}, `± ${number(sd)}`),
    ),
    html("td", { class: "number muted" }, entry.norm === null ? "–" : `${number(entry.norm)} ± ${number(entry.norm_sd ?? 0)}`),
    html("td", {}, missing && supply ? html("button", { click: () => supply(missing) }, cure) : gauge(entry, sd)),
  );
}

/**
 * From 3 SDs below the norm to 3 above, with the value's own SD as a whisker.
 * @param {Row} entry
 * @param {number | null} sd
 */
function gauge({ deviation, norm_sd }, sd) {
  if (deviation === null || !norm_sd) return null;
  /** @param {number} sds */
  const x = (sds) => 48 + 16 * Math.min(Math.max(sds, -3), 3);
  const whisker = (sd ?? 0) / norm_sd;
  return svg(
    "svg",
    { class: "gauge", role: "img" },
    svg("title", {}, `${deviation.toFixed(1)} SD from the norm`),
    svg("rect", { class: "track", y: 4, width: 96, height: 8, rx: 4 }),
    svg("rect", { class: "band", x: 32, y: 4, width: 32, height: 8 }),
    svg("line", { x1: x(deviation - whisker), x2: x(deviation + whisker), y1: 8, y2: 8 }),
    svg("circle", { cx: x(deviation), cy: 8, r: 4.5 }),
  );
}
