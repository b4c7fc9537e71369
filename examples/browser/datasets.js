// The points that the playground starts from.

export const FEATURES = ["x", "y"];
export const CLASSES = ["A", "B"];
export const EXTENT = 10; // both features run from 0 to this
export const MOST_ROWS = 32; // the service's limit

// Each class's points, as "x,y x,y …".
const DATASETS = {
  moons: [
    "0.8,4.4 1.2,6.1 1.9,7.5 2.7,8.6 3.7,8.2 4.6,8.9 5.3,7.4 6.1,6.5 6.4,5.1 2.1,5.3 5.7,4.3 0.6,2.9 7.2,8.3",
    "3.6,5.7 3.3,4.1 4.2,2.9 4.9,1.6 5.9,2.3 6.7,1.1 7.5,2.1 8.3,3.1 8.8,4.6 9.3,5.9 7.7,4.1 2.6,2.2 8.6,7.1",
  ],
  ring: [
    "4.1,4.4 5.2,5.3 5.9,4.1 4.5,6.2 6.3,5.8 3.4,5.5 5,3.4 5.5,6.8 6.8,4.8 8.9,8.8",
    "1.2,5.1 1.9,7.4 3.6,8.8 5.7,9 7.8,7.9 8.9,5.6 8.4,3 6.6,1.4 4.3,1 2.3,2.1 1.5,3.6 7.6,2.2",
  ],
  // No split gains much, so trees grow deep and lopsided.
  alternating: [0, 1].map((label) =>
    Array.from({ length: MOST_ROWS / 2 }, (_, pair) => {
      const place = (4 + 3 * (2 * pair + label)) / 10;
      return `${place},${place}`;
    }).join(" "),
  ),
  empty: ["", ""],
};

let rowsMade = 0;

export function newRow(x, y) {
  return { id: `p${++rowsMade}`, x, y };
}

export function rowsOf(name) {
  return DATASETS[name].flatMap((points, label) =>
    (points.match(/\S+/g) ?? []).map((point) => newRow(point.split(",").map(Number), label)),
  );
}
