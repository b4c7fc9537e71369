// What the three pictures share.

import { FEATURES } from "./datasets.js";

/** An SVG element. Children that are strings become text, never markup. */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Fill from class A's colour at -1, through the background at 0, to class B's at 1. */
export function tint(element, lean) {
  const strength = Math.min(Math.abs(lean), 1) * 100;
  const colour = lean < 0 ? "--tint-a" : "--tint-b";
  element.style.fill = `color-mix(in oklab, var(${colour}) ${strength}%, var(--panel))`;
  return element;
}

export const rounded = (number, digits = 3) => String(Number(number.toFixed(digits)));

export const significant = (number, digits = 3) => String(Number(number.toPrecision(digits)));

export const splitText = ({ feature, threshold }) => `${FEATURES[feature]} ≤ ${rounded(threshold)}`;

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
