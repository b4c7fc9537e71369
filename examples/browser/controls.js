// The controls, legends and notes, as the state has them.

import { canRedo, canUndo } from "./address.js";
import { nameOf, stepOf } from "./datasets.js";
import { byId, clipped, significant } from "./drawing.js";
import { classifies, depthKey } from "./models.js";

export const controls = byId("controls").elements;

let fading;

export function notify(text) {
  byId("notice").textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => (byId("notice").textContent = ""), 5000);
}

/** `view` is that of the latest reply, if it is for this model. */
export function drawControls(state, view) {
  const { model, data, own } = state;
  const facts = [
    model,
    data.classes ? "classes" : "curve",
    ...(classifies(state) ? ["votes"] : []),
  ];
  for (const element of document.querySelectorAll("[data-when]")) {
    element.hidden = !element.dataset.when.split(" ").every((fact) => facts.includes(fact));
  }
  for (const element of document.querySelectorAll("[data-class]")) {
    element.textContent = clipped(data.classes?.[element.dataset.class] ?? "", 9);
  }
  const values = { ...state, depth: state[depthKey(model)] };
  for (const key of ["model", "criterion", "depth", "trees", "stages", "rate"]) {
    controls[key].value = values[key];
    if (byId(`${key}-value`)) byId(`${key}-value`).value = values[key];
  }
  if (!data.classes && controls.label.value === "1") controls.label.value = "0";
  controls.dataset.value = nameOf(data);
  // A button that is truly disabled would drop the focus.
  [byId("undo").ariaDisabled, byId("redo").ariaDisabled] = [!canUndo(), !canRedo()];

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
