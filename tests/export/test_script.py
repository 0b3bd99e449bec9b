"""Exported code is run, and held to the lab's own scores."""

import ast
import csv
import io
import json
import runpy
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from lab.cli.main import main
from lab.data.catalog import SOURCES
from lab.data.own import source_for
from lab.evaluate.metrics import Decision, baseline_outputs, score
from lab.evaluate.scoring import Scoring
from lab.export import script
from lab.export.script import Program
from lab.models.catalog import MODELS
from lab.reading.upload import Upload
from tests.kit import experiment, pipeline_for

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
FRESH = 100
SAME, NETWORK = 1e-6, 1e-4  # docs/export.md states these
HOSTILE = ['"); import os; os.abort() #', "=1+1", "'=1+1", "{{ 7*7 }}\\", "NA", "007", "# %% '''", "@x,\u202e;"]


@pytest.fixture(autouse=True)
def few_fresh_points(monkeypatch):
    monkeypatch.setattr(script, "FRESH_POINTS", FRESH)


def own_table(columns, target):
    frame = pd.DataFrame(columns)
    return source_for(Upload("own.csv", frame.to_csv(index=False).encode())).changed(target=target)


def mixed_table(target):
    """Every kind of column but text, with gaps."""
    random = np.random.default_rng(0)
    size, grade = random.normal(50, 9, 90).round(1), random.integers(3, size=90)

    def gappy(values):
        return pd.Series(values).mask(random.random(90) < 0.1)

    return own_table(
        {
            "grade": gappy(np.array(["low", "medium", "high"])[grade]),
            "size": gappy(size),
            "town": gappy(random.choice(["bree", "Anor", "Cair", "None"], 90)),
            "day": pd.Timestamp("2020") + pd.to_timedelta(random.integers(60, size=90) * 20, "D"),
            "kind": np.array(["a", "B", "c"])[np.digitize(size + random.normal(0, 6, 90), [45, 55])],
            "price": (size * (1 + grade) + random.normal(0, 30, 90)).round(2),
        },
        target,
    ).with_kind("day", "date")


def messages(pool, **settings):
    random = np.random.default_rng(1)
    label = random.integers(2, size=70)
    texts = [" ".join(random.choice(pool[each : len(pool) - 1 + each], random.integers(3, 9))) for each in label]
    columns = {"text": texts, "hour": random.normal(12, 4, 70), "label": np.array(["ham", "spam"])[label]}
    return own_table(columns, "label").with_kind("text", "text").changed(**settings)


ENGLISH = ["Win", "win!", "£5", "Straße", "cafe\u0301", "it's", "a_b", "=now", "😀", "हिन्दी", "lunch", "OK"]
DATA = {
    "shape": lambda: experiment("moons", data_settings={"points": 80}).data,
    "region": lambda: experiment("singapore", data_settings={"points": 80}).data,
    "curve": lambda: experiment("sine", data_settings={"points": 60}).data,
    "table of classes": lambda: mixed_table("kind"),
    "table of amounts": lambda: mixed_table("price"),
    "text": lambda: messages(ENGLISH),
    "pictures": lambda: experiment("fruit", data_settings={"pictures": 40, "side": 8}).data,
    "counts": lambda: messages(ENGLISH, counting="counts", words=6),
    "tf-idf": lambda: messages(["免费中奖", "こんにちは", "Win", "午饭", "ok吗", "ภาษาไทย"], counting="tfidf"),
    "apart": lambda: experiment("blobs", data_settings={"points": 40, "classes": 2}).data,
    "many rows": lambda: experiment("moons", data_settings={"points": 7900}).data,
}
KINDS = ("shape", "region", "curve", "table of classes", "table of amounts", "text", "pictures")
AMOUNTS = ("curve", "table of amounts")


def lab_scores(spec, step, decision, test_open=True):
    pipeline = pipeline_for(spec)
    pipeline.advance(step, False)
    parts = {"train": spec.rows("training"), "validation": spec.rows("validation"), "truth": spec.data.fresh(FRESH)}
    parts["test"] = spec.rows("test") if test_open else None
    scores = {
        part: score(pipeline.predict(rows.features), rows.targets, spec.loss, decision)
        for part, rows in parts.items()
        if rows
    }
    against = parts["validation"] or parts["train"]
    guesses = baseline_outputs(parts["train"].targets, len(spec.dataset.classes), len(against))
    return scores | {"baseline": score(guesses, against.targets, spec.loss, Decision(decision.positive))}


def assert_alike(exported, expected, tolerance):
    assert exported.keys() == expected.keys()
    for part, scores in expected.items():
        close = {
            name: None if value is None else pytest.approx(value, tolerance, tolerance)
            for name, value in scores.items()
        }
        assert exported[part] == close, part


@pytest.fixture
def check(tmp_path, capsys):
    def run_and_compare(spec, step=None, decision=None, test_open=True):
        if decision:
            spec = spec.having(scoring=Scoring(positive=decision.positive, threshold=decision.threshold))
        step, decision = spec.model.steps if step is None else step, decision or Decision(spec.dataset.positive)
        zipfile.ZipFile(io.BytesIO(Program(spec, step, test_open).zipped())).extractall(tmp_path)
        runpy.run_path(str(tmp_path / "experiment.py"))
        if torch := sys.modules.get("torch"):
            torch.set_flush_denormal(False)  # the script's choice must not reach other tests
        exported = json.loads(capsys.readouterr().out.splitlines()[-1])
        expected = lab_scores(spec, step, decision, test_open)
        assert_alike(exported, expected, SAME if spec.model.refits_at_once else NETWORK)
        return (tmp_path / "experiment.py").read_text(encoding="utf-8")

    return run_and_compare


def short(data, key, split="64/16/20", **settings):
    spec = experiment(DATA[data]() if isinstance(data, str) else data, key, split, **settings)
    return spec.having(model=spec.model.with_steps(6))


@pytest.mark.parametrize(
    ("key", "data"),
    [(key, data) for key in MODELS for data in KINDS if data not in AMOUNTS or "regression" in MODELS[key].tasks],
)
def test_every_model_gives_the_labs_scores_on_every_kind_of_data(check, key, data):
    """A new model fails here until it has a template in assets/export/models."""
    tree = ast.parse(check(short(data, key)))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    origins = {getattr(node, "module", node.names[0].name).split(".")[0] for node in imports}
    assert origins - sys.stdlib_module_names <= {"numpy", "pandas", "scipy", "sklearn", "torch", "regex"}
    imported = {alias.asname or alias.name for node in imports for alias in node.names}
    assert imported <= {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def other_values(model, task):
    """One change for each choice and switch, and one for each number."""
    for name, control in model.offered(task, "dial", "shown", "folded").items():
        value = getattr(model, name)
        if isinstance(value, bool):
            yield {name: not value}
        elif control.stops:
            others = [stop for stop in control.stops if stop != value]
            yield {name: others[min(len(others) // 2, 5)]}
        elif control.names:
            yield from ({name: choice} for choice in control.names if choice != value)
        elif name == "seed":
            yield {name: 7}


@pytest.mark.parametrize("key", MODELS)
def test_every_setting_reaches_the_script(check, key):
    spec = short("table of amounts" if "regression" in MODELS[key].tasks else "shape", key)
    for change in other_values(spec.model, spec.dataset.task):
        if not change.keys() & {"early_stopping", spec.model.length_setting}:
            check(spec.having(model=spec.model.changed(**change).with_steps(6)))


@pytest.mark.parametrize(
    ("data", "key", "settings"),
    [
        ("shape", "linear", {"degree": 4, "penalty": "none"}),
        ("shape", "linear", {"penalty": "l1", "strength": 3}),
        ("table of classes", "linear", {"penalty": "l1", "degree": 2}),
        ("table of classes", "linear", {"stepwise": True, "penalty": "l1"}),
        ("curve", "linear", {"loss": "l1", "penalty": "l1", "degree": 5}),
        ("curve", "linear", {"loss": "l1", "penalty": "none"}),
        ("counts", "linear", {"degree": 2}),
        ("tf-idf", "linear", {}),
        ("tf-idf", "svm", {"kernel": "linear"}),
        ("many rows", "svm", {"kernel": "linear"}),
        ("apart", "svm", {"kernel": "linear", "hard_margin": True}),
        ("table of classes", "svm", {"kernel": "polynomial", "degree": 2}),
        ("apart", "neighbours", {"k": 201}),
        ("table of classes", "forest", {"depth": 2, "smallest_leaf": 3, "seed": 4}),
        ("table of classes", "boosting", {"depth": 1, "learning_rate": 0.3}),
        ("shape", "network", {"layers": (), "batch": "all", "dropout": 0.3, "inputs": "squares,product,sines"}),
        ("shape", "network", {"batch": "all", "dropout": 0.3, "earlier_rates": "2:0.03,4:0.1,9:0.01"}),
        ("curve", "network", {"inputs": "product", "scaling": False}),
    ],
)
def test_settings_that_act_together(check, data, key, settings):
    check(short(data, key, **settings))


@pytest.mark.parametrize(("key", "step"), [("network", 0), ("network", 3), ("tree", 3), ("forest", 2), ("boosting", 2)])
def test_an_earlier_step_is_exported(check, key, step):
    check(short("table of classes", key), step)


@pytest.mark.parametrize("key", ["neighbours", "svm"])
@pytest.mark.parametrize("decision", [Decision(0, 0.8), Decision(1, 0.2)])
def test_the_chosen_threshold_is_kept(check, key, decision):
    check(short("shape", key), decision=decision)


@pytest.mark.parametrize("split", ["64/16/20", "80/20", "100/0"])
def test_sealed_test_rows_are_not_scored(check, split):
    check(short("shape", "tree", split), test_open=False)


@pytest.mark.parametrize("early", [["a"], ["a", "c"]])
def test_classes_that_no_training_row_has(check, early):
    columns = {
        "when": np.arange(60) // 2 + 0.5,
        "x": np.sin(np.arange(60)),
        "y": np.resize(early, 45).tolist() + ["b"] * 15,
    }
    spec = short(own_table(columns, "y").with_kind("when", "quantitative"), "linear")
    check(spec.having(split=spec.split.changed(by="time", column="when")))


def test_hostile_names_and_cells_stay_text(check, tmp_path):
    random = np.random.default_rng(2)
    columns = {name: random.choice(HOSTILE, 80) for name in [*HOSTILE[:4], "part"]}
    columns |= {"-n": random.normal(size=80), "+t": [f"=cmd|{a}\nimport os\r{a}" for a in random.choice(HOSTILE, 80)]}
    source = own_table(columns, "=1+1").with_kind("+t", "text").with_kind("part", "ordinal")
    assert "os.abort()" in check(short(source, "linear"))
    with (tmp_path / "experiment.rows.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
    assert len(set(header)) == 8 and len(rows) == 80
    assert not [cell for row in (header, *rows) for cell in row if isinstance(cell, str) and cell[:1] in tuple("=+-@")]


def test_the_notebook_runs_cell_by_cell(tmp_path, monkeypatch, capsys):
    spec, decision = short("text", "bayes"), Decision(1)
    zipfile.ZipFile(io.BytesIO(Program(spec, 1, True).zipped())).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in json.loads((tmp_path / "experiment.ipynb").read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec(cell["source"], names)
    assert_alike(json.loads(capsys.readouterr().out), lab_scores(spec, 1, decision), SAME)


def test_the_command_lines_script_runs_from_any_folder(tmp_path, capsys):
    path = tmp_path / "my 'model'.py"
    main(["run", "penguins", "--model", "svm", "--open-test", "--export-script", str(path)])
    printed = subprocess.run([sys.executable, "-I", path], cwd=tmp_path.parent, capture_output=True, check=True).stdout
    assert_alike(json.loads(printed.splitlines()[-1]), json.loads(capsys.readouterr().out)["scores"], SAME)


@pytest.mark.parametrize(("name", "cause"), [("absent/a.py", "folder"), (".", "folder"), ("own.py", "overwrite")])
def test_a_bad_place_for_the_script_is_refused(tmp_path, capsys, name, cause):
    content = pd.DataFrame({"x": np.sin(np.arange(40)), "y": ["a", "b"] * 20}).to_csv(index=False).encode()
    (data := tmp_path / "own.rows.csv").write_bytes(content)
    with pytest.raises(SystemExit, match="2"):
        main(["run", str(data), "--model", "tree", "--export-script", str(tmp_path / name)])
    assert cause in capsys.readouterr().err and data.read_bytes() == content


@pytest.mark.parametrize("data", ["region", "table of classes", "text"])
@pytest.mark.parametrize("key", MODELS)
def test_class_weights_are_reproduced_and_change_the_model(check, key, data):
    """For a network, the script's autograd is the oracle."""
    spec = short(data, key, class_weights="balanced")
    check(spec, decision=Decision(1, 0.4) if len(spec.dataset.classes) == 2 else None)
    if data == "region" and key != "tree":  # a tree that sorts every row has nothing to weigh
        assert lab_scores(spec, spec.model.steps, Decision()) != lab_scores(
            short(data, key), spec.model.steps, Decision()
        )


@pytest.mark.parametrize(
    ("key", "settings"),
    [
        ("network", {"batch": "all"}),
        ("linear", {"stepwise": True}),
        ("linear", {"penalty": "l1"}),
        ("neighbours", {"distance": "cosine"}),
    ],
)
def test_class_weights_join_other_settings(check, key, settings):
    check(short("region", key, class_weights="balanced", **settings))


@pytest.mark.parametrize(("data", "by", "column"), [("voices", "group", "person_id"), ("prices", "time", "date")])
def test_a_split_by_group_or_time_is_reproduced(check, data, by, column):
    spec = short(SOURCES[data](), "forest")
    assert f"by {by}" in check(spec.having(split=spec.split.changed(by=by, column=column, drops_column=True)))
