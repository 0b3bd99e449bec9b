"""A seeded walk at random through data sets, models, extreme settings and pages."""

import random
import re

from app import PAGES
from lab.data.catalog import SOURCES
from lab.instruments.catalog import INSTRUMENTS
from lab.models.catalog import MODELS
from lab.notices import Refusal
from lab.prepare.split import PRESETS
from tests.kit import until

FILES = [title.lower().replace("-", "_") for title in PAGES]
_SLOW_DATA = ("diamonds", "fashion", "olympians", "spam", "digits", "hypothyroid")
_MOST_SECONDS = 0.4  # of one fit; longer runs are started and then stopped


def _turn(lab, chance):
    part = chance.choice(["data", "split", "model", "model", "model", "folds"])
    settings = lab.fold_plan if part == "folds" else getattr(lab.spec, part)
    name, control = chance.choice(
        [item for item in settings.controls().items() if item[1].place != "internal"] or [(None, None)]
    )
    if name is None:
        return
    present = getattr(settings, name)
    values = [*control.stops[:1], *control.stops[-1:], *(control.names or ()), control.low, -1]
    values = [not present] if isinstance(present, bool) else values + ["", "1", "3,3,3", "200"] * (name == "layers")
    values += [control.high] * (name not in ("points", "pictures", "words", "repeats", "k"))
    lab.put(
        part, settings.changed(**{name: chance.choice([value for value in values if value is not None] or [present])})
    )


def _act(visit, chance):
    lab, roll = visit.lab, chance.random()
    if roll < 0.10:
        keys = [key for key in SOURCES if key not in _SLOW_DATA or chance.random() < 0.15]
        lab.choose_data(SOURCES[chance.choice(keys)]())
    elif roll < 0.20:
        lab.put("model", MODELS[chance.choice(list(MODELS))]())
    elif roll < 0.42:
        _turn(lab, chance)
    elif roll < 0.46:
        lab.put("split", lab.spec.split.with_ratio(chance.choice([*PRESETS, "100/0", "2/8/90", "10/90/0"])))
    elif roll < 0.56:
        chance.choice([lab.train, lab.train, lab.step, lab.reset])()
    elif roll < 0.60:
        lab.put("instrument", chance.choice([None, *(entry() for entry in INSTRUMENTS.values())]))
        visit.app.switch_page("pages/overfitting.py")
    elif roll < 0.78:
        visit.app.switch_page(f"pages/{chance.choice(FILES)}.py")
    else:
        choices = [node for node in visit.app.main if node.type == "button_group" and not node.disabled]
        buttons = [button for button in visit.app.button if not button.disabled and button.label != "Glossary"]
        if choices and chance.random() < 0.35:
            group = chance.choice(choices)
            if group.label in ("What to compare", "How", "Kind of data"):
                group.set_value(chance.choice(group.options))
        elif buttons:
            chance.choice(buttons).click()


def _calm(visit):
    """Quick work is waited for, and slow work is stopped, as an impatient learner would."""
    lab = visit.lab
    if lab.run and lab.run.running:
        if lab.run.spec.model.effort(*lab.run.spec.size) < _MOST_SECONDS:
            lab.run.pace = float("inf")
            try:
                until(lambda: not lab.run.running, 3)
            except AssertionError:
                lab.pause()
        else:
            lab.pause()
    for study in filter(None, (lab.cross_validation, lab.comparison, *lab.studies)):
        study.wait(_MOST_SECONDS)
        study.cancel()
    until(lambda: not visit.busy())


def walk(visit, seed, steps):
    chance = random.Random(seed)
    for step in range(steps):
        lab = visit.lab
        try:
            _act(visit, chance)
        except Refusal as refusal:
            assert str(refusal)
        visit.app.run()
        if visit.busy():
            _calm(visit)
            visit.app.run()
        where = f"seed {seed}, step {step}: {lab.spec} {lab.fold_plan} {lab.instrument!r}"
        assert not visit.app.exception, (
            f"{where}\n{visit.app.exception[0].message}\n{visit.app.exception[0].stack_trace}"
        )
        text = visit.text
        assert "the terminal has the details" not in text and not re.search(r"\b(nan|inf)\b", text), f"{where}\n{text}"
        if lab.stale and re.search(r"Run \d+\b.*Baseline|The model says|fresh points the model", text):
            assert "stale" in text, where
        if "All folds together" in text and lab.cross_validation.parts[0].spec != lab.spec:
            assert "stale" in text, where
