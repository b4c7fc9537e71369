// A small table, as a spreadsheet copies it, as points on the plane if it fits there.

import { MOST_HELD, MOST_ROWS, numbered } from "./datasets.js";
import { counted, roundStep, tidy } from "./drawing.js";
import { isGap, isNumber, valuesOf } from "./tables.js";

const LONGEST_NAME = 24;
const LONGEST_TEXT = 200_000; // characters, so that the address can hold it
const LARGEST = 1e12; // on an axis

/** The text's `names` and `columns`. Throws an Error that says what is in the way. */
export function columnsFrom(text) {
  if (text.length > LONGEST_TEXT) throw new Error("That is too much text. Paste fewer rows.");
  const rows = withoutRowNames(rowsOf(text));
  const width = rows[0]?.cells.length ?? 0;
  if (width < 2) throw new Error("Paste two columns or more, with the one to predict last.");
  const ragged = rows.find(({ cells }) => cells.length !== width);
  if (ragged)
    throw new Error(
      `Line ${ragged.number} has ${counted(ragged.cells.length, "cell")}, not ${width}.`,
    );

  const columns = rows[0].cells.map((_, place) => rows.map(({ cells }) => cells[place]));
  const headings = hasHeader(columns) ? columns.map((cells) => cells.shift()) : [];
  if (!columns[0].length) throw new Error("There are no rows under the header.");
  columns.forEach(checkCommas);
  return { names: columns.map((_, place) => headings[place] || usualName(place)), columns };
}

/** Points if the columns fit the plane, and else a table. It throws as `columnsFrom` does. */
export function datasetFrom({ names, columns }, targetPlace) {
  const targetLast = (all) => [...all.toSpliced(targetPlace, 1), all[targetPlace]];
  const plane = planeOf(targetLast(names), targetLast(columns));
  if (plane) return plane;
  const twice = names.find((name, place) => names.indexOf(name) < place);
  if (twice) throw new Error(`Two columns are called “${twice}”. Rename one of them.`);
  return { names, columns, target: names[targetPlace] };
}

function planeOf(names, columns) {
  const [axes, labels, count] = [columns.slice(0, 2).map(valuesOf), columns[2], columns[0].length];
  const classes = labels ? classesOf(labels) : null;
  const fits =
    columns.length <= 3 &&
    count <= MOST_ROWS + MOST_HELD &&
    (!classes || (classes.length === 2 && !classes.includes(""))) &&
    axes.flat().every((value) => typeof value === "number" && Math.abs(value) < LARGEST);
  if (!fits) return null;

  // Rows past the service's limit are held out, evenly through the table.
  const trained = (rows) => Math.floor((rows * Math.min(MOST_ROWS, count)) / count);
  const points = columns[0].map((_, row) => ({
    x: axes.map((values) => values[row]),
    label: classes ? Number(labels[row].toLowerCase() === classes[1].toLowerCase()) : 0,
    held: trained(row + 1) === trained(row),
  }));
  const short = (name) => name.slice(0, LONGEST_NAME);
  return {
    names: ["x", "y"].map((own, axis) =>
      names[axis] === usualName(axis) ? own : short(names[axis]),
    ),
    classes: classes?.map(short) ?? null,
    extents: axes.map(extentOf),
    points: numbered(points),
  };
}

const usualName = (place) => `column ${place + 1}`;
const isName = (cell) => /\p{L}/u.test(cell) && !isNumber(cell) && !isGap(cell);

/** The first row is a header if it has a name above numbers, or words that mostly do not recur. */
function hasHeader(columns) {
  const areNumbers = (cells) => 2 * cells.filter(isNumber).length > cells.length;
  if (columns.some(([first, ...rest]) => isName(first) && areNumbers(rest))) return true;
  const recurring = columns.filter(([first, ...rest]) => rest.includes(first));
  return !columns.some(([first]) => isNumber(first)) && 2 * recurring.length <= columns.length;
}

function rowsOf(text) {
  const lines = text.split(/\r\n|\r|\n/).map((line, index) => ({ line, number: index + 1 }));
  const filled = lines.filter(({ line }) => /[^\s,;]/.test(line));
  const mark = ["\t", ";", ","].find((one) => filled[0]?.line.includes(one)) ?? " +";
  const outsideQuotes = new RegExp(`${mark}(?=[^"]*(?:"[^"]*"[^"]*)*$)`);
  const unquoted = (cell) =>
    cell.trim().replace(/^"(.*)"$/, (_, inner) => inner.replaceAll('""', '"'));
  return filled.map(({ line, number }) => ({
    cells: line
      .replace(/^ +| +$/g, "")
      .split(outsideQuotes)
      .map(unquoted),
    number,
  }));
}

/** R and pandas put row names first, under an empty heading or none. */
function withoutRowNames(rows) {
  const [header, ...rest] = rows;
  const width = rest[0]?.cells.length;
  const names = header?.cells[0] === "" ? header.cells.slice(1) : header?.cells;
  if (!names?.some(isName) || names.length !== width - 1) return rows;
  return [
    { ...header, cells: names },
    ...rest.map((row) => ({ ...row, cells: row.cells.slice(1) })),
  ];
}

function classesOf(labels) {
  const spellings = new Map(labels.toReversed().map((label) => [label.toLowerCase(), label]));
  return [...spellings.keys()].sort().map((key) => spellings.get(key));
}

function checkCommas(cells) {
  const commas = cells.filter((cell) => cell.includes(","));
  const isUnsure = commas.length && commas.every((cell) => /^-?[1-9]\d{0,2},\d{3}$/.test(cell));
  if (isUnsure)
    throw new Error(`“${commas[0]}” could be read two ways. Write it without the comma.`);
}

function extentOf(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const step = roundStep(Math.max(high - low, Math.abs(high) * 1e-6) || 1, 10);
  return [Math.ceil(low / step - 1.3), Math.floor(high / step + 1.3)].map((n) => tidy(n * step));
}
