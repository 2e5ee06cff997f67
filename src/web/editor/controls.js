// The editor's buttons, keys and gestures.

import { nextDraft } from "../practice/list.js";
import { find, findAll, input, oneAtATime, press } from "../shared/dom.js";
import { composeReport, download } from "./downloads.js";
import { watchGestures } from "./gestures.js";
import { calibrate } from "./notices.js";
import { approve, editPatient, withdraw } from "./record.js";

/** @import {Editor} from "./editor.js" */

/** @type {Record<string, import("../practice/types.js").Point>} */
const ARROWS = { ArrowLeft: { x: -1, y: 0 }, ArrowRight: { x: 1, y: 0 }, ArrowUp: { x: 0, y: -1 }, ArrowDown: { x: 0, y: 1 } };

/** The command of each key, by the id of its button if it has one. @type {Record<string, string>} */
const KEYS = {
  "+": "zoom-in",
  "=": "zoom-in",
  "-": "zoom-out",
  0: "fit",
  n: "next-doubtful",
  enter: "enter",
  escape: "cancel",
  "ctrl+z": "undo",
  "ctrl+shift+z": "redo",
  "ctrl+y": "redo",
};

/** They last as long as the signal. @type {(editor: Editor, signal: AbortSignal) => void} */
export function wireControls(editor, signal) {
  const { film, points, view } = editor;
  const all = commands(editor, signal);
  /** @type {(selector: string, command: (button: HTMLElement) => unknown) => void} */
  const onClick = (selector, command) => {
    for (const button of findAll(selector)) button.addEventListener("click", () => command(button), { signal });
  };
  for (const [id, command] of Object.entries(all)) onClick(`#${id}`, command);
  onClick("#nudges button", ({ dataset }) => points.nudge(ARROWS[dataset.key ?? ""], 1));
  onClick("#downloads [data-file]", oneAtATime(({ dataset }) => download(film, dataset.file ?? "", editor.chosenAnalysis)));
  onClick("#tabs button", (tab) => {
    press("#tabs", tab);
    for (const other of findAll("#tabs button")) find(`#${other.dataset.tab}`).hidden = other !== tab;
    editor.show();
  });

  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const { key, shiftKey, altKey, repeat } = event;
    const theirs = key === "Enter" ? "dialog, input, button, summary, a" : "dialog, input";
    if (altKey || /** @type {Element} */ (event.target).closest(theirs)) return;
    const held = event.ctrlKey || event.metaKey ? `ctrl+${shiftKey ? "shift+" : ""}` : "";
    const nudge = key in ARROWS && (points.chosen || points.aiming) ? () => points.nudge(ARROWS[key], shiftKey ? 10 : 1) : undefined;
    const command = nudge ?? all[KEYS[held + key.toLowerCase()]];
    if (!command) return;
    event.preventDefault();
    if (!repeat || key !== "Enter") command();
  };
  document.addEventListener("keydown", onKey, { signal });
  watchGestures(view, points, signal);

  input("#brightness").value = input("#contrast").value = "0";
  find("#invert").ariaPressed = find("#bare").ariaPressed = "false";
  showTones();
}

/** @type {(editor: Editor, signal: AbortSignal) => Record<string, () => unknown>} */
function commands(editor, signal) {
  const { film, points, view } = editor;
  /** @param {number} factor */
  const zoom = (factor) => view.zoom(factor, points.cursor && view.toStage(points.cursor));
  const goOn = async () => {
    await film.save();
    const next = await nextDraft(film.job.id);
    if (!signal.aborted) location.hash = next ? `film=${next}` : "drafts";
  };
  return {
    undo: () => points.editable && film.step("undo"),
    redo: () => points.editable && film.step("redo"),
    "zoom-in": () => zoom(1.4),
    "zoom-out": () => zoom(1 / 1.4),
    fit: () => view.fit(),
    invert: () => toggle("#invert"),
    bare: () => toggle("#bare"),
    calibrate: () => calibrate(points),
    "next-doubtful": () => points.nextDoubtful(),
    enter: () => (points.aiming ? points.placeAtCursor() : points.confirm()),
    confirm: () => points.confirm(),
    remove: () => points.remove(),
    skip: () => points.skip(),
    cancel: () => points.begin(),
    patient: () => editPatient(film),
    approve: oneAtATime(() => approve(film, signal).then(() => points.unlock(false))),
    unlock: () => points.unlock(true),
    withdraw: () => withdraw(film),
    "compose-report": () => composeReport(film, editor.analysis?.name ?? ""),
    "next-draft": oneAtATime(goOn),
  };
}

/** @param {string} button */
function toggle(button) {
  find(button).ariaPressed = String(find(button).ariaPressed !== "true");
  showTones();
}

function showTones() {
  const [brightness, contrast] = ["#brightness", "#contrast"].map((slider) => 2 ** input(slider).valueAsNumber);
  const filters = [brightness !== 1 && `brightness(${brightness})`, contrast !== 1 && `contrast(${contrast})`, find("#invert").ariaPressed === "true" && "invert(1)"];
  find("#film").style.filter = filters.filter(Boolean).join(" ");
  find("#tracing").classList.toggle("bare", find("#bare").ariaPressed === "true");
}

find("#tools").oninput = showTones;
