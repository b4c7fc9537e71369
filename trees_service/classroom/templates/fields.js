// The sheet's data, and the fields that a student fills in.

const sheet = JSON.parse(document.getElementById("data").textContent);
const FIGURE = new RegExp(`^(?:${sheet.figure})$`);
const LONGEST_FIGURE = 40;
const LARGEST_FIGURE = 1e100; // its square can still be marked

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function isReadable(text) {
  const found = FIGURE.exec(text);
  if (!found || text.length > LONGEST_FIGURE) return false;
  const [above, below] = [found[2], found[3] ?? "1"].map((part) => Number(part.replace(",", ".")));
  return above / below <= LARGEST_FIGURE;
}

/**
 * A box for the number in `holder[key]`. Its `read` gives the text to hand in, or null, and adds
 * to `problems` if the box is blank or unreadable.
 */
function figureField(holder, key, caption, name = caption) {
  const input = element("input", { type: "text", autocomplete: "off", spellcheck: false });
  input.value = holder[key] ?? "";
  input.ariaLabel = name;
  const text = () => input.value.trim();
  const flag = () => (input.ariaInvalid = String(text() !== "" && !isReadable(text())));
  input.oninput = () => {
    holder[key] = input.value;
    input.ariaInvalid = "false"; // "2/" is on its way to a number
  };
  input.onblur = flag;
  flag();
  return {
    view: element("label", {}, element("span", {}, caption), input),
    text,
    read(problems, where, loss = "") {
      if (isReadable(text())) return text();
      const fault = text() ? `“${text()}” is not a number such as 0.667 or 2/3` : "blank";
      problems.push({ where, fault: fault + loss, control: input });
      return null;
    },
  };
}

function tickBox(holder, key, caption) {
  const input = element("input", { type: "checkbox", checked: Boolean(holder[key]) });
  input.oninput = () => {
    holder[key] = input.checked;
  };
  return element("label", { className: "tick" }, input, caption);
}

/** One of the figures beside the trees: a box, or a box for each row. */
function totalField(total, holder, lead) {
  const name = lead + total.label;
  const cells = (holder[total.key] ??= {});
  const fields = total.by_row
    ? sheet.rows.map((row, place) => figureField(cells, place, row, `${name}, row ${row}`))
    : [figureField(cells, 0, "", name)];
  const boxes = element("div", {}, ...fields.map((field) => field.view));
  const className = total.by_row ? "total" : "total single";
  return {
    key: total.key,
    view: element("div", { className }, element("b", {}, total.label), boxes),
    read(problems) {
      if (!total.by_row) return fields[0].read(problems, name);
      const own = [];
      const figures = fields.map((field, row) => field.read(own, `${name}, row ${sheet.rows[row]}`));
      const isUntouched = fields.every((field) => !field.text());
      problems.push(...(isUntouched ? [{ ...own[0], where: name }] : own));
      return figures;
    },
  };
}
