// The controls, legends and notes, as the state has them.

import { canRedo, canUndo } from "./address.js";
import { nameOf, stepOf } from "./datasets.js";
import { byId, clipped, fillMenu, significant } from "./drawing.js";
import { criterionOf } from "./requests.js";
import { SETTINGS, keyOf, modelOf } from "./settings.js";
import { isTable, valuesOf } from "./tables.js";

export const controls = byId("controls").elements;

let fading;

export function notify(text) {
  byId("notice").textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => (byId("notice").textContent = ""), 5000);
}

/** An element shows while all the facts in its `data-when` hold. */
function factsOf(state, view) {
  const [model, { data }] = [modelOf(state), state];
  if (model === "table") {
    const hasWords = data.columns.some(
      (cells, place) =>
        data.names[place] !== data.target &&
        data.names[place] !== view?.idName &&
        valuesOf(cells) === cells,
    );
    return [model, hasWords && "words", view?.criterion !== "sse" && "criterion"];
  }
  return [
    model,
    "plane",
    data.classes ? "classes" : "curve",
    ["boosting", "adaboost"].includes(model) && "stages",
    criterionOf(state) !== "sse" && "criterion",
  ];
}

/** `view` is that of the latest reply, if it is for this model. */
export function drawControls(state, view) {
  const [{ data }, facts] = [state, factsOf(state, view)];
  for (const element of document.querySelectorAll("[data-when]")) {
    element.hidden = !element.dataset.when.split(" ").every((fact) => facts.includes(fact));
  }
  for (const name of ["model", "criterion", "splits", "depth", "trees", "stages", "rate"]) {
    drawSetting(name, SETTINGS[keyOf(state, name)], state[keyOf(state, name)]);
  }
  controls.dataset.value = nameOf(data);
  // A button that is truly disabled would drop the focus.
  [byId("undo").ariaDisabled, byId("redo").ariaDisabled] = [!canUndo(), !canRedo()];
  if (isTable(data)) {
    fillMenu(controls.target, data.names);
    controls.target.value = data.target;
  } else drawPlaneControls(state, view);
}

function drawSetting(name, { min, max, choices }, value) {
  const control = controls[name];
  for (const option of control.options ?? []) {
    option.hidden = option.disabled = !choices.includes(option.value);
  }
  if (!choices) [control.min, control.max, byId(`${name}-value`).value] = [min, max, value];
  control.value = value;
}

function drawPlaneControls(state, view) {
  const { data, own } = state;
  for (const element of document.querySelectorAll("[data-class]")) {
    element.textContent = clipped(data.classes?.[element.dataset.class] ?? "", 9);
  }
  if (!data.classes && controls.label.value === "1") controls.label.value = "0";

  // The slider has one notch for each distinct pruned tree.
  const path = view?.pruningPath;
  controls.alpha.disabled = !path;
  controls.alpha.max = path ? path.length - 1 : 0;
  controls.alpha.value = path?.findIndex(({ leaves }) => leaves <= state.leaves) ?? 0;
  byId("alpha-value").value = significant(path?.[controls.alpha.value].alpha ?? 0);
  controls.alpha.ariaValueText = byId("alpha-value").value;

  const [feature, extent] = [own?.feature ?? 0, data.extents[own?.feature ?? 0]];
  const names = data.classes ? data.names : data.names.slice(0, 1);
  [...controls.feature.options].forEach((option, index) => {
    Object.assign(option, { text: clipped(names[index] ?? "", 14), hidden: index >= names.length });
    option.disabled = option.hidden;
  });
  controls.feature.value = feature;
  Object.assign(controls.threshold, { min: extent[0], max: extent[1], step: stepOf(extent) / 2 });
  controls.threshold.value = own?.threshold ?? (extent[0] + extent[1]) / 2;
}
