// The plane: predicted regions, and the points, which can be edited by pointer or keyboard.

import { CLASSES, EXTENT, FEATURES } from "./datasets.js";
import { svg, tint } from "./drawing.js";

const SIDE = 480;
const MARGIN = { left: 30, top: 10, right: 12, bottom: 34 };
const DRAG_PIXELS = 3; // a press that moves less than this is a click
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

const across = (x) => (x / EXTENT) * SIDE;
const down = (y) => SIDE - across(y);
// Tenths keep thresholds short enough to check by hand.
const snapped = (value) => Math.round(Math.min(Math.max(value, 0), EXTENT) * 10) / 10;

export class Plot {
  #root;
  #edits;
  #regions = svg("g", { class: "regions" });
  #cut = svg("g", { class: "cut" });
  #points = svg("g");
  #marks = new Map(); // kept between drawings, since a mark may hold the pointer or the focus

  /** `edits` has add(x), drag(row, x), move(row, x), relabel(row) and remove(row). */
  constructor(root, edits) {
    this.#root = root;
    this.#edits = edits;
    const { left, top, right, bottom } = MARGIN;
    root.setAttribute("viewBox", `${-left} ${-top} ${left + SIDE + right} ${top + SIDE + bottom}`);
    const field = svg("rect", { class: "field", width: SIDE, height: SIDE });
    field.addEventListener("click", (event) => edits.add(this.#place(event)));
    root.append(this.#regions, ...axes(), this.#cut, field, this.#points);
  }

  drawRegions(surface) {
    this.#regions.replaceChildren(...(surface ? cells(surface) : []));
  }

  drawPoints(rows) {
    for (const [row, mark] of this.#marks) {
      if (rows.includes(row)) continue;
      mark.remove();
      this.#marks.delete(row);
    }
    for (const row of rows) {
      if (!this.#marks.has(row)) this.#marks.set(row, this.#points.appendChild(this.#mark(row)));
      const mark = this.#marks.get(row);
      mark.setAttribute("transform", `translate(${across(row.x[0])} ${down(row.x[1])})`);
      mark.setAttribute("aria-label", `${CLASSES[row.y]} at ${row.x.join(", ")}`);
      mark.dataset.label = CLASSES[row.y];
    }
  }

  /** Fade the points that do not reach this node, and draw its split through those that do. */
  highlight(node) {
    const inside = [];
    for (const [row, mark] of this.#marks) {
      const reaches = !node || node.sourceIds.includes(row.id);
      mark.classList.toggle("outside", !reaches);
      if (reaches) inside.push(row);
    }
    this.#cut.replaceChildren(...(node?.split && inside.length ? [cut(node.split, inside)] : []));
  }

  #place({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
      this.#root.getScreenCTM().inverse(),
    );
    return [x, SIDE - y].map((pixels) => snapped((pixels / SIDE) * EXTENT));
  }

  #mark(row) {
    const edits = this.#edits;
    const mark = svg(
      "g",
      { class: "point", tabindex: 0, role: "button" },
      svg("circle", { class: "reach", r: 13 }),
      svg("circle", { class: "a", r: 7.5 }),
      svg("path", { class: "b", d: "M0-9.5 9.5 0 0 9.5-9.5 0Z" }),
    );
    let press = null;
    mark.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      press = { x: event.clientX, y: event.clientY, moved: false };
      mark.setPointerCapture(event.pointerId);
    });
    mark.addEventListener("pointermove", (event) => {
      if (!press) return;
      press.moved ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS;
      if (press.moved) edits.drag(row, this.#place(event));
    });
    mark.addEventListener("pointerup", () => {
      if (press && !press.moved) edits.relabel(row);
    });
    mark.addEventListener("lostpointercapture", () => {
      if (press?.moved) edits.move(row, row.x);
      press = null;
    });
    mark.addEventListener("contextmenu", (event) => {
      event.preventDefault();
      edits.remove(row);
    });
    mark.addEventListener("keydown", (event) => {
      const arrow = ARROWS[event.key];
      if (arrow)
        edits.move(
          row,
          row.x.map((value, axis) => snapped(value + arrow[axis] / 10)),
        );
      else if (event.key === "Enter" || event.key === " ") edits.relabel(row);
      else if (event.key === "Delete" || event.key === "Backspace") edits.remove(row);
      else return;
      event.preventDefault();
    });
    return mark;
  }
}

function cells({ edges, values }) {
  const [xs, ys] = edges.map((inner) => [0, ...inner, EXTENT]);
  return values.flatMap((column, i) =>
    column.map((value, j) => {
      const [x, y] = [across(xs[i]), down(ys[j + 1])];
      const box = { x, y, width: across(xs[i + 1]) - x, height: down(ys[j]) - y };
      return tint(svg("rect", box), 2 * value - 1);
    }),
  );
}

function cut({ feature, threshold }, rows) {
  const others = rows.map((row) => row.x[1 - feature]);
  const ends = [snapped(Math.min(...others) - 0.4), snapped(Math.max(...others) + 0.4)];
  const [[x1, x2], [y1, y2]] =
    feature === 0 ? [[threshold, threshold], ends] : [ends, [threshold, threshold]];
  return svg("line", { x1: across(x1), x2: across(x2), y1: down(y1), y2: down(y2) });
}

function axes() {
  const labelsAt = (value, kind, xText, yText) => [
    svg("text", { class: kind, x: across(value), y: SIDE + 16 }, xText),
    svg("text", { class: kind, x: -16, y: down(value) }, yText),
  ];
  return [
    ...[0, 2, 4, 6, 8, 10].flatMap((value) => labelsAt(value, "tick", value, value)),
    ...labelsAt(EXTENT / 2, "axis", ...FEATURES),
  ];
}
