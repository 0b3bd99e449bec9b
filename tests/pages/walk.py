"""A seeded walk at random through data sets, models, extreme settings, pages and their controls."""

import math
import random
import re
from collections import Counter
from contextlib import suppress

from lab.data.catalog import SOURCES
from lab.data.own import OwnTable
from lab.evaluate.formatting import METRICS, format_score
from lab.instruments.catalog import INSTRUMENTS
from lab.lessons.catalog import load_lessons
from lab.live.commands import COMMANDS
from lab.live.viewer import Viewer
from lab.models.catalog import MODELS
from lab.notices import UserError
from lab.paths import PAGES
from lab.prepare.split import PRESETS
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.workspace import analyses
from lab.workspace.folds import up_to_date
from tests.kit import fitted, until
from tests.live.frames import frames_in, take
from tests.pages.threshold import histogram

FILES = list(PAGES.values())
_SLOW_DATA = ("diamonds", "fashion", "olympians", "spam", "digits", "hypothyroid")
_QUICK_SECONDS = 0.4  # of one fit; longer ones are started and then stopped
_MARKED_STALE = "These results are from"
_WIDGETS = ("button_group", "radio", "selectbox", "select_slider", "slider", "toggle", "pagination")


def _own_table(chance):
    """Small, with gaps, a constant, an id and rare classes."""
    rows = (
        f"{n},{chance.gauss(0, 1e6):.0f},{chance.choice(['a', 'b', '', '<b>'])},1,{chance.choice('xxxxyyyz')}\n"
        for n in range(chance.choice([4, 12, 60]))
    )
    return OwnTable(file=Upload("own.csv", ("id,amount,kind,same,answer\n" + "".join(rows)).encode()))


class Walk:
    def __init__(self, visit, seed):
        self.visit, self.chance, self.seed = visit, random.Random(seed), seed
        self.met = Counter()
        self._viewers, self._refitted = {}, {}

    @property
    def workspace(self):
        return self.visit.workspace

    @property
    def _view(self):
        """The live view of the page's project, and what it has been sent."""
        if self.workspace not in self._viewers:
            self._viewers[self.workspace] = Viewer(self.workspace, lambda: None), {}
        return self._viewers[self.workspace]

    def go(self, steps):
        moves = {
            self.choose_data: 8,
            self.choose_model: 8,
            self.turn_a_setting: 15,
            self.split: 3,
            self.use_the_live_view: 12,
            self.open_an_instrument: 4,
            self.open_a_lesson: 2,
            self.open_a_page: 18,
            self.move_the_threshold: 3,
            self.use_a_widget: 14,
            self.press_a_button: 16,
        }
        try:
            for step in range(steps):
                (move,) = self.chance.choices(list(moves), list(moves.values()))
                try:
                    self._take(move)
                except Exception as error:
                    where = (
                        f"{self.workspace.spec} {self.workspace.project.folds} {self.workspace.project.instrument!r}"
                    )
                    error.add_note(f"seed {self.seed}, step {step}, {move.__name__}: {where}")
                    raise
        finally:
            for viewer, _ in self._viewers.values():
                viewer.close()

    def _take(self, move):
        try:
            move()
        except UserError as error:
            assert str(error)
            self.met["refusals"] += 1
        if not self._look():
            self._calm()
            self._look()
        page = self.visit.app.session_state.address
        self.met.update(
            [f"page {page}", f"data {self.workspace.spec.data.key}", f"model {self.workspace.spec.model.key}"]
        )

    def choose_data(self):
        keys = [key for key in SOURCES if key not in _SLOW_DATA or self.chance.random() < 0.3]
        key = self.chance.choice([*keys, None, None])
        self.workspace.change(Project.with_data, SOURCES[key]() if key else _own_table(self.chance))

    def choose_model(self):
        self.workspace.change(Project.with_settings, "model", MODELS[self.chance.choice(list(MODELS))]())

    def turn_a_setting(self):
        chance, workspace = self.chance, self.workspace
        part = chance.choice(["data", "split", "model", "model", "model", "folds"])
        settings = workspace.project.settings(part)
        if not (offered := [item for item in settings.controls().items() if item[1].place != "internal"]):
            return
        name, control = chance.choice(offered)
        present = getattr(settings, name)
        values = [*control.stops[:1], *control.stops[-1:], *(control.names or ()), control.low, -1]
        values += ["", "1", "3,3,3", "200"] * (name == "layers")
        values += [control.high] * (name not in ("points", "pictures", "words", "repeats", "k"))
        values = [not present] if isinstance(present, bool) else [value for value in values if value is not None]
        workspace.change(Project.with_settings, part, settings.changed(**{name: chance.choice(values)}))

    def split(self):
        self.workspace.change(
            Project.with_settings,
            "split",
            self.workspace.spec.split.with_ratio(self.chance.choice([*PRESETS, "100/0", "2/8/90", "10/90/0"])),
        )

    def use_the_live_view(self):
        chance = self.chance
        commands = [{"do": name} for name in ("train", "train", "train", "step", "reset", "keep")]
        commands += [
            {"do": "view", "step": chance.choice([0, 1, 3])},
            {"do": "probe", "at": [chance.random(), chance.random()]},
            {"do": "draw", "at": [[chance.random(), 0.5]], "label": chance.choice([0, 1, None]), "settled": True},
        ]
        for dial in self._view[1].get("dials", ()):
            commands.append(
                {"do": "dial", "name": dial["name"], "value": chance.choice(dial["stops"]), "settled": True}
            )
        self._view[0].handle(COMMANDS.validate_python(chance.choice(commands)))

    def open_an_instrument(self):
        self.workspace.change(
            Project.with_settings,
            "instrument",
            self.chance.choice([None, *(entry() for entry in INSTRUMENTS.values())]),
        )
        self.visit.app.switch_page("pages/overfitting/page.py")

    def open_a_lesson(self):
        lesson = self.chance.choice(list(load_lessons()[0].values()))
        self.visit.app.switch_page("pages/lessons/page.py")
        self.visit.app.query_params.update(lesson=lesson.key, step=str(self.chance.randint(1, len(lesson.steps))))

    def open_a_page(self):
        self.visit.app.switch_page(f"pages/{self.chance.choice([*FILES, 'evaluate', 'cross_validate'])}/page.py")

    def move_the_threshold(self):
        if histogram(self.visit):
            self.workspace.change(Project.with_changes, "scoring", {"threshold": self.chance.choice([0.1, 0.5, 0.8])})

    def use_a_widget(self):
        self.visit.unfold()
        if not (widgets := [node for node in self.visit.app.main if node.type in _WIDGETS and not node.disabled]):
            return
        node = self.chance.choice(widgets)
        if node.type == "toggle":
            node.set_value(not node.value)
        elif node.type == "pagination":
            node.set_value(node.num_pages)
        elif node.type == "slider":
            node.set_value(type(node.value)(self.chance.choice([node.min, node.max])))
        elif node.options:
            label = self.chance.choice(node.options)
            formatted = None if node.type == "select_slider" else label  # a slider's label must be formatted again
            with suppress(Exception):  # AppTest takes a label only if the widget cannot format it as something else
                formatted = node.format_func(label)
            if formatted == label and not (node.type == "select_slider" and isinstance(node.value, tuple)):
                node.set_value([label] if isinstance(node.value, list) else label)

    def press_a_button(self):
        # Take home would record a whole lesson, in a dialog that AppTest cannot close.
        if buttons := [each for each in self.visit.app.button if not each.disabled and each.label != "Take home"]:
            self.chance.choices(buttons, [5 if button.proto.type == "primary" else 1 for button in buttons])[0].click()

    def _quick(self, spec):
        try:
            return spec.model.estimated_seconds(*spec.size) < _QUICK_SECONDS
        except UserError:  # which the run must then come to as well
            return True

    def _calm(self):
        """Quick work must end by itself. Slow work is stopped, as an impatient learner would, and must obey."""
        workspace = self.workspace
        if workspace.state.training and self._quick(workspace.state.run.spec):
            workspace.set_speed("full")
            until(lambda: not workspace.state.training)
        workspace.pause()
        for task in workspace.tasks:
            if task.running:
                quick = self._quick(workspace.spec) and 0 < len(task.progress.parts) <= 10
                task.wait(90 if quick and task is not workspace.tasks.find("comparison") else _QUICK_SECONDS)
                self.met["tasks cancelled" if task.running else "tasks finished"] += 1
                task.cancel()
        until(lambda: not self.visit.busy())

    def _look(self):
        """Whether the lab was at rest, so that its numbers could be checked."""
        was_busy = self.visit.busy()  # work that ends while the page runs leaves an earlier step on it
        app = self.visit.app.run()
        assert not app.exception, f"{app.exception[0].message}\n{app.exception[0].stack_trace}"
        text = self.visit.text
        assert "the terminal has the details" not in text and not re.search(r"\b(nan|inf)\b", text), text
        if was_busy or self.visit.busy():
            return False
        self._check_the_live_view()
        self._check_the_page(text)
        return True

    def _check_the_live_view(self):
        (viewer, live), state = self._view, self.workspace.state
        if message := viewer.next_frame():
            for frame, _ in frames_in(message)[0]:
                take(live, frame)
        status = live["status"]
        if (score := status["scores"][1]["value"]) != "–" and not status["stale"]:
            assert state.entry.spec == state.project.spec
            self._check_score(score, status["step"], "the live view")

    def _check_the_page(self, text):
        project, wanted = self.workspace.project, analyses.spec_to_refit(self.workspace)
        folds, compared = project.cross_validation, project.comparison
        is_current = {
            r"Run \d+: .*(Baseline|always the mean)|fresh points the model": project.current,
            "The model says(?! the positive class)": project.current,  # not the glossary's sentence
            "Against the leader": compared and compared[0].spec.same_rows(wanted) and compared[0].plan == project.folds,
        }
        if "how much folds differ" in text:  # on other pages, the settings may be ones that the lab refuses
            is_current["how much folds differ"] = folds and up_to_date(folds, wanted, project.folds)
        for words, current in is_current.items():
            if re.search(words, text):
                assert re.search(_MARKED_STALE, text) or current, text
                self.met["current results" if current else "results marked stale"] += 1
        chosen = {group.label: group.value for group in self.visit.app.button_group}
        shown = chosen.get("What to look at"), chosen.get("Rows to judge it on")
        if shown == ("scores", "validation") and not re.search(_MARKED_STALE, text):
            on_screen = re.search(
                rf"{METRICS[project.spec.metric]} (\S+) (?:likely|always|for '|macro|Baseline)", text
            )[1]
            self._check_score(on_screen, project.entry.step, "Evaluate")

    def _check_score(self, on_screen, step, place):
        """Against a fit of the present settings from nothing, with no worker, checkpoint or cache."""
        spec = self.workspace.spec
        if step and self._quick(spec):
            if (spec, step) not in self._refitted:
                self._refitted[spec, step] = fitted(spec, step).headline("validation")
            expected = format_score(spec.metric, self._refitted[spec, step])
            assert on_screen == expected or math.isclose(*map(_amount, (on_screen, expected)), rel_tol=1e-4), place
            self.met[f"scores refitted for {place}"] += 1


def _amount(text):
    return float(text.replace("−", "-").replace(",", "").rstrip("%").replace("undefined", "nan"))
