"""Each job in Chromium, from the click to its answer on the page. The plain code draws nothing."""

import re

from playwright.sync_api import Browser, Locator

from benchmarks.baseline import FOLDS, Baseline, fastest
from benchmarks.samples import SWEPT
from benchmarks.timing import Times, seconds
from lab.data.own import FromFile
from lab.experiment.spec import Spec
from lab.instruments.complexity import Complexity
from lab.sharing.link import Link, as_text
from tests.browser.harness import Learner

_LONGEST_SWEEP = 20  # seconds, as the plain training time suggests. The page tries every value of a setting
_PICTURED = "/^(Done|Click)/.test(document.querySelector('.live [data-show=note]')?.textContent)"


class Clicks:
    """One new learner, who has opened a link to the experiment."""

    def __init__(self, spec: Spec, browser: Browser, url: str) -> None:
        self._spec, self._plain, self._knob = spec, Baseline(spec), SWEPT[spec.model.key][0]
        self._learner = Learner(browser.new_page(viewport={"width": 1366, "height": 768}))
        self.page = self._learner.page
        self.page.set_default_timeout(240_000)
        self._query = Link(spec, FOLDS, instrument=Complexity(knob=self._knob, full_model=True)).query()
        self.page.goto(f"{url}/data?{as_text(self._query)}")
        if isinstance(spec.data, FromFile):
            self._upload(spec.data.file.name, spec.data.file.data)
        self._learner.sees(f"{len(spec.dataset.rows):,} rows")
        self._learner.calm()
        self.page.locator(".plot").first.scroll_into_view_if_needed()
        self._wait("Boolean(window.Plotly)")
        self._training = 0.0

    def _upload(self, name: str, data: bytes) -> None:
        self.page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})

    def _wait(self, done: str) -> None:
        self.page.wait_for_function(done, polling=20)

    def _answer(self, control: Locator, done: str) -> float:
        self._learner.calm()
        return seconds(lambda: (control.dispatch_event("click"), self._wait(done)))

    def _link(self, title: str) -> Locator:
        return self.page.locator(f'.bar a[href="./{title.lower()}"]').first

    def training(self) -> Times:
        """With the boundary. A quick model trains as its page opens."""
        control, self._training = self._link("Train"), fastest(self._plain.training(with_picture=True))
        if not self._spec.model.refits_at_once:
            self._learner.go("Train")
            control = self._learner.button("Train")
        return self._answer(control, _PICTURED), self._training

    def prediction(self) -> Times | None:
        """From choosing a file of the validation rows. Pictures are asked about one at a time."""
        self._learner.calm()
        if self._spec.dataset.picture:
            return None
        self._learner.go("Predict")
        table = self._plain.parts[1][0].to_csv(index=False).encode()
        ours = seconds(lambda: (self._upload("new.csv", table), self._wait(_says(r"Download [\d,]+ pred"))))
        return ours, fastest(self._plain.prediction())

    def folds(self) -> Times:
        """Quick folds start as their page opens. Slow ones wait for a button."""
        ours = self._answer(self._link("Cross-validate"), _says("All folds together|Run \\d+ folds|my full model"))
        if (button := self.page.get_by_role("button", name=re.compile(r"Run \d+ folds|my full model"))).count():
            done = f"{_says('All folds together')} && !{_says('my full model')}"
            ours = self._answer(button.first, done)
        return ours, fastest(self._plain.folds())

    def sweep(self) -> Times | None:
        values = self._spec.model.sweep_ranges(self._spec.dataset.task)[self._knob].values
        if self._training * len(values) * FOLDS.folds > _LONGEST_SWEEP:
            return None
        link = self._link("Overfitting")
        link.evaluate("(link, query) => { link.search = query }", as_text(self._query))
        ours = self._answer(link, _says("does best on new rows|No value got"))
        return ours, fastest(self._plain.sweep(self._knob, values))


def _says(pattern: str) -> str:
    return f"/{pattern}/.test(document.querySelector('[data-testid=stMain]').textContent)"
