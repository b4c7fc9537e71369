"""How soon the playground is ready in Chromium, and how long a drag waits for its picture.

python benchmarks/playground.py URL…

Needs Playwright. Give it the address of `trees-service playground`, or of an exported site.
"""

import shutil
import statistics
import sys
import time

from playwright.sync_api import sync_playwright

# From each move of the pointer until its reply is drawn.
TIMER = """() => {
  window.waits = [];
  let moved;
  addEventListener("pointermove", () => (moved = performance.now()), true);
  new MutationObserver(() => {
    if (moved && document.body.ariaBusy === "false") waits.push(performance.now() - moved);
  }).observe(document.body, { attributeFilter: ["aria-busy"] });
}"""


def settle(page):
    page.wait_for_selector("body[aria-busy=false]", timeout=90_000)


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for url in sys.argv[1:]:
        for model in ("tree", "bagging", "boosting", "adaboost"):
            page, start = browser.new_page(), time.perf_counter()
            # Deeper trees would fit the points at once, and AdaBoost would stop there.
            deep = "adaStages=20" if model == "adaboost" else "depth=5&stageDepth=5&stages=6"
            page.goto(f"{url}#model={model}&{deep}")
            page.wait_for_selector(".node", timeout=90_000)
            ready = time.perf_counter() - start
            settle(page)
            page.hover(".point")
            page.mouse.down()
            page.evaluate(TIMER)
            for step in range(40):
                page.mouse.move(100 + 8 * step, 300)
                settle(page)
            waits = page.evaluate("waits")
            drag = f"{statistics.median(waits):.0f} ms, at worst {max(waits):.0f}"
            print(f"{url} {model}: ready in {ready:.1f} s; a drag takes {drag}")
            page.close()
