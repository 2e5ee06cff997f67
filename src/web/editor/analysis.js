// The summary, the clinician's note, and the table of one analysis. Their numbers come from the server as text.

import { html, patch, svg } from "../shared/dom.js";
import { sentence } from "../shared/wording.js";

/** @import {Analysis, Case, Finding, Measurement, Row} from "../practice/types.js" */

/** @type {Record<string, string>} */
const TOPICS = { sagittal: "Jaws, front to back", vertical: "Jaws, top to bottom" };

/**
 * @param {Case} result
 * @param {Analysis | undefined} shown
 * @param {{choose: (name: string) => void, supply?: (missing: string[]) => unknown, editNote?: () => unknown}} actions
 */
export function showAnalysis(result, shown, { choose, supply, editNote }) {
  if (!shown) return patch("#analysis", html("p", { class: "empty" }, "This server has no analyses."));
  const chips = result.analyses.map(({ name }) =>
    html("button", { "aria-pressed": name === shown.name, "data-name": name, click: () => choose(name) }, name),
  );
  const rows = shown.rows.flatMap((entry) =>
    result.measurements.filter(({ id }) => id === entry.id).map((measurement) => row(entry, measurement, supply)),
  );
  const heads = [["Measurement", ""], ["Value", "number"], ["Norm", "number"], ["Deviation", ""]];
  const further = shown.further_landmarks;
  const noteButton = editNote && html("button", { "data-name": "note", click: editNote }, result.note ? "Edit the note" : "Add a note");
  // Someone who folds the summary away, to watch the table while dragging, keeps it so.
  const folded = document.querySelector("#summary:not([open])");
  patch(
    "#analysis",
    html(
      "details",
      { id: "summary", open: !folded },
      html("summary", { "data-name": "summary" }, "Summary and note"),
      html("div", {}, ...result.summary.map(finding), result.note && html("p", { id: "note" }, result.note), noteButton),
    ),
    html("div", { class: "chips" }, ...chips),
    html(
      "table",
      {},
      html("thead", {}, html("tr", {}, ...heads.map(([title, kind]) => html("th", { class: kind }, title)))),
      html("tbody", {}, ...rows),
    ),
    html(
      "footer",
      {},
      further && supply && html("button", { click: () => supply(further) }, `Place ${further.join(" and ")} for more rows`),
      ...footnotes(result, shown).map((note) => html("small", {}, note)),
    ),
  );
}

/** @param {Finding} entry */
function finding({ topic, finding: words, evidence, review }) {
  return html(
    "p",
    { "data-topic": topic },
    html("small", { class: "topic" }, TOPICS[topic] ?? topic),
    html("span", { title: evidence }, words, review && html("small", { class: "caution" }, "Rests on a doubtful landmark")),
  );
}

/**
 * @param {Case} result
 * @param {Analysis} shown
 */
function footnotes({ model }, { source, population, note, rows }) {
  const sources = new Set(rows.flatMap(({ norm_source }) => norm_source ?? []));
  /** @param {string} wanted */
  const cited = (wanted) => `${rows.filter(({ norm_source }) => norm_source === wanted).map(({ name }) => name).join(", ")}: ${wanted}.`;
  const borrowed = rows.some(({ norm_borrowed }) => norm_borrowed) ? " † A norm of adults, or of another population." : "";
  const found = model && `Landmarks by the model “${model.name}”, version ${model.version}. `;
  return [
    `${sentence(source)} Population: ${sentence(population)} ${note ?? ""}`,
    [...sources].map(cited).join(" "),
    "The ± under a value is one SD, from the uncertainty of the landmarks. Green is the norm ± 1 SD, or its range. " +
      `A goal is the author's ideal, and gives no reading. * Borderline: within its error of another reading.${borrowed}`,
    `${found ?? ""}An aid to a clinician's judgement, not a diagnosis.`,
  ];
}

/**
 * @param {Row} entry
 * @param {Measurement} measurement
 * @param {((missing: string[]) => unknown) | undefined} supply
 */
function row(entry, measurement, supply) {
  const { value, value_text, sd_text, review, missing } = measurement;
  const cure = missing?.every((name) => name === "spacing") ? "Set the scale" : "Place points";
  return html(
    "tr",
    { "data-id": entry.id, class: [entry.level, review && "review", value === null && "unmeasured"].filter(Boolean).join(" ") },
    html(
      "th",
      { scope: "row" },
      entry.name,
      html("small", { class: "reading" }, entry.reading, entry.borderline && html("span", { title: "Borderline" }, "*")),
      html("small", { class: review ? "caution" : "" }, entry.note),
    ),
    html("td", { class: "number" }, html("span", { class: "value" }, value_text ?? "–"), html("small", {}, sd_text)),
    html(
      "td",
      { class: "number muted", title: entry.norm_source ?? "" },
      entry.norm_text ?? "–",
      entry.norm_borrowed && " †",
      html("small", {}, entry.goal_text && `goal ${entry.goal_text}`),
    ),
    html("td", {}, missing && supply ? html("button", { click: () => supply(missing) }, cure) : gauge(entry, measurement)),
  );
}

/**
 * Three times as wide as the normal band, with the value's own SD as a whisker.
 * @param {Row} entry
 * @param {Measurement} measurement
 */
function gauge({ norm, norm_sd, norm_range, norm_text }, { value, sd, value_text }) {
  const reach = norm_range ? (norm_range[1] - norm_range[0]) / 2 : norm_sd;
  if (value === null || norm === null || !reach) return null;
  /** @param {number} amount */
  const x = (amount) => 48 + 16 * Math.min(Math.max((amount - norm) / reach, -3), 3);
  return svg(
    "svg",
    { class: "gauge", role: "img" },
    svg("title", {}, `${value_text}, against a norm of ${norm_text}`),
    svg("rect", { class: "track", y: 4, width: 96, height: 8, rx: 4 }),
    svg("rect", { class: "band", x: 32, y: 4, width: 32, height: 8 }),
    svg("line", { x1: x(value - (sd ?? 0)), x2: x(value + (sd ?? 0)), y1: 8, y2: 8 }),
    svg("circle", { cx: x(value), cy: 8, r: 4.5 }),
  );
}
