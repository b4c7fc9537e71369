// A table that does not fit the plane: its `names`, its `columns` of cells as they were written,
// and the name of its `target`.

const FEW_NUMBERS = 5; // so few among words are levels, as in 2, 3, 4, "more"

export const isTable = (data) => "columns" in data;

export const isGap = (cell) => /^(|\?|n\/?a|nan|null)$/i.test(cell);

const numberOf = (cell) =>
  /\d/.test(cell) ? Number(cell.replace(",", ".").replace("−", "-")) : NaN;

export const isNumber = (cell) => Number.isFinite(numberOf(cell));

/** A stray word or gap among numbers is kept as one, so that the service can name its row. */
export function valuesOf(cells) {
  const numbers = new Set(cells.filter(isNumber));
  const hasWords = cells.some((cell) => !isNumber(cell) && !isGap(cell));
  if (!numbers.size || (hasWords && numbers.size <= FEW_NUMBERS)) return cells;
  return cells.map((cell) => (isNumber(cell) ? numberOf(cell) : isGap(cell) ? null : cell));
}
