// The page's state: every edit asks the service again, and every reply is drawn.

import { MOST_ROWS, newRow, rowsOf } from "./datasets.js";
import { drawDiagram, nodesOf } from "./diagram.js";
import { counted, significant, splitText } from "./drawing.js";
import { drawGains } from "./gains.js";
import { Host, HostUnavailable } from "./host.js";
import { MEMBERS, requestFor, viewOf } from "./models.js";
import { Plot } from "./plot.js";

const byId = (id) => document.getElementById(id);
const controls = byId("controls").elements;
const host = new Host();

const state = {
  rows: rowsOf(controls.dataset.value),
  model: controls.model.value,
  depth: controls.depth.valueAsNumber,
  rate: controls.rate.valueAsNumber,
  alpha: 0,
  step: MEMBERS,
  nodeId: "root",
  dragging: false,
};
let shown = null; // the latest reply and the model it is for; null while there are no points
let asking = false;
let outdated = false;

const plot = new Plot(byId("plot"), {
  add(x) {
    if (state.rows.length === MOST_ROWS) {
      byId("notice").textContent = `${MOST_ROWS} points is the limit. Remove one first.`;
    } else {
      change({ rows: [...state.rows, newRow(x, Number(controls.label.value))] });
    }
  },
  drag(row, x) {
    row.x = x;
    change({ dragging: true });
  },
  move(row, x) {
    row.x = x;
    change({ dragging: false });
  },
  relabel(row) {
    row.y = 1 - row.y;
    change();
  },
  remove: (row) => change({ rows: state.rows.filter((other) => other !== row), dragging: false }),
});

function change(settings = {}) {
  Object.assign(state, settings);
  byId("notice").textContent = "";
  plot.drawPoints(state.rows);
  drawControls();
  outdated = true;
  if (!asking) ask();
}

/** One request at a time, always for the newest state, so that a fast drag builds no queue. */
async function ask() {
  asking = document.body.ariaBusy = true;
  try {
    while (outdated) {
      outdated = false;
      const { model, rows } = state;
      shown = rows.length ? { model, reply: await host.call(requestFor(state)) } : null;
      if (shown) byId("setup").hidden = true;
      draw();
    }
  } catch (error) {
    shown = null;
    draw();
    explain(error);
  } finally {
    asking = document.body.ariaBusy = false;
  }
}

function explain(error) {
  if (!(error instanceof HostUnavailable)) {
    byId("notice").textContent = error.message;
    return;
  }
  const brands = navigator.userAgentData?.brands ?? [];
  const browser = brands.some(({ brand }) => brand === "Google Chrome") ? "chrome" : "chromium";
  byId("setup-reason").textContent = error.message;
  byId("setup-command").textContent =
    `trees-service install-host --browser ${browser} --extension-id ${chrome.runtime.id}`;
  byId("setup").hidden = false;
}

function draw() {
  drawControls();
  const view = shown && viewOf(shown.model, shown.reply, state.step);
  plot.drawRegions(view?.surface);
  byId("regions-note").textContent = view?.regionsNote || counted(state.rows.length, "point");
  byId("tree-note").textContent = view?.treeNote ?? "";
  if (!view) {
    plot.highlight(null);
    for (const id of ["diagram", "gains", "gains-note"]) byId(id).replaceChildren();
    return;
  }
  const node = nodesOf(view.tree).find(({ id }) => id === state.nodeId) ?? view.tree;
  plot.highlight(node);
  drawDiagram(byId("diagram"), view.tree, node, (nodeId) => look({ nodeId }));
  byId("gains").classList.toggle("outdated", !node.candidates);
  if (node.candidates) drawGains(byId("gains"), node);
  const verdict = node.split
    ? `${splitText(node.split)} gains ${significant(node.split.gain)}`
    : node.reason;
  byId("gains-note").textContent = `${counted(node.stats.n, "row")} · ${verdict}`;
}

/** A change that the latest reply already covers. */
function look(settings) {
  Object.assign(state, settings);
  draw();
}

function drawControls() {
  for (const control of document.querySelectorAll("[data-models]")) {
    control.hidden = !control.dataset.models.split(" ").includes(state.model);
  }
  // The slider has one notch for each distinct pruned tree.
  const path = shown?.reply.pruningPath;
  if (path) {
    controls.alpha.max = path.length - 1;
    controls.alpha.value = path.findLastIndex(({ alpha }) => alpha <= state.alpha);
  }
  controls.alpha.disabled = !path;
  byId("depth-value").value = state.depth;
  byId("alpha-value").value = significant(state.alpha);
  byId("rate-value").value = state.rate;
  byId("step-value").value = `${state.step} of ${MEMBERS}`;
  byId("step-name").textContent = state.model === "boosting" ? "Stage" : "Tree";
}

const onInput = {
  model: (model) => change({ model, nodeId: "root" }),
  dataset: (name) => change({ rows: rowsOf(name), nodeId: "root", alpha: 0 }),
  depth: (depth) => change({ depth: Number(depth) }),
  rate: (rate) => change({ rate: Number(rate) }),
  alpha: (notch) => change({ alpha: shown.reply.pruningPath[notch].alpha }),
  step: (step) => look({ step: Number(step) }),
};
document.addEventListener("input", ({ target }) => onInput[target.name]?.(target.value));
byId("retry").addEventListener("click", () => change());
change();
