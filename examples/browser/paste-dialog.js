// The dialog that takes a pasted table. It stays open until the table can be used.

import { byId, fillMenu } from "./drawing.js";
import { columnsFrom, datasetFrom } from "./pasting.js";

const [dialog, text, target, fault] = ["pasting", "table", "table-target", "table-fault"].map(byId);

/** `check(data)` resolves with what is in the way, if anything is; and `use(data)` shows it. */
export function listenToDialog({ check, use }) {
  byId("paste").addEventListener("click", () => dialog.showModal());
  text.addEventListener("input", listColumns);
  byId("use-table").addEventListener("click", async () => {
    if (dialog.ariaBusy === "true") return;
    [dialog.ariaBusy, fault.textContent] = [true, ""];
    try {
      const data = datasetFrom(columnsFrom(text.value), target.selectedIndex);
      fault.textContent = (await check(data)) || "";
      if (fault.textContent || !dialog.open) return;
      dialog.close();
      use(data);
    } catch ({ message }) {
      fault.textContent = message;
    } finally {
      dialog.ariaBusy = false;
    }
  });
  listColumns(); // of text that the browser has restored
}

/** The target is the last column, until another is chosen among the same columns. */
function listColumns() {
  let names = [];
  try {
    ({ names } = columnsFrom(text.value));
  } catch {
    // The text may be half typed. Its fault is shown when it is used.
  }
  const before = target.firstChild;
  fillMenu(target, names);
  if (target.firstChild !== before) target.selectedIndex = names.length - 1;
  target.disabled = !names.length;
}
