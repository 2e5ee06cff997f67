// The API's answers, as far as the page reads them. openapi.yaml has them in full.

/**
 * @typedef {{x: number, y: number}} Point
 *
 * @typedef {{number: number, symbol: string, name: string, definition: string}} Known
 *
 * @typedef {object} Landmark
 * @property {string} symbol
 * @property {string} name
 * @property {number} x
 * @property {number} y
 * @property {"found" | "confirmed" | "placed" | "imported" | "derived"} origin
 * @property {{semi_major_px: number, semi_minor_px: number, angle_deg: number} | null} ellipse95
 * @property {boolean} review
 * @property {boolean} outside
 *
 * @typedef {{name: string, points: number[][], unseen: number[][]}} Outline
 *
 * @typedef {object} Measurement
 * @property {string} id
 * @property {number | null} value
 * @property {number | null} sd
 * @property {string} [value_text]
 * @property {string} [sd_text]
 * @property {boolean} review
 * @property {string[]} [missing]
 *
 * @typedef {object} Row
 * @property {string} id
 * @property {string} name
 * @property {number | null} norm
 * @property {number | null} norm_sd
 * @property {[number, number]} [norm_range]
 * @property {string} [norm_text]
 * @property {string} [norm_source]
 * @property {boolean} [norm_borrowed]
 * @property {string} [goal_text]
 * @property {"low" | "normal" | "high" | null} level
 * @property {string | null} reading
 * @property {boolean} borderline
 * @property {string} [note]
 *
 * @typedef {{name: string, source: string, population: string, note?: string, rows: Row[], further_landmarks?: string[], lines: number[][]}} Analysis
 *
 * @typedef {{topic: string, finding: string, evidence: string, review: boolean}} Finding
 *
 * @typedef {{id: string, name: string}} Population
 *
 * @typedef {Record<"patient_id" | "patient_name" | "sex" | "birth_date" | "taken_at", string | null> & {stated_age?: number}} Patient
 *
 * @typedef {{by: string, at: string}} Approval
 *
 * @typedef {{user: string | null, edit: boolean, approve: boolean, edit_details: boolean}} Access
 *
 * @typedef {{peer: string, state: "draft" | "sending" | "sent" | "withheld", failure: string | null, sent_revision: number | null}} Transfer
 *
 * @typedef {object} Case
 * @property {{name: string, version: string} | null} model
 * @property {{spacing_mm: Point | null, spacing_source: string | null, pixel_aspect?: number}} image
 * @property {{quarter_turns: number} | null} pose
 * @property {Landmark[]} landmarks
 * @property {Outline[]} outlines
 * @property {{code: string, detail: string}[]} warnings
 * @property {string[]} review_order
 * @property {Measurement[]} measurements
 * @property {Analysis[]} analyses
 * @property {object | null} dicom
 * @property {Finding[]} summary
 * @property {Population | null} population
 * @property {string | null} note
 * @property {Patient} patient
 * @property {number} revision
 * @property {Approval | null} approval
 *
 * @typedef {import("../shared/wording.js").Problem} Problem
 *
 * @typedef {object} Job
 * @property {string} id
 * @property {"queued" | "running" | "succeeded" | "failed" | "canceled"} status
 * @property {string | null} reference
 * @property {string | null} file
 * @property {string} created_at
 * @property {Case | null} result
 * @property {Problem | null} error
 *
 * @typedef {Omit<Job, "result" | "error"> & {patient: Patient, revision: number | null, approval: Approval | null, clinic: string | null}} ListedCase
 *
 * @typedef {{name: string, texts: string[], within_uncertainty: boolean, review: boolean}} Compared
 *
 * @typedef {object} Superimposition
 * @property {{agreement: number} | null} fit
 * @property {Approval | null} approval
 * @property {"frankfort" | "film"} horizontal
 * @property {number} placed_sd_mm
 * @property {(Compared & {symbol: string})[]} landmarks
 * @property {(Compared & {id: string})[]} measurements
 * @property {{code: string, detail: string}[]} warnings
 *
 * @typedef {object} Revision
 * @property {number} revision
 * @property {string} created_at
 * @property {string | null} user
 * @property {string | null} key
 * @property {boolean} link
 * @property {string} change
 * @property {string[]} differences
 * @property {Patient | null} patient
 * @property {Approval | null} approval
 */

export {};
