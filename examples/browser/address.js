// The page's state in its address, so that it survives a reload and can be shared.
// Each edit of the points is an entry in the browser's history, which makes Back an undo.

import { MOST_HELD, MOST_ROWS, dataset, heldOut, numbered, training } from "./datasets.js";

const MARKS = ["a", "b", "A", "B"]; // a point's class, in capitals if it is held out
const NUMBER = String.raw`(-?[\d.]+(?:e[-+]?\d+)?)`;
const POINT = new RegExp(`^([abAB])${NUMBER}_${NUMBER}$`);

const oneOf =
  (...choices) =>
  (value) =>
    choices.includes(value);
const wholeIn = (low, high) => (value) => Number.isInteger(value) && value >= low && value <= high;

// Each setting's default, and what it may be.
const SETTINGS = {
  model: ["tree", oneOf("tree", "bagging", "boosting")],
  criterion: ["gini", oneOf("gini", "entropy")],
  depth: [4, wholeIn(0, 5)],
  stageDepth: [1, wholeIn(0, 5)],
  leaves: [MOST_ROWS, wholeIn(1, MOST_ROWS)],
  trees: [6, wholeIn(1, 6)],
  stages: [1, wholeIn(0, 6)],
  rate: [0.5, (rate) => rate >= 0.1 && rate <= 1],
};

export const defaults = () => ({
  ...Object.fromEntries(Object.entries(SETTINGS).map(([key, [usual]]) => [key, usual])),
  data: dataset("moons"),
});

/** Null if the address is damaged. */
export function stateOf(hash) {
  const [given, state] = [new URLSearchParams(hash.slice(1)), defaults()];
  for (const [key, [usual, isValid]] of Object.entries(SETTINGS)) {
    if (given.has(key)) state[key] = usual.constructor(given.get(key));
    if (!isValid(state[key])) return null;
  }
  if (given.has("axis") || given.has("points")) state.data = dataOf(given);
  return state.data && state;
}

function dataOf(given) {
  const found = (given.get("points") ?? "")
    .split("*")
    .filter(Boolean)
    .map((text) => text.match(POINT));
  const [names, classes] = [given.getAll("axis"), given.getAll("class")];
  const ends = (given.get("box") ?? "").split("_").map(Number);
  if (found.includes(null) || names.length !== 2 || ![0, 2].includes(classes.length)) return null;
  const points = found.map(([, mark, ...x]) => ({
    x: x.map(Number),
    label: MARKS.indexOf(mark) % 2,
    held: MARKS.indexOf(mark) > 1,
  }));
  const extents = [ends.slice(0, 2), ends.slice(2)];
  const data = {
    names,
    classes: classes.length ? classes : null,
    extents,
    points: numbered(points),
  };
  const isSound = ([low, high], axis) =>
    high - low > 1e-9 * Math.abs(high) &&
    Math.max(-low, high) < 1e13 &&
    points.every(({ x }) => x[axis] >= low && x[axis] <= high);
  const fits = training(data).length <= MOST_ROWS && heldOut(data).length <= MOST_HELD;
  return fits && extents.every(isSound) ? data : null;
}

function hashOf(state) {
  const { names, classes, extents, points } = state.data;
  const changed = Object.keys(SETTINGS).filter((key) => state[key] !== SETTINGS[key][0]);
  return `#${new URLSearchParams([
    ...changed.map((key) => [key, state[key]]),
    ...names.map((name) => ["axis", name]),
    ...(classes ?? []).map((name) => ["class", name]),
    ["points", points.map(({ x, label, held }) => MARKS[label + 2 * held] + x.join("_")).join("*")],
    ["box", extents.flat().join("_")], // last, so that a link that was cut short is noticed
  ])}`;
}

const edits = () => history.state?.edits ?? 0;
let furthest = edits(); // beyond it, Forward may lead to another site
let retry;

export const canUndo = () => edits() > 0;
export const canRedo = () => edits() < furthest;

export function save(state, isEdit) {
  const hash = hashOf(state);
  clearTimeout(retry);
  if (hash === location.hash) return;
  try {
    history[isEdit ? "pushState" : "replaceState"]({ edits: edits() + isEdit }, "", hash);
    furthest = isEdit ? edits() : Math.max(furthest, edits());
  } catch {
    // Browsers ignore or refuse many changes in a row, as when a key is held down.
  }
  if (hash !== location.hash) retry = setTimeout(() => save(state, isEdit), 1000);
}
