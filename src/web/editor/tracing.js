// The tracing over the film. It is drawn in the stage's pixels, so marks keep their size at any zoom.

import { patch, svg } from "../shared/dom.js";
import { drawOutline } from "./outlines.js";
import { distance, plus } from "./view.js";

/** @import {Landmark, Outline, Point} from "../practice/types.js" */

const SHAPES = {
  found: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  doubtful: "M0-7 6 4H-6z",
  placed: "M-3.5-3.5h7v7h-7z",
};

/**
 * @param {import("./view.js").View} view
 * @param {{landmarks: Landmark[], outlines: Outline[], lines: number[][], chosen?: string, outline?: string, ruler: Point[], cursor?: Point}} tracing
 */
export function drawTracing(view, { landmarks, outlines, lines, chosen, outline, ruler, cursor }) {
  /** @type {(ends: Point[], kind?: string) => SVGElement} */
  const line = (ends, kind = "") => {
    const [from, to] = ends.map(view.toStage);
    return svg("line", { class: kind, x1: from.x, y1: from.y, x2: to.x, y2: to.y });
  };
  const places = landmarks.map(view.toStage);
  const labels = placeLabels(places);
  const marks = landmarks.map((landmark, index) =>
    svg(
      "g",
      {
        class: `${kind(landmark)} ${landmark.symbol === chosen ? "chosen" : ""}`,
        transform: `translate(${places[index].x} ${places[index].y})`,
      },
      svg("circle", { class: "halo", r: 11, "data-symbol": landmark.symbol }),
      svg("path", { class: "mark", d: SHAPES[kind(landmark)] }),
      ...(labels[index].isClear || landmark.symbol === chosen || landmark.review ? label(landmark.symbol, labels[index]) : []),
    ),
  );
  patch(
    "#tracing",
    ...outlines.map((each) => drawOutline(view, each, each.name === outline)),
    ...lines.map(([x1, y1, x2, y2]) => line([{ x: x1, y: y1 }, { x: x2, y: y2 }])),
    svg("g", { transform: view.matrix.toString() }, ...landmarks.map(spread)),
    ...marks,
    ...ruler.map((end) => cross(view.toStage(end), 8, "ruler")),
    cursor && cross(view.toStage(cursor), 16, "cursor"),
    ruler.length === 2 && line(ruler, "ruler"),
  );
}

/** @type {(at: Point, arm: number, kind: string) => SVGElement} */
const cross = ({ x, y }, arm, kind) => svg("path", { class: kind, d: `M${x - arm} ${y}H${x + arm}M${x} ${y - arm}V${y + arm}` });

/** @param {Landmark} landmark */
export const kind = ({ review, outside, origin }) => (review || outside ? "doubtful" : ["found", "derived"].includes(origin) ? "found" : "placed");

/** @param {Landmark} landmark */
function spread(landmark) {
  if (!landmark.ellipse95) return null;
  const { semi_major_px: rx, semi_minor_px: ry, angle_deg } = landmark.ellipse95;
  const transform = `translate(${landmark.x} ${landmark.y}) rotate(${angle_deg})`;
  return svg("ellipse", { class: `spread ${kind(landmark)}`, rx, ry, transform });
}

/** @type {(symbol: string, place: {offset: Point, isAmbiguous: boolean}) => SVGElement[]} */
function label(symbol, { offset, isAmbiguous }) {
  const { x, y } = offset;
  // The line runs from the mark's edge to the text's, whose letters are about 8 by 13 pixels.
  const start = 5 / Math.hypot(x, y);
  const end = Math.max(1 - Math.min((4 * symbol.length + 1) / Math.abs(x), 7 / Math.abs(y)), start);
  return [svg("path", { class: "leader", d: isAmbiguous ? `M${x * start} ${y * start}L${x * end} ${y * end}` : "" }), svg("text", { x, y }, symbol)];
}

/** The near places come first. */
const OFFSETS = [[22, -12], [24, 8], [-22, -12], [-22, 12], [0, 21], [0, -21], [52, -4], [58, 8], [50, -22], [46, 26], [-52, -4], [-46, 26]].map(([x, y]) => ({ x, y }));

/**
 * Each label takes the first of its places that is clear of the points and the earlier labels, or else the clearest.
 * One that is nearer to another point than to its own is ambiguous, and gets a line to its own, for which it must stand
 * well away. On a small screen some find no room, and wait for a closer zoom.
 * @param {Point[]} places
 */
function placeLabels(places) {
  const taken = [...places];
  return places.map((place) => {
    /** @param {Point} at */
    const isNeighbour = (at) => at !== place && Math.abs(at.x - place.x) < 80 && Math.abs(at.y - place.y) < 80;
    const obstacles = taken.filter(isNeighbour);
    const neighbours = places.filter(isNeighbour);
    const choices = OFFSETS.map((offset) => {
      const centre = plus(place, offset);
      const reach = distance(place, centre);
      const isFar = reach > 40;
      const isAmbiguous = isFar || neighbours.some((at) => distance(at, centre) < 1.05 * reach);
      const room = Math.min(26, ...obstacles.map((at) => distance(at, centre)));
      if (!isFar) return { offset, isAmbiguous, room: isAmbiguous ? room - 8 : room };
      // A far place is the last resort, and its line must pass nothing else.
      const isBlocked = room < 24 || obstacles.some((at) => distance(place, at) + distance(at, centre) < reach + 8);
      return { offset, isAmbiguous, room: isBlocked ? 0 : 18.5 };
    });
    const best = choices.reduce((best, choice) => (choice.room > best.room ? choice : best));
    const isClear = best.room >= 17;
    if (isClear) taken.push(plus(place, best.offset));
    return { ...best, isClear };
  });
}
