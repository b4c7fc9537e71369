// The rows of a table that reach one node.

import { classTint, html, tableRow } from "./drawing.js";
import { valuesOf } from "./tables.js";

/** Without a `node`, all are shown. The target comes last. Returns how many rows there are. */
export function drawRows(root, { names, columns, target }, { tree, naming, idName }, node) {
  const targetPlace = names.indexOf(target);
  const places = [...names.keys()].toSpliced(targetPlace, 1).concat(targetPlace);
  const [reached, targets] = [new Set(node?.rowIds), valuesOf(columns[targetPlace])];
  const rows = [...targets.keys()].filter((row) => !node || reached.has(tree.rowIds[row]));
  const line = (tag, cellOf, label = -1) => {
    const element = tableRow(tag, ...places.map(cellOf));
    element.cells[places.indexOf(names.indexOf(idName))]?.classList.add("unused");
    element.lastChild.className = "target";
    if (label >= 0) element.lastChild.style.background = classTint(label);
    return element;
  };
  const heading = (place) => names[place] + (names[place] === idName ? " (id)" : "");
  const body = rows.map((row) =>
    line("td", (place) => columns[place][row], naming?.classes?.indexOf(String(targets[row]))),
  );
  root.replaceChildren(html("thead", {}, line("th", heading)), html("tbody", {}, ...body));
  return rows.length;
}
