// Each setting's default and what it may be, and which of them a control sets for each model.

import { MOST_ROWS } from "./datasets.js";
import { isTable } from "./tables.js";

const oneOf = (usual, ...others) => {
  const choices = [usual, ...others];
  return { usual, choices, allows: (value) => choices.includes(value) };
};
const whole = (usual, min, max) => ({
  usual,
  min,
  max,
  allows: (value) => Number.isInteger(value) && value >= min && value <= max,
});

// The greatest values are the service's limits, which are wider for named columns than for rows.
export const SETTINGS = {
  model: oneOf("tree", "bagging", "boosting", "adaboost"),
  criterion: oneOf("gini", "entropy"),
  depth: whole(4, 0, 5),
  stageDepth: whole(1, 0, 5),
  leaves: whole(MOST_ROWS, 1, MOST_ROWS),
  trees: whole(6, 1, 6),
  stages: whole(1, 0, 6),
  rate: { usual: 0.5, min: 0.1, max: 1, allows: (rate) => rate >= 0.1 && rate <= 1 },
  adaStages: whole(3, 1, 20),
  adaCriterion: oneOf("error", "gini", "entropy"),
  tableDepth: whole(5, 0, 16),
  tableCriterion: oneOf("entropy", "gini", "gainRatio", "error"),
  splits: oneOf("multiway", "binary"),
};

const OWN_KEYS = {
  boosting: { depth: "stageDepth" },
  adaboost: { depth: "stageDepth", stages: "adaStages", criterion: "adaCriterion" },
  table: { depth: "tableDepth", criterion: "tableCriterion" },
};

/** A table always shows one tree. The model that was chosen waits for the next points. */
export const modelOf = ({ model, data }) => (isTable(data) ? "table" : model);

export const keyOf = (state, control) => OWN_KEYS[modelOf(state)]?.[control] ?? control;
export const settingOf = (state, control) => state[keyOf(state, control)];

export const usual = (...keys) => Object.fromEntries(keys.map((key) => [key, SETTINGS[key].usual]));
