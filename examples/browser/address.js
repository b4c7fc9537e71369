// The page's state in its address, so that it survives a reload and can be shared.
// Each edit of the data is an entry in the browser's history, which makes Back an undo.

import { MOST_HELD, MOST_ROWS, dataset, heldOut, numbered, training } from "./datasets.js";
import { SETTINGS, usual } from "./settings.js";
import { isTable } from "./tables.js";

const MARKS = ["a", "b", "A", "B"]; // a point's class, in capitals if it is held out
const NUMBER = String.raw`(-?[\d.]+(?:e[-+]?\d+)?)`;
const POINT = new RegExp(`^([abAB])${NUMBER}_${NUMBER}$`);

export const defaults = () => ({ ...usual(...Object.keys(SETTINGS)), data: dataset("moons") });

/** Null if the address is damaged. */
export function stateOf(hash) {
  const [given, state] = [new URLSearchParams(hash.slice(1)), defaults()];
  for (const [key, { allows }] of Object.entries(SETTINGS)) {
    if (given.has(key)) state[key] = state[key].constructor(given.get(key));
    if (!allows(state[key])) return null;
  }
  if (given.has("column")) state.data = tableOf(given);
  else if (given.has("axis") || given.has("points")) state.data = planeOf(given);
  return state.data && state;
}

// A star parts the cells of a column, so one in a cell is escaped as a JSON Pointer escapes a slash.
const escaped = (cell) => cell.replaceAll("~", "~0").replaceAll("*", "~1");
const unescaped = (cell) => cell.replaceAll("~1", "*").replaceAll("~0", "~");

function tableOf(given) {
  const columns = given.getAll("column").map((text) => text.split("*").map(unescaped));
  const [names, target] = [columns.map((cells) => cells.shift()), given.get("target")];
  const isSound =
    names.includes(target) &&
    new Set(names).size === names.length &&
    columns.every((cells) => cells.length === columns[0].length);
  return isSound ? { names, columns, target } : null;
}

function planeOf(given) {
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

// Each kind of data ends with a key that it needs, so that a link that was cut short is noticed.
const tableKeys = ({ names, columns, target }) => [
  ...columns.map((cells, place) => ["column", [names[place], ...cells].map(escaped).join("*")]),
  ["target", target],
];
const planeKeys = ({ names, classes, extents, points }) => [
  ...names.map((name) => ["axis", name]),
  ...(classes ?? []).map((name) => ["class", name]),
  ["points", points.map(({ x, label, held }) => MARKS[label + 2 * held] + x.join("_")).join("*")],
  ["box", extents.flat().join("_")],
];

function hashOf(state) {
  const changed = Object.keys(SETTINGS).filter((key) => state[key] !== SETTINGS[key].usual);
  return `#${new URLSearchParams([
    ...changed.map((key) => [key, state[key]]),
    ...(isTable(state.data) ? tableKeys : planeKeys)(state.data),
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
