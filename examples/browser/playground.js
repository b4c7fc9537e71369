// The page's state: every change asks the service again, and every reply is drawn.

import { canRedo, canUndo, defaults, save, stateOf } from "./address.js";
import { controls, drawControls, notify } from "./controls.js";
import {
  MOST_ROWS,
  dataset,
  heldOut,
  nameOf,
  snapped,
  stepOf,
  training,
  whyFull,
} from "./datasets.js";
import { byId, counted } from "./drawing.js";
import { listen } from "./editing.js";
import { drawErrors, errorsText } from "./errors.js";
import { pathTo } from "./nodes.js";
import { drawPanels, drawWorking } from "./panels.js";
import { listenToDialog } from "./paste-dialog.js";
import { Plot } from "./plot.js";
import { interrupt } from "./service.js";
import { keyOf, modelOf, usual } from "./settings.js";
import { errorsOf, sweepsOf } from "./sweeps.js";
import { isTable } from "./tables.js";
import { viewOf } from "./views.js";

const UNPRUNED = { leaves: MOST_ROWS };
const FROM_THE_ROOT = { nodeId: "root", own: null };

const plot = new Plot(byId("plot"));
// What the address holds; and the node looked at, the student's own split, and whether a drag is on.
const state = { ...defaults(), ...FROM_THE_ROOT, dragging: false };
let view = null; // of the latest reply
let asking = false;
let outdated = false;

/** An edit of the data can be undone. */
function change(settings = {}, isEdit = false) {
  const kindOf = (one) => `${modelOf(one)} ${Boolean(one.data.classes)}`;
  if (kindOf({ ...state, ...settings }) !== kindOf(state)) view = null;
  Object.assign(state, settings);
  if (!state.dragging) save(state, isEdit);
  drawControls(state, view); // first, since a hidden plane has no size
  if (!isTable(state.data)) {
    plot.drawData(state.data);
    plot.drawOwnSplit(state.own);
  }
  outdated = true;
  if (!asking) ask();
}

/** One request at a time, always for the newest state, so that a fast drag builds no queue. */
async function ask() {
  asking = document.body.ariaBusy = true;
  while (outdated) {
    outdated = false;
    // The service has shown why it failed. Anything else is a bug, which the console should have.
    await refresh(structuredClone(state)).catch(
      (error) => document.body.classList.contains("stale") || reportError(error),
    );
  }
  asking = document.body.ariaBusy = false;
}

async function refresh(asked) {
  const answer = await viewOf(asked);
  // Another model's reply, or one for other axes or columns, cannot be drawn with the newest data.
  const frameOf = ({ model, data }) => JSON.stringify([model, { ...data, points: null }]);
  if (frameOf(asked) !== frameOf(state)) return;
  view = answer;
  // A limit that prunes nothing shows as alpha 0, and must not come back with a later edit.
  if (!outdated && !asked.dragging && view.pruningPath?.[0].leaves <= state.leaves) {
    save(Object.assign(state, UNPRUNED), false);
  }
  const found = view.tree ? pathTo(asked.nodeId, view.tree) : [];
  const path = found.length || !view.tree ? found : [view.tree];
  drawControls(state, view);
  drawPanels(state, view, path, change);
  if (!isTable(asked.data)) {
    plot.drawModel(view, path.at(-1));
    describe(document.activeElement);
  }
  byId("errors").classList.toggle("outdated", asked.dragging);
  await drawWorking(asked, answer, path.at(-1));
  if (answer.surface && !asked.dragging) await sweep(asked, answer);
}

/** The charts of error take a request for each step, so they give way to any change. */
async function sweep(asked, shown) {
  const sweeps = sweepsOf(asked, shown);
  const steps = sweeps.flatMap((one) => one.steps);
  for (const step of steps) {
    if (outdated) return;
    step.errors = await errorsOf({ ...asked, ...step.settings });
  }
  const { data } = asked;
  const areShares = Boolean(data.classes);
  const highest = Math.max(...steps.flatMap(({ errors }) => errors)) || 1;
  drawErrors(byId("by-depth"), sweeps[0], highest, areShares);
  drawErrors(byId("by-size"), sweeps[1], highest, areShares);
  const { errors } = sweeps[1].steps.find(({ isCurrent }) => isCurrent);
  const counts = [training(data).length, heldOut(data).length];
  byId("errors-note").textContent = errorsText(errors, counts, shown.naming);
}

/** What a point's tip says, for those who have no pointer to hover with. */
function describe(element) {
  byId("point-note").textContent = element?.closest(".point")?.firstChild.textContent ?? "";
}

function editPoint(point, changes, isEdit = true) {
  Object.assign(point, changes);
  change({ dragging: false }, isEdit);
}

function withPoints(points) {
  change({ data: { ...state.data, points }, dragging: false }, true);
}

function ownSplit(feature, value) {
  const extent = state.data.extents[feature];
  change({ own: { feature, threshold: snapped(value, extent, stepOf(extent) / 2) } });
}

function load(data, news = "", settings = {}) {
  // Stepping through the menu is one edit, so that one undo passes all of it.
  change({ data, ...settings, ...FROM_THE_ROOT, ...UNPRUNED }, !(nameOf(state.data) && canUndo()));
  notify(`${news} Undo brings back the data from before.`.trim());
}

// A table starts from settings that the service takes for the most tables.
const FOR_A_TABLE = usual("splits", "tableDepth");

listenToDialog({
  check: async (data) =>
    isTable(data) && (await viewOf({ ...state, ...FOR_A_TABLE, data })).obstacle,
  use(data) {
    if (isTable(data)) return load(data, `Predicting ${data.target}.`, FOR_A_TABLE);
    const rows = counted(training(data).length, "row");
    load(data, `Training on ${rows}; ${heldOut(data).length} held out.`);
  },
});

listen(plot, {
  data: () => state.data,
  tool: () => (isNaN(controls.label.value) ? controls.label.value : "add"),
  inspect: (point) => describe(plot.markOf(point.id)),
  add(x) {
    const { points } = state.data;
    const id = 1 + Math.max(0, ...points.map((point) => point.id));
    const held = Boolean(whyFull(state.data, false));
    if (held && whyFull(state.data, true)) return notify(whyFull(state.data, true));
    notify(held ? `${MOST_ROWS} points is the limit for training, so this one is held out.` : "");
    withPoints([...points, { id, x, label: Number(controls.label.value === "1"), held }]);
  },
  drag(point, x) {
    point.x = x;
    change({ dragging: true });
  },
  move: (point, x, isRepeat) => editPoint(point, { x }, !isRepeat),
  relabel: (point) => state.data.classes && editPoint(point, { label: 1 - point.label }),
  holdOut(point) {
    notify(whyFull(state.data, !point.held));
    if (!whyFull(state.data, !point.held)) editPoint(point, { held: !point.held });
  },
  remove: (point) => withPoints(state.data.points.filter((other) => other !== point)),
  dragSplit: (x) => ownSplit(state.own.feature, x[state.own.feature]),
});

const onInput = {
  model: (model) => change({ model, ...FROM_THE_ROOT }),
  criterion: (criterion) => change({ [keyOf(state, "criterion")]: criterion, ...UNPRUNED }),
  splits: (splits) => change({ splits, ...FROM_THE_ROOT }),
  target: (target) => change({ data: { ...state.data, target }, ...FROM_THE_ROOT }, true),
  depth: (depth) => change({ [keyOf(state, "depth")]: Number(depth), ...UNPRUNED }),
  alpha: (notch) => change(Number(notch) ? { leaves: view.pruningPath[notch].leaves } : UNPRUNED),
  trees: (trees) => change({ trees: Number(trees) }),
  stages: (stages) => change({ [keyOf(state, "stages")]: Number(stages) }),
  rate: (rate) => change({ rate: Number(rate) }),
  dataset: (name) => load(dataset(name)),
  feature(index) {
    const [low, high] = state.data.extents[index];
    ownSplit(Number(index), (low + high) / 2);
  },
  threshold: (value) => ownSplit(Number(controls.feature.value), Number(value)),
};
const onClick = {
  undo: () => canUndo() && history.back(),
  redo: () => canRedo() && history.forward(),
  "to-curve": () => load(dataset("curve")),
  "to-classes": () => load(dataset("moons")),
  retry() {
    interrupt();
    change();
  },
};
document.addEventListener("input", ({ target }) => onInput[target.name]?.(target.value));
for (const [id, action] of Object.entries(onClick)) byId(id).addEventListener("click", action);
for (const name of ["pointerover", "focusin"]) {
  byId("plot").addEventListener(name, ({ target }) => describe(target));
}
document.addEventListener("keydown", (event) => {
  const isTyping = byId("pasting").open;
  if (isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
  event.preventDefault();
  onClick[event.shiftKey ? "redo" : "undo"]();
});

/** An undo changes the data alone. */
function followAddress(isUndo) {
  const found = stateOf(location.hash);
  notify(found ? "" : "That address is damaged, so these are the usual points.");
  const { data, ...settings } = found ?? defaults();
  change({ data, ...(isUndo ? {} : settings), ...FROM_THE_ROOT, dragging: false });
}

byId("unstarted").remove();
addEventListener("popstate", (event) => followAddress(event.state !== null));
addEventListener("resize", () => change());
followAddress(false);
