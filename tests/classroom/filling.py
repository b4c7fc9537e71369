"""Filling in a sheet, as a student does: by pointer, or by keyboard alone."""


class Pointer:
    def __init__(self, page):
        self.page = page

    def choose(self, menu, label):
        menu.select_option(label=label)

    def write(self, box, text):
        box.fill(text)

    def press(self, control):
        control.click()


class Keyboard(Pointer):
    """It only ever moves forward, so the order of the controls must be that of the work."""

    def reach(self, control):
        handle = control.element_handle()
        for _ in range(20):
            if handle.evaluate("control => control === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError("Tab does not lead to it.")

    def choose(self, menu, label):
        self.reach(menu)
        for _ in range(menu.locator("option").all_inner_texts().index(label)):
            self.page.keyboard.press("ArrowDown")

    def write(self, box, text):
        self.reach(box)
        self.page.keyboard.type(text)

    def press(self, control):
        self.reach(control)
        self.page.keyboard.press("Space")


def figure(value):
    return f"{round(value, 3):g}"


def fill_node(hand, item, node):
    card = item.locator("> .node")
    menu = card.locator("select")
    if "value" in node:
        is_number = "Leaf" in menu.locator("option").all_inner_texts()
        hand.choose(menu, "Leaf" if is_number else f"Leaf: {node['value']}")
        if is_number:
            hand.write(card.locator("input"), figure(node["value"]))
        return
    feature = node["feature"]  # in a question of rows, its place
    hand.choose(menu, f"Split on {'ab'[feature] if isinstance(feature, int) else feature}")
    figures = node | {f"gain of {name}": gain for name, gain in node.get("gains", {}).items()}
    for box in card.locator("input").all():
        name = box.evaluate("box => box.ariaLabel ?? box.parentElement.innerText")
        if box.get_attribute("type") == "text":
            hand.write(box, figure(figures[name] or 0))
        elif name in node["levels"]:
            hand.press(box)
    branches = node["children"].values() if "children" in node else (node["left"], node["right"])
    for own, child in zip(item.locator("> ul > li").all(), branches, strict=True):
        fill_node(hand, own, child)


def fill_figures(hand, part, figures):
    boxes = part.locator(".total input").all()
    for box, value in zip(boxes, figures, strict=True):
        if value is not None:
            hand.write(box, figure(value))


def fill(hand, answer):
    """The sheet must ask for every one of an ensemble's totals."""
    parts, trees = hand.page.locator(".part"), answer.get("trees") or [answer["tree"]]
    for place, tree in enumerate(trees):
        fill_node(hand, parts.nth(place).locator(".tree > li"), tree)
        if "errors" in answer:
            error, alpha, weights = (answer[key][place] for key in ("errors", "alphas", "weights"))
            weights = weights if error else [None] * len(weights)
            fill_figures(hand, parts.nth(place), [error, alpha, *weights])
    if "errors" in answer and len(trees) < parts.count():
        hand.press(parts.nth(len(trees) - 1).get_by_label("AdaBoost stops here"))
    if "oobMetric" in answer:
        fill_figures(hand, parts.last, [answer["oobMetric"]])
    if "loss" in answer:
        fill_figures(hand, parts.last, [*answer["predictions"], answer["loss"]])


def download(hand, path):
    with hand.page.expect_download() as started:
        hand.press(hand.page.locator("#download"))
    started.value.save_as(path)
