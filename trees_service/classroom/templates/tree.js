// A tree that the student builds. A node keeps the work under every split that was tried at it, so
// choosing something else loses nothing.

const LOST_BELOW = ", so this split and all below it count as blank";

/** `place` has the node's depth, and the features that multiway splits above it have used up. */
function nodeEditor(work, place) {
  const menu = choiceMenu(place);
  menu.value = work.choice ?? "";
  const [edge, fields] = [element("span", { className: "edge" }), element("div")];
  const card = element("div", {}, menu, fields);
  const view = element("li", {}, ...(place.depth ? [edge] : []), card);
  let body;

  function draw() {
    const [kind, index] = menu.value.split(" ");
    body?.below?.remove();
    body = kind === "split" ? splitBody(work, Number(index), place) : leafBody(work, kind, index);
    card.className = `node ${kind === "split" ? "" : kind ? "leaf" : "blank"}`;
    fields.replaceChildren(...body.fields);
    if (body.below) view.append(body.below);
  }
  menu.oninput = () => {
    work.choice = menu.value;
    draw();
  };
  draw();

  return {
    view,
    /** `tests` lead to it, each as a feature's name and the words on its branch. */
    read(problems, lead, tests) {
      const under = tests.map((test) => test.join(" ")).join(" and ");
      const where = lead + (under ? `node under ${under}` : "root");
      edge.textContent = tests.at(-1)?.[1] ?? "";
      menu.ariaLabel = card.ariaLabel = where;
      card.role = "group";
      if (!menu.value) problems.push({ where, fault: "blank", control: menu });
      return body.read(problems, where, lead, tests);
    },
  };
}

function choiceMenu({ depth, used }) {
  const splits = sheet.features
    .map(({ name }, index) => new Option(`Split on ${name}`, `split ${index}`))
    .filter((_, index) => depth < sheet.maxDepth && !used.includes(index));
  const leaves = sheet.classes.length
    ? sheet.classes.map((name, index) => new Option(`Leaf: ${name}`, `class ${index}`))
    : [new Option("Leaf", "number")];
  return element("select", {}, new Option("Choose…", ""), ...splits, ...leaves);
}

function leafBody(work, kind, index) {
  if (kind !== "number") {
    return { fields: [], read: () => (kind ? { value: sheet.classes[index] } : {}) };
  }
  const field = figureField(work, "value", "value");
  return {
    fields: [field.view],
    read: (problems, where) => ({ value: field.read(problems, `${where}, value`) }),
  };
}

function splitBody(node, feature, { depth, used }) {
  const { name, levels } = sheet.features[feature];
  const work = ((node.splits ??= {})[feature] ??= {});
  const rule = (!levels.length ? byThreshold : sheet.multiway ? byLevel : bySets)(work, name, levels);
  const place = { depth: depth + 1, used: rule.isMultiway ? [...used, feature] : used };
  const children = rule.tests().map((_, branch) => nodeEditor((work[branch] ??= {}), place));
  const working = workingFields(node, work, used);
  return {
    fields: [...rule.fields, ...working.fields],
    below: element("ul", {}, ...children.map((child) => child.view)),
    read(problems, where, lead, tests) {
      const test = rule.read(problems, where);
      const figures = working.read(problems, where);
      const branches = rule
        .tests()
        .map((words, branch) => children[branch].read(problems, lead, [...tests, [name, words]]));
      if (!test) return {}; // half a split would make the whole answer unreadable
      const [left, right] = branches;
      return { feature, ...test, ...figures, ...(rule.isMultiway ? { children: branches } : { left, right }) };
    },
  };
}

function byThreshold(work) {
  const field = figureField(work, "threshold", "threshold");
  return {
    fields: [field.view],
    tests: () => ["≤", ">"].map((sign) => `${sign} ${isReadable(field.text()) ? field.text() : "?"}`),
    read(problems, where) {
      const threshold = field.read(problems, `${where}, threshold`, LOST_BELOW);
      return threshold && { threshold };
    },
  };
}

function byLevel(work, name, levels) {
  return { isMultiway: true, fields: [], tests: () => levels.map((level) => `= ${level}`), read: () => ({}) };
}

function bySets(work, name, levels) {
  const ticks = (work.left ??= {});
  const boxes = levels.map((level, index) => tickBox(ticks, index, level));
  const sides = () => [true, false].map((isLeft) => levels.filter((_, index) => Boolean(ticks[index]) === isLeft));
  const words = (side) => (side.length === 1 ? `= ${side[0]}` : `in {${side.join(", ")}}`);
  return {
    fields: [element("small", {}, "Tick those that go left:"), ...boxes],
    tests: () => sides().map(words),
    read(problems, where) {
      const [left, right] = sides();
      if (left.length && right.length) return { levels: left };
      problems.push({ where, fault: `one side has no level${LOST_BELOW}`, control: boxes[0].control });
      return null;
    },
  };
}

/** The figures that are asked for at a split. Only its own gain changes with its feature. */
function workingFields(node, split, used) {
  const holders = { impurity: node, gain: split };
  const plain = Object.keys(holders)
    .filter((key) => sheet.working.includes(key))
    .map((key) => [key, figureField(holders[key], key, key)]);
  const gains = sheet.features
    .map(({ name }, index) => [name, index])
    .filter(([, index]) => sheet.working.includes("gains") && !used.includes(index))
    .map(([name, index]) => [name, figureField((node.gains ??= {}), index, name, `gain of ${name}`)]);
  const views = (pairs) => pairs.map(([, field]) => field.view);
  const caption = element("small", {}, "Each feature’s best gain, or 0 if it has no split:");
  return {
    fields: [...views(plain), ...(gains.length ? [caption] : []), ...views(gains)],
    read(problems, where) {
      const read = (pairs, lead) =>
        Object.fromEntries(pairs.map(([key, field]) => [key, field.read(problems, `${where}, ${lead}${key}`)]));
      return { ...read(plain, ""), ...(gains.length && { gains: read(gains, "gain of ") }) };
    },
  };
}

function treeEditor(work, lead) {
  const root = nodeEditor(work, { depth: 0, used: [] });
  const view = element("div", { className: "diagram" }, element("ul", { className: "tree" }, root.view));
  return {
    view,
    read(problems) {
      view.style.setProperty("--columns", view.querySelectorAll("li:not(:has(ul))").length);
      return root.read(problems, lead, []);
    },
  };
}
