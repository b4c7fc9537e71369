// The plane: the model's regions or curve, the points, and a node's split beside the student's own.

import {
  clipped,
  filled,
  marginFor,
  path,
  scale,
  significant,
  svg,
  ticks,
  tint,
} from "./drawing.js";
import { rowId } from "./requests.js";

const MARGIN = { top: 22, right: 14, bottom: 36 };
const REACH = 13; // pixels from a point within which a press is on it, however small it is drawn
const RADIUS = 9.5; // to a corner of a point of the usual weight
const SPECK = 0.35; // a point drawn at less than this size is circled, so that it can be found
const RESIDUAL_PIXELS = 34; // for a residual of 1, where the labels are 0 and 1

export class Plot {
  field = svg("rect", {
    class: "field",
    tabindex: 0,
    role: "application",
    "aria-label": "Plane. Arrow keys move a cursor, and Enter adds a point there.",
  });
  handle = svg("circle", { class: "handle", r: 9 });
  #layers = ["regions", "axes", "model", "cut", "own", "cursor"].map((name) =>
    svg("g", { class: name }),
  );
  #points = svg("g");
  #marks = new Map(); // kept between drawings, since a mark may hold the pointer or the focus
  #data;
  #scales;

  constructor(root) {
    this.root = root;
    root.append(...this.#layers, this.field, this.#points, this.handle);
  }

  #layer(name) {
    return this.#layers.find((layer) => layer.classList.contains(name));
  }

  pixelOf(x) {
    return x.map((value, axis) => this.#scales[axis](value));
  }

  /** Where a pointer's event is, in the pixels of `pixelOf`. */
  pointerOf({ clientX, clientY }) {
    const { left, top } = this.root.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  valueOf(pixel) {
    return pixel.map((place, axis) => this.#scales[axis].value(place));
  }

  markOf(id) {
    return this.#marks.get(id);
  }

  reachOf(id) {
    return this.#marks.get(id).querySelector(".reach").r.baseVal.value + 1;
  }

  /** What needs no reply. */
  drawData(data) {
    this.#data = data;
    this.#drawAxes();
    for (const [id, mark] of this.#marks) {
      if (data.points.some((point) => point.id === id)) continue;
      this.#marks.delete(id);
      mark.remove();
    }
    for (const point of data.points) {
      if (!this.#marks.has(point.id))
        this.#marks.set(point.id, this.#points.appendChild(newMark()));
      const mark = this.#marks.get(point.id);
      const what = `${point.held ? "held-out " : ""}${data.classes?.[point.label] ?? "point"}`;
      mark.setAttribute("transform", `translate(${this.pixelOf(point.x)})`);
      mark.setAttribute("aria-label", `${what} at ${point.x.join(", ")}`);
      mark.classList.toggle("held", point.held);
      Object.assign(mark.dataset, { id: point.id, label: "AB"[point.label] });
    }
  }

  #drawAxes() {
    const { names, extents } = this.#data;
    const { width, height } = this.root.getBoundingClientRect();
    const [xs, ys] = [ticks(extents[0], width / 75), ticks(extents[1], 6)];
    const left = marginFor(ys);
    const [right, top, bottom] = [width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
    const [across, up] = [scale(extents[0], [left, right]), scale(extents[1], [bottom, top])];
    this.#scales = [across, up];
    const box = { x: left, y: top, width: right - left, height: bottom - top };
    for (const [name, value] of Object.entries(box)) this.field.setAttribute(name, value);
    this.#layer("axes").replaceChildren(
      ...xs.map((value) => svg("text", { class: "tick", x: across(value), y: bottom + 12 }, value)),
      ...ys.map((value) => svg("text", { class: "tick end", x: left - 6, y: up(value) }, value)),
      svg("text", { class: "axis", x: (left + right) / 2, y: bottom + 27 }, clipped(names[0], 30)),
      svg("text", { class: "axis start", x: 2, y: 8 }, clipped(names[1], 30)),
    );
  }

  /** Points that do not reach `node` are faded. A `view` with no model clears all. */
  drawModel(view, node) {
    const isPlane = Boolean(this.#data.classes);
    this.#layer("regions").replaceChildren(
      ...(view.surface && isPlane ? this.#cells(view.surface) : []),
    );
    const shapes = view.surface && !isPlane ? this.#curves(view) : [];
    const inside = [];
    for (const point of this.#data.points) {
      const mark = this.#marks.get(point.id);
      const {
        draws,
        residual,
        weight = 1,
        isWrong = false,
        text,
      } = view.marks?.get(rowId(point)) ?? {};
      const reaches = node?.sourceIds.includes(rowId(point));
      mark.classList.toggle("outside", node?.depth > 0 && !reaches);
      mark.classList.toggle("out-of-bag", draws === 0);
      mark.classList.toggle("wrong", isWrong);
      resize(mark, Math.sqrt(weight));
      mark.querySelector("text").textContent = draws > 1 ? `×${draws}` : "";
      mark.querySelector("title").textContent = [mark.ariaLabel, text].filter(Boolean).join(": ");
      if (reaches) inside.push(point);
      if (residual !== undefined) shapes.push(this.#stem(point, residual));
    }
    this.#layer("model").replaceChildren(...shapes);
    const cut = node?.split && inside.length ? [path(this.#ends(node.split, inside))] : [];
    this.#layer("cut").replaceChildren(...cut);
  }

  /** The student's own split, with a handle to drag it by; or none. */
  drawOwnSplit(split) {
    const ends = split && this.#ends(split);
    this.#layer("own").replaceChildren(...(split ? [path(ends)] : []));
    this.handle.style.display = split ? "" : "none";
    if (split) this.handle.setAttribute("transform", `translate(${ends[1]})`);
  }

  drawCursor(x) {
    const cross = svg("path", { d: "M-9 0H9M0-9V9", transform: `translate(${this.pixelOf(x)})` });
    this.#layer("cursor").replaceChildren(cross);
  }

  /** Of a split's line: past the points in its node, or right across. */
  #ends({ feature, threshold }, points = []) {
    const [low, high] = this.#data.extents[1 - feature];
    const others = this.#data.classes ? points.map((point) => point.x[1 - feature]) : [];
    const room = (high - low) / 25;
    const span = others.length
      ? [Math.max(Math.min(...others) - room, low), Math.min(Math.max(...others) + room, high)]
      : [low, high];
    return span.map((end) => this.pixelOf(feature ? [end, threshold] : [threshold, end]));
  }

  #bounds(edges, axis) {
    const [low, high] = this.#data.extents[axis];
    return [low, ...edges[axis], high].map(this.#scales[axis]);
  }

  #cells({ edges, values }) {
    const [xs, ys] = [0, 1].map((axis) => this.#bounds(edges, axis));
    return values.flatMap((column, i) =>
      column.map((value, j) => {
        const box = { x: xs[i], y: ys[j + 1], width: xs[i + 1] - xs[i], height: ys[j] - ys[j + 1] };
        return filled(svg("rect", box), tint(2 * value - 1));
      }),
    );
  }

  #curves({ surface: { edges, values }, before, baseline }) {
    const [xs, up] = [this.#bounds(edges, 0), this.#scales[1]];
    const steps = (levels, kind) =>
      path(
        levels.flatMap((level, i) => [xs[i], xs[i + 1]].map((x) => [x, up(level)])),
        { class: kind },
      );
    const start =
      baseline === undefined
        ? []
        : [
            steps(
              values.map(() => baseline),
              "start",
            ),
          ];
    return [...start, ...(before ? [steps(before, "before")] : []), steps(values, "curve")];
  }

  /** On a curve it ends at the prediction; among classes it points up for a positive residual. */
  #stem(point, residual) {
    const [x, y] = this.pixelOf(point.x);
    const end = this.#data.classes
      ? y - Math.sign(residual) * 7 - residual * RESIDUAL_PIXELS
      : this.#scales[1](point.x[1] - residual);
    const stem = svg("path", { class: "residual", d: `M${x} ${y}V${end}` });
    stem.dataset.residual = significant(residual);
    return stem;
  }
}

function resize(mark, size) {
  mark.style.setProperty("--size", size);
  mark.classList.toggle("speck", size < SPECK);
  mark.classList.toggle("heavy", size * RADIUS > REACH);
  mark.querySelector(".reach").setAttribute("r", Math.max(REACH, size * RADIUS + 3.5));
  mark.querySelector(".ring").setAttribute("r", Math.max(size, SPECK) * RADIUS + 2);
}

function newMark() {
  return svg(
    "g",
    { class: "point", tabindex: 0, role: "button" },
    svg("title"),
    svg("circle", { class: "reach", r: REACH }),
    svg("circle", { class: "ring" }),
    svg("circle", { class: "a", r: 7.5 }),
    svg("path", { class: "b", d: "M0-9.5 9.5 0 0 9.5-9.5 0Z" }),
    svg("text", { class: "draws start", x: 9, y: -9 }),
  );
}
