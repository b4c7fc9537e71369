// A small table, as a spreadsheet copies it, as a dataset.

import { MOST_HELD, MOST_ROWS, numbered } from "./datasets.js";
import { roundStep, tidy } from "./drawing.js";

const LONGEST_NAME = 24;
const SHAPE =
  "Paste three columns (two numbers and a class), or two (a number to predict from another).";

/** Throws an Error that says what is in the way. */
export function datasetFrom(text) {
  const rows = withoutRowNames(rowsOf(text));
  const width = rows[0]?.cells.length;
  if (width !== 2 && width !== 3) throw new Error(SHAPE);
  const ragged = rows.find(({ cells }) => cells.length !== width);
  if (ragged)
    throw new Error(`Line ${ragged.number} has ${ragged.cells.length} cells, not ${width}.`);

  const hasHeader = rows[0].cells.slice(0, 2).some(isName);
  const names = hasHeader ? rows.shift().cells.slice(0, 2) : [];
  const most = MOST_ROWS + MOST_HELD;
  if (!rows.length || rows.length > most)
    throw new Error(`Paste 1 to ${most} rows, not ${rows.length}.`);
  const classes = width === 3 ? classesOf(rows) : null;
  const columns = [0, 1].map((axis) => numbersOf(rows, axis));

  // Rows past the service's limit are held out, evenly through the table.
  const trained = (count) => Math.floor((count * Math.min(MOST_ROWS, rows.length)) / rows.length);
  const points = rows.map(({ cells }, row) => ({
    x: columns.map((values) => values[row]),
    label: Number(cells[2]?.toLowerCase() === classes?.[1].toLowerCase() && width === 3),
    held: trained(row + 1) === trained(row),
  }));
  const short = (name) => name.slice(0, LONGEST_NAME);
  return {
    names: ["x", "y"].map((usual, axis) => short(names[axis] || usual)),
    classes: classes?.map(short) ?? null,
    extents: columns.map(extentOf),
    points: numbered(points),
  };
}

const isName = (cell) => /\p{L}/u.test(cell) && isNaN(cell) && !/^(n\/?a|nan|null)$/i.test(cell);

function rowsOf(text) {
  const lines = text.split(/\r\n|\r|\n/).map((line, index) => ({ line, number: index + 1 }));
  const filled = lines.filter(({ line }) => /[^\s,;]/.test(line));
  const mark = ["\t", ";", ","].find((one) => filled[0]?.line.includes(one)) ?? " +";
  const outsideQuotes = new RegExp(`${mark}(?=[^"]*(?:"[^"]*"[^"]*)*$)`);
  const unquoted = (cell) => cell.trim().replace(/^"(.*)"$/, "$1");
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

function classesOf(rows) {
  const blank = rows.find(({ cells }) => !cells[2]);
  if (blank) throw new Error(`Line ${blank.number} has no class.`);
  const spellings = new Map(
    rows.toReversed().map(({ cells }) => [cells[2].toLowerCase(), cells[2]]),
  );
  if (spellings.size === 2) return [...spellings.keys()].sort().map((key) => spellings.get(key));
  throw new Error(`The third column must hold two classes, and it has ${spellings.size}.`);
}

function numbersOf(rows, axis) {
  const cells = rows.map((row) => row.cells[axis]);
  const commas = cells.filter((cell) => cell.includes(","));
  const isUnsure = commas.length && commas.every((cell) => /^-?[1-9]\d{0,2},\d{3}$/.test(cell));
  if (isUnsure)
    throw new Error(`“${commas[0]}” could be read two ways. Write it without the comma.`);
  return cells.map((cell, row) => {
    const value = /\d/.test(cell) ? Number(cell.replace(",", ".").replace("−", "-")) : NaN;
    if (Math.abs(value) < 1e12) return value;
    throw new Error(
      `Line ${rows[row].number} has “${cell}” where a number of up to 12 digits belongs.`,
    );
  });
}

function extentOf(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const step = roundStep(Math.max(high - low, Math.abs(high) * 1e-6) || 1, 10);
  return [Math.ceil(low / step - 1.3), Math.floor(high / step + 1.3)].map((n) => tidy(n * step));
}
