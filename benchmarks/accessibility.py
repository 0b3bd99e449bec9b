"""axe-core on every page, light and dark. It needs npm, which fetches axe-core."""

import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from shutil import which

from playwright.sync_api import sync_playwright

from app import PAGES
from tests.browser.harness import Learner, launch, serving

TREE = "data.label_noise=0.2&model=tree&model.depth=20&instrument=complexity&v=1"
PLACES = (*(f"{'' if title == 'Train' else title.lower()}?{TREE}" for title in PAGES), "lessons?lesson=examples")
FINDINGS = """async () => (await axe.run()).violations
  .filter(each => ['serious', 'critical'].includes(each.impact))
  .flatMap(each => each.nodes.map(node => [each.id, node.html.slice(0, 130), node.any[0]?.message ?? '']))"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([which("npm") or "npm", "install", "--silent", "--prefix", folder, "axe-core@4"], check=True)
        axe = (Path(folder) / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")
    found = defaultdict(list)
    with serving() as server, sync_playwright() as playwright:
        browser = launch(playwright)
        for scheme in ("light", "dark"):
            learner = Learner(browser.new_page(viewport={"width": 1366, "height": 768}, color_scheme=scheme))
            for place in PLACES:
                learner.page.goto(f"{server.url}/{place}")
                learner.page.locator("h1").wait_for()
                learner.calm()
                learner.page.evaluate(axe)
                for rule, *detail in learner.page.evaluate(FINDINGS):
                    found[rule].append((f"{scheme} /{place.split('?')[0]}", *detail))
    print(f"{sum(map(len, found.values()))} serious or critical findings on {2 * len(PLACES)} screens")
    for rule, nodes in found.items():
        for where, element, message in list({node[2] or node[1]: node for node in nodes}.values())[:8]:
            print(f"  {rule} ({len(nodes)}), {where}: {element} {message}")
