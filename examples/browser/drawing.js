// What the pictures share. Each is drawn at its size on the screen, so its text is never scaled.

const HUES = [150, 320, 100, 20, 195, 285, 125, 350];

export const byId = (id) => document.getElementById(id);

/** An SVG element. Children that are strings become text, never markup. */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function html(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** A row of an HTML table, whose cells are all `th` or all `td`. */
export const tableRow = (tag, ...cells) =>
  html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));

/** Replaces the children of `root`. The focus stays on the one with the same `data-id`. */
export function redraw(root, ...children) {
  const focused = root.contains(document.activeElement) && document.activeElement.dataset.id;
  root.replaceChildren(...children);
  if (focused) root.querySelector(`[data-id="${focused}"]`)?.focus({ preventScroll: true });
}

/** From class A's colour at -1, through the background at 0, to class B's at 1. */
export function tint(lean) {
  const strength = Math.min(Math.abs(lean), 1) * 100;
  return `color-mix(in oklab, var(${lean < 0 ? "--tint-a" : "--tint-b"}) ${strength}%, var(--panel))`;
}

/** The first two classes have the plane's colours, and later ones have hues far from each other. */
export function classTint(label) {
  if (label < 2) return tint(2 * label - 1);
  return `color-mix(in oklab, oklch(0.65 0.17 ${HUES[label - 2]}) 32%, var(--panel))`;
}

export function filled(element, colour) {
  element.style.fill = colour;
  return element;
}

/** From values to pixels; its `value` goes back. */
export function scale([low, high], [start, end]) {
  const place = (value) => start + ((value - low) / (high - low)) * (end - start);
  place.value = (pixel) => low + ((pixel - start) / (end - start)) * (high - low);
  return place;
}

/** A round step that cuts a span into about this many parts. */
export function roundStep(span, parts) {
  const power = 10 ** Math.floor(Math.log10(span / parts));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= span / parts / 1.001);
}

export function ticks([low, high], parts) {
  const step = roundStep(high - low, parts);
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, index) => tidy((first + index) * step));
}

export const path = (spots, attributes) => svg("path", { ...attributes, d: `M${spots.join(" ")}` });

/** Without the last bits that arithmetic leaves. */
export const tidy = (number) => Number(number.toPrecision(12));

export function significant(number, digits = 3) {
  const [size, shown] = [Math.abs(number), Number(number.toPrecision(digits))];
  if (number && (size < 1e-3 || size >= 1e6)) return shown.toExponential().replace("+", "");
  return String(size >= 10 ** digits ? Math.round(number) : shown);
}

/** A number on the target's scale: enough digits to tell targets apart, and no rounding noise. */
export function amount(number, { span }) {
  const share = Math.abs(number) / span;
  const more = Math.min(Math.max(Math.floor(Math.log10(share)), 0), 12);
  return share < 1e-9 ? "0" : significant(number, 3 + more);
}

/** The same for a squared error. */
export const squared = (number, naming) =>
  amount(Math.sqrt(Math.abs(number)), naming) === "0" ? "0" : significant(number);

/** The room that an axis needs for its labels. */
export const marginFor = (labels) => 14 + 7 * Math.max(...labels.map((one) => String(one).length));

export const clipped = (name, most) => (name.length > most ? `${name.slice(0, most - 1)}…` : name);

/** A menu's options. Replacing them for nothing would close it under the student's hand. */
export function fillMenu(menu, texts) {
  const key = JSON.stringify(texts);
  if (menu.dataset.key !== key)
    menu.replaceChildren(...texts.map((text) => new Option(text, text)));
  menu.dataset.key = key;
}

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
