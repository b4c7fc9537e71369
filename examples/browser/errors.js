// Training and held-out error against one setting.

import { marginFor, path, scale, significant, squared, svg, ticks } from "./drawing.js";

const [TOP, BELOW] = [10, 36];
const SERIES = ["training", "held-out"];

/** Each step has a `label`, `errors` for the two series, and perhaps `isCurrent`. */
export function drawErrors(root, { title, steps }, highest, areShares) {
  const { width, height } = root.getBoundingClientRect();
  const base = height - BELOW;
  const shown = (error) => (areShares ? `${Math.round(100 * error)}%` : significant(error));
  const left = marginFor(ticks([0, highest], 3).map(shown));
  const across = scale([-0.4, steps.length - 0.6], [left, width - 4]);
  const up = scale([0, highest], [base, TOP]);
  const widest = 7 * Math.max(...steps.map(({ label }) => label.length)) + 6;
  const every = Math.ceil(widest / (across(1) - across(0)));

  const series = (name, index) => {
    if (steps[0].errors[index] === null) return [];
    const spots = steps.map(({ errors }, place) => [across(place), up(errors[index])]);
    const dot = ([cx, cy], place) => {
      const tip = `${title} ${steps[place].label}: ${name} ${shown(steps[place].errors[index])}`;
      return svg("circle", { cx, cy, r: 3 }, svg("title", {}, tip));
    };
    return [svg("g", { class: `series ${name}` }, path(spots), ...spots.map(dot))];
  };
  const current = steps.findIndex(({ isCurrent }) => isCurrent);
  root.replaceChildren(
    ...ticks([0, highest], 3).flatMap((error) => [
      svg("path", { class: "rule top", d: `M${left} ${up(error)}H${width}` }),
      svg("text", { class: "tick end", x: left - 6, y: up(error) }, shown(error)),
    ]),
    ...(current < 0
      ? []
      : [svg("path", { class: "now", d: `M${across(current)} ${TOP}V${base}` })]),
    ...steps.flatMap(({ label }, place) =>
      place % every ? [] : [svg("text", { class: "tick", x: across(place), y: base + 12 }, label)],
    ),
    svg("text", { class: "axis", x: (left + width) / 2, y: base + 27 }, title),
    ...SERIES.flatMap(series),
  );
  const read = ({ label, errors }) =>
    `${label}: ${errors
      .filter((e) => e !== null)
      .map(shown)
      .join(" and ")}`;
  root.ariaLabel = `Training and held-out error by ${title}. ${steps.map(read).join("; ")}`;
}

/** The errors at the setting in use, in words. */
export function errorsText([trained, held], [rows, heldRows], naming) {
  const areShares = Boolean(naming.classes);
  const shown = (error, count) =>
    areShares ? `${Math.round(error * count)} of ${count}` : squared(error, naming);
  const rest = held === null ? "no point is held out" : `held out ${shown(held, heldRows)}`;
  return `${areShares ? "wrong" : "mean squared"}: training ${shown(trained, rows)} · ${rest}`;
}
