// Editing the points, and dragging a split, by pointer or keyboard.

import { snapped, stepOf } from "./datasets.js";

const DRAG_PIXELS = 4; // a press that moves less than this is a click
const DOUBLE_CLICK = 500; // milliseconds
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

/**
 * `edits` has data(), add(x), drag(point, x), move(point, x, isRepeat), relabel(point),
 * holdOut(point), remove(point), inspect(point), dragSplit(x), and tool(), which names one of those.
 */
export function listen(plot, edits) {
  const onGrid = (x) => x.map((value, axis) => snapped(value, edits.data().extents[axis]));
  listenToPointer(plot, edits, onGrid);
  listenToKeys(plot, edits, onGrid);
}

function listenToPointer(plot, edits, onGrid) {
  const placeOf = (event) => plot.valueOf(plot.pointerOf(event));
  let press = null;
  let addedAt = -Infinity;

  // Marks overlap, so the one that got the event need not be the one that was meant.
  function nearest(event) {
    const [x, y] = plot.pointerOf(event);
    const gap = (point) => Math.hypot(plot.pixelOf(point.x)[0] - x, plot.pixelOf(point.x)[1] - y);
    const near = edits.data().points.filter((point) => gap(point) <= plot.reachOf(point.id));
    return near.sort((one, other) => gap(one) - gap(other))[0];
  }

  function click(event, { point, isOnField }) {
    if (edits.tool() !== "add") {
      if (point) edits[edits.tool()](point);
    } else if (point) {
      // The second half of a double click would turn the point that the first one added.
      const isNew =
        point === edits.data().points.at(-1) && event.timeStamp - addedAt < DOUBLE_CLICK;
      if (!isNew) edits.relabel(point);
    } else if (isOnField) {
      addedAt = event.timeStamp;
      edits.add(onGrid(placeOf(event)));
    }
  }

  const on = (name, listener) => plot.root.addEventListener(name, listener);
  on("mousedown", (event) => event.preventDefault()); // which would focus the mark on top
  // Chromium ignores touch-action inside an SVG, and would take a drag for a scroll.
  const grab = (event) => event.target.closest(".point, .handle") && event.preventDefault();
  plot.root.addEventListener("touchstart", grab, { passive: false });
  on("pointerdown", (event) => {
    if (event.button !== 0 || press) return;
    const isOnHandle = event.target === plot.handle;
    const point = isOnHandle ? undefined : nearest(event);
    press = { start: event, point, isOnHandle, isOnField: event.target === plot.field };
    plot.root.setPointerCapture(event.pointerId);
    (plot.markOf(point?.id) ?? plot.field).focus({ preventScroll: true, focusVisible: false });
  });
  on("pointermove", (event) => {
    if (press?.start.pointerId !== event.pointerId) return;
    const { clientX, clientY } = press.start;
    press.hasMoved ||= Math.hypot(event.clientX - clientX, event.clientY - clientY) > DRAG_PIXELS;
    if (press.isOnHandle) edits.dragSplit(placeOf(event));
    else if (press.point && press.hasMoved) edits.drag(press.point, onGrid(placeOf(event)));
  });
  on("pointerup", (event) => {
    if (press?.start.pointerId === event.pointerId && !press.hasMoved) click(event, press);
  });
  on("lostpointercapture", (event) => {
    if (press?.start.pointerId !== event.pointerId || event.target !== plot.root) return;
    if (press.point && press.hasMoved) edits.move(press.point, press.point.x, false);
    press = null;
  });
  on("contextmenu", (event) => {
    const point = nearest(event);
    if (!point) return;
    event.preventDefault();
    press = null;
    edits.remove(point);
  });
}

function listenToKeys(plot, edits, onGrid) {
  let cursor = [0.5, 0.5]; // as shares of the axes, which outlast a change of data
  let lastMoved = null;
  const extents = () => edits.data().extents;
  const cursorPlace = () =>
    onGrid(extents().map(([low, high], axis) => low + cursor[axis] * (high - low)));

  function onField({ key, shiftKey }) {
    const share = shiftKey ? 0.01 : 0.05;
    const moved = (place, axis) => Math.min(Math.max(place + share * ARROWS[key][axis], 0), 1);
    if (ARROWS[key]) cursor = cursor.map(moved);
    else if (key === "Enter" || key === " ") edits.add(cursorPlace());
    else return false;
    plot.drawCursor(cursorPlace());
    return true;
  }

  function onPoint({ key, shiftKey, target }) {
    const point = edits.data().points.find(({ id }) => String(id) === target.dataset.id);
    const moved = (value, axis) =>
      value + ARROWS[key][axis] * stepOf(extents()[axis]) * (shiftKey ? 5 : 1);
    if (ARROWS[key]) edits.move(point, onGrid(point.x.map(moved)), lastMoved === point);
    else if (key === "Enter" || key === " ") edits.relabel(point);
    else if (key.toLowerCase() === "h") edits.holdOut(point);
    else if (key === "Delete" || key === "Backspace") {
      (target.nextElementSibling ?? target.previousElementSibling ?? plot.field).focus();
      edits.remove(point);
    } else return false;
    lastMoved = ARROWS[key] ? point : null;
    return true;
  }

  plot.field.addEventListener("focus", () => plot.drawCursor(cursorPlace()));
  plot.root.addEventListener("focusout", () => (lastMoved = null));
  plot.root.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if ((event.target === plot.field ? onField : onPoint)(event)) event.preventDefault();
  });
}
