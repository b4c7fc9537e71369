// The points that the playground starts from.
//
// A dataset has the `names` and `extents` of its two axes, and `points`: {id, x, label, held}.
// With `classes`, both axes are features. Without, the second is the number to predict.

import { roundStep, tidy } from "./drawing.js";
import { isTable } from "./tables.js";

export const MOST_ROWS = 32; // the service's limit
export const MOST_HELD = 128;

// Each class's points, as "x,y x,y …"; and then each class's held-out ones.
const DATASETS = {
  moons: [
    "0.8,4.4 1.2,6.1 1.9,7.5 2.7,8.6 3.7,8.2 4.6,8.9 5.3,7.4 6.1,6.5 6.4,5.1 2.1,5.3 5.7,4.3 0.6,2.9 7.2,8.3",
    "3.6,5.7 3.3,4.1 4.2,2.9 4.9,1.6 5.9,2.3 6.7,1.1 7.5,2.1 8.3,3.1 8.8,4.6 9.3,5.9 7.7,4.1 2.6,2.2 8.6,7.1",
    "1.1,3.6 1.6,6.8 2.9,7.6 4.1,7.5 5.1,8.3 5.6,6.6 6.8,5.9 0.5,5.4 2.4,6.4 6.1,7.7",
    "3.9,4.8 3.7,3.3 4.6,2.3 5.5,1.4 6.6,2.6 7.9,1.4 8.9,3.7 8.2,5.3 9.4,6.7 4.8,3.7",
  ],
  // The classes part along the diagonal, but four labels are wrong.
  noisy: [
    "0.9,1.6 1.4,4.2 2.1,6.3 2.6,2.4 3.2,4.9 3.9,1.2 4.4,3.4 5.3,2.2 6.4,1.1 0.8,7.4 7.6,1.6 5.1,4.1 7.1,7.6 8.6,5.2",
    "2.4,8.9 3.9,7.4 4.8,9.1 5.4,6.1 6.2,8.4 6.7,4.7 7.9,3.6 8.2,6.6 8.8,8.7 9.3,2.4 9.4,7.2 7.6,9.3 2.1,3.4 3.4,2.6",
    "1.6,2.7 2.4,4 3.1,3.2 3.6,2 0.6,5.5 1.7,0.8 4.6,1.9 2.9,5.8 5.9,2.9 4.1,4.4 1.2,3.4 2.9,1.1",
    "7.4,7 6.7,7.3 8.3,4.6 9,5.7 7.5,5.6 5.6,7.4 4.2,8.3 8.1,7.9 9.1,4 6.1,5.7 7,8.6 9.5,9.2",
  ],
  ring: [
    "4.1,4.4 5.2,5.3 5.9,4.1 4.5,6.2 6.3,5.8 3.4,5.5 5,3.4 5.5,6.8 6.8,4.8 8.9,8.8",
    "1.2,5.1 1.9,7.4 3.6,8.8 5.7,9 7.8,7.9 8.9,5.6 8.4,3 6.6,1.4 4.3,1 2.3,2.1 1.5,3.6 7.6,2.2",
    "4.7,5 3.8,6.4 5.8,4.9 6.1,3.4 4.2,3.6 6.2,6.6 3.2,4.6",
    "0.9,6.4 2.6,8.3 4.7,9.3 6.9,8.7 8.6,6.9 9.1,4.2 5.5,0.8 3.2,1.3 8.4,8.5",
  ],
  // No split gains much, so trees grow deep and lopsided.
  alternating: [0, 1].map((label) =>
    Array.from({ length: MOST_ROWS / 2 }, (_, pair) => {
      const place = (4 + 3 * (2 * pair + label)) / 10;
      return `${place},${place}`;
    }).join(" "),
  ),
  empty: [],
  curve: [
    "0.4,3.3 1,5.4 1.5,5.6 2.1,7.7 2.7,7.1 3.2,8.3 3.9,6.4 4.4,6.7 5.1,4.1 5.6,4.4 6.2,2.2 6.8,2.9 7.3,1.2 8,2.7 8.6,2.4 9.1,4.7 9.7,5",
    "",
    "0.7,4.7 1.8,6.5 2.4,7.9 3.6,7.1 4.7,5.7 5.3,4.7 6.5,2.1 7.6,2.2 8.3,2.1 9.4,4.9",
  ],
};

export function dataset(name) {
  const points = DATASETS[name].flatMap((text, group) =>
    (text.match(/\S+/g) ?? []).map((pair) => ({
      x: pair.split(",").map(Number),
      label: group % 2,
      held: group > 1,
    })),
  );
  return {
    names: ["x", "y"],
    classes: name === "curve" ? null : ["A", "B"],
    extents: [0, 1].map(() => [0, 10]),
    points: numbered(points),
  };
}

/** Of the built-in dataset that this still is; or nothing. */
export function nameOf(data) {
  if (isTable(data)) return "";
  const text = ({ names, classes, extents, points }) =>
    JSON.stringify([names, classes, extents, points.map(({ x, label, held }) => [x, label, held])]);
  return Object.keys(DATASETS).find((name) => text(dataset(name)) === text(data)) ?? "";
}

export const numbered = (points) => points.map((point, index) => ({ ...point, id: index + 1 }));

export const training = (data) => data.points.filter((point) => !point.held);
export const heldOut = (data) => data.points.filter((point) => point.held);

/** Why there is no room for one more such point; or nothing. */
export function whyFull(data, held) {
  const [points, most] = held ? [heldOut(data), MOST_HELD] : [training(data), MOST_ROWS];
  const what = held ? "held-out points" : "points";
  return points.length < most ? "" : `${most} ${what} is the limit. Remove one first.`;
}

/** How far a point moves at a time. Round places keep thresholds short enough to check by hand. */
export const stepOf = ([low, high]) => roundStep(high - low, 100);

export function snapped(value, extent, step = stepOf(extent)) {
  return tidy(Math.round(Math.min(Math.max(value, extent[0]), extent[1]) / step) * step);
}
