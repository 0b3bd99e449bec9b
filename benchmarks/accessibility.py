"""axe-core on every page, light and dark. It needs npm, which fetches axe-core."""

import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from shutil import which

from playwright.sync_api import sync_playwright

from lab.paths import PAGES
from tests.browser.harness import Learner, launch, serving

TREE = "data.label_noise=0.2&model=tree&model.depth=20&v=1"
TABLE = "data=penguins&model=tree&v=1"
# Each address, and what is pressed there in turn. The screen is checked after every press.
PLACES: dict[str, tuple[str, ...]] = {
    "": ("Glossary",),
    "train?model.layers=4,4&v=2": ("Step", "Pin this run"),
    **{f"{address}?{TREE}": () for address in PAGES if address},
    f"evaluate?{TREE}": ("Mistakes", "Scores", "Test", "Open the test set"),
    f"share?{TREE}": ("Save or open", "Report, code"),
    f"overfitting?{TREE}": ("Where is the model really wrong?", "All questions", "How flexible should"),
    "compare?data=iris&model=tree&v=1": ("Your runs",),
    f"data?{TABLE}": ("Your own",),
    **{f"{address}?{TABLE}": () for address in ("table", "predict", "explain")},
    f"evaluate?{TABLE}": ("Who does it fail?",),
    "lessons?lesson=examples": ("About half", "Next step", "Better than"),
}
FINDINGS = """async () => (await axe.run()).violations
  .filter(each => ['serious', 'critical'].includes(each.impact))
  .flatMap(each => each.nodes.map(node => [each.id, node.html.slice(0, 130), node.any[0]?.message ?? '']))"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([which("npm") or "npm", "install", "--silent", "--prefix", folder, "axe-core@4"], check=True)
        axe = (Path(folder) / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")
    found, screens = defaultdict(list), 0
    with serving() as server, sync_playwright() as playwright:
        browser = launch(playwright)
        for scheme in ("light", "dark"):
            learner = Learner(browser.new_page(viewport={"width": 1366, "height": 768}, color_scheme=scheme))
            for place, presses in PLACES.items():
                learner.page.goto(f"{server.url}/{place}")
                learner.page.locator("h1").first.wait_for()
                learner.page.evaluate(axe)
                for name in ("", *presses):
                    if name:
                        learner.page.locator("button:visible", has_text=name).first.click()
                        learner.page.mouse.move(0, 0)
                    learner.calm()
                    screens += 1
                    for rule, *detail in learner.page.evaluate(FINDINGS):
                        found[rule].append((f"{scheme} /{place.split('?')[0]} {name}", *detail))
    print(f"{sum(map(len, found.values()))} serious or critical findings on {screens} screens")
    for rule, nodes in found.items():
        for where, element, message in list({node[2] or node[1]: node for node in nodes}.values())[:8]:
            print(f"  {rule} ({len(nodes)}), {where}: {element} {message}")
