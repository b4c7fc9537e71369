// The error that a model has at each value of a setting.

import { heldOut, training } from "./datasets.js";
import { significant } from "./drawing.js";
import { featuresOf, questionOf, targetOf } from "./requests.js";
import { call } from "./service.js";
import { SETTINGS, keyOf } from "./settings.js";

/** What the error is charted against: for each, the settings to try and the one in use. */
export function sweepsOf(state, view) {
  const over = (control, title = control, also = {}) => {
    const key = keyOf(state, control);
    const { min, max } = SETTINGS[key];
    const values = Array.from({ length: max - min + 1 }, (_, place) => min + place);
    const steps = values.map((value) => ({
      label: String(value),
      settings: { ...also, [key]: value },
      isCurrent: state[key] === value,
    }));
    return { title, steps };
  };
  const sweeps = {
    tree: () => ({
      title: "alpha",
      steps: view.pruningPath.map(({ alpha, leaves }) => ({
        label: significant(alpha, 2),
        settings: { leaves },
        isCurrent: alpha === view.alpha,
      })),
    }),
    bagging: () => over("trees"),
    boosting: () => over("stages"),
    adaboost: () => over("stages"),
  };
  const unpruned = { leaves: training(state.data).length };
  const title = state.model === "tree" ? "depth, unpruned" : "depth";
  return [over("depth", title, unpruned), sweeps[state.model]()];
}

/** The share wrong, or the mean squared error, on the training points and on the held-out ones. */
export async function errorsOf(state) {
  const { data } = state;
  const probes = data.points.map((point) => featuresOf(point, data));
  const reply = await call({ ...questionOf(state), trace: "compact", probes });
  const said = (reply.pruned ?? reply).probes;
  const values = data.classes ? (said.probabilities ?? said.values) : said.values;
  const errorOf = (point) => {
    const [value, target] = [values[data.points.indexOf(point)], targetOf(point, data)];
    return data.classes ? Number(Number(value > 0.5) !== target) : (value - target) ** 2;
  };
  return [training(data), heldOut(data)].map((points) =>
    points.length ? points.reduce((sum, point) => sum + errorOf(point), 0) / points.length : null,
  );
}
