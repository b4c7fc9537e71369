// The page: its parts, keeping the work, and handing it in.

const MOST_PROBLEMS = 12;
const STORAGE_KEY = sheet.heading; // which has the codes of the assignment and the student
const byId = (id) => document.getElementById(id);

let work, members, totals;

/** One tree, with the figures of its stage. */
function memberEditor(title, index) {
  const own = (work[index] ??= {});
  const lead = title && `${title}, `;
  const tree = treeEditor((own.tree ??= {}), lead);
  const fields = sheet.totals.filter((total) => total.by_stage).map((total) => totalField(total, own, lead));
  const view = element(
    "section",
    { className: `part ${title ? "" : "only"} ${sheet.maxDepth > 1 ? "deep" : ""}` },
    ...(title ? [element("h2", {}, title)] : []),
    tree.view,
    element("div", { className: "room note" }, `${sheet.student}: draw the tree here, with your working.`),
    ...fields.map((field) => field.view),
  );
  if (sheet.mayStop && index + 1 < sheet.trees.length) {
    view.append(tickBox(own, "isLast", "AdaBoost stops here, so there is no later stage."));
  }
  return { view, tree, fields, work: own };
}

function draw(stored) {
  work = stored;
  members = sheet.trees.map(memberEditor);
  totals = sheet.totals.filter((total) => !total.by_stage).map((total) => totalField(total, work, ""));
  const heading = element("h2", {}, "all the trees together");
  const last = element("section", { className: "part" }, heading, ...totals.map((field) => field.view));
  byId("parts").replaceChildren(...members.map((member) => member.view), ...(totals.length ? [last] : []));
  refresh();
}

function readAnswer(problems) {
  const count = members.findIndex((member) => member.work.isLast) + 1 || members.length;
  const [answer, trees] = [{}, []];
  members.forEach(({ view, tree, fields }, index) => {
    view.hidden = index >= count;
    if (view.hidden) return;
    trees.push(tree.read(problems));
    for (const field of fields) {
      // A stage that makes no error has no alpha, and leaves the weights as they were.
      const isNeeded = !/^0+([.,]0*)?$/.test(answer.errors?.[index]);
      (answer[field.key] ??= []).push(field.read(isNeeded ? problems : []));
    }
  });
  for (const field of totals) answer[field.key] = field.read(problems);
  return { [sheet.treesKey]: sheet.treesKey === "tree" ? trees[0] : trees, ...answer };
}

function problemItem({ where, fault, control }) {
  const link = element("a", { href: "#parts" }, where);
  link.onclick = (event) => {
    event.preventDefault();
    control.focus();
  };
  return element("li", {}, link, `: ${fault}.`);
}

function refresh() {
  const problems = [];
  byId("text").textContent = answerText(readAnswer(problems), work.changed ?? "");
  const count = problems.length;
  const state = count
    ? `${count} ${count > 1 ? "parts are" : "part is"} blank or unreadable, and will earn nothing:`
    : "Every part is filled in. This page does not know whether they are right.";
  // A screen reader would say it again at each key.
  if (byId("state").textContent !== state) byId("state").textContent = state;
  byId("state").className = count ? "warning" : "lead";
  // What was typed and cannot be read comes before what was left out.
  problems.sort((one, other) => (one.fault === "blank") - (other.fault === "blank"));
  const more = count > MOST_PROBLEMS ? [element("li", {}, `And ${count - MOST_PROBLEMS} more.`)] : [];
  byId("problems").replaceChildren(...problems.slice(0, MOST_PROBLEMS).map(problemItem), ...more);
  byId("download").textContent = count ? "Download it unfinished" : "Download my answer";
  byId("done").textContent = "";
}

function warnOfStorage() {
  byId("storage").className = "warning on-screen";
  byId("storage").textContent = "This browser cannot keep your work. Hand in before you close or reload the page.";
  onbeforeunload = (event) => work.changed && event.preventDefault();
}

function restore() {
  try {
    draw(JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? {});
  } catch (error) {
    draw({});
    if (error instanceof DOMException) warnOfStorage();
  }
}

byId("parts").addEventListener("input", () => {
  work.changed = new Date().toISOString();
  refresh();
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(work));
  } catch {
    warnOfStorage();
  }
});

// Or a second tab would write its older work over this one's.
addEventListener("storage", (event) => event.key === STORAGE_KEY && event.newValue && restore());

byId("download").onclick = () => {
  const href = URL.createObjectURL(new Blob([byId("text").value], { type: "text/plain" }));
  element("a", { href, download: sheet.file }).click();
  byId("done").textContent = `Now hand in ${sheet.file}, from your downloads.`;
};

byId("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(byId("text").value);
    byId("done").textContent = "Copied. Now paste it.";
  } catch {
    byId("text").parentElement.open = true;
    byId("text").select();
    byId("done").textContent = "Copy the text that is selected below.";
  }
};

restore();
byId("no-script").hidden = true;
byId("hand-in").hidden = false;
