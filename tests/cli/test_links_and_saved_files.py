"""DATA as a link or a saved file, `--save`, and the scoring that they carry."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lab.evaluate.scoring import Scoring
from lab.reading.upload import Upload
from lab.sharing import saved
from lab.sharing.link import Link, as_text
from tests.kit import experiment

PUPILS = Path(__file__).parents[1] / "sharing" / "pupils.holdout"
NOISY = {"points": 300, "label_noise": 0.2}
MOONS = "moons --set points=300 --set label_noise=0.2"
VERSION_1 = "data=moons&data.points=300&data.label_noise=0.2&split=60/20/20&model=tree&model.depth=4&v=1"
SCORES = {
    "accuracy": metrics.accuracy_score,
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
}


def untimed(report):
    return {k: untimed(v) if isinstance(v, dict) else v for k, v in report.items() if k != "seconds"}


def opened(path):
    return saved.load(Upload(path.name, path.read_bytes()))


@pytest.fixture
def pupils(tmp_path):
    return shutil.copyfile(PUPILS, tmp_path / "my pupils.holdout")


@pytest.mark.parametrize("start", ["/?", "/train?", "http://127.0.0.1:8501/?", "https://lab.example.org/train?"])
def test_a_link_repeats_its_experiment(command, start):
    spec = experiment("moons", "tree", "60/20/20", NOISY, depth=4).having(scoring=Scoring(threshold=0.3))
    typed = command("run", MOONS, "--model tree --split 60/20/20 --set depth=4 --set threshold=0.3 --no-verdict")
    assert untimed(command("run", start + as_text(Link(spec).query()), "--no-verdict")) == untimed(typed)


@pytest.mark.parametrize("start", ["/?", "http://127.0.0.1:8501/?"])
def test_a_link_of_version_1_repeats_its_experiment_and_options_win_over_it(command, start):
    for options, depth in (("", 4), ("--set depth=2", 2)):
        typed = command("run", MOONS, f"--model tree --split 60/20/20 --set depth={depth} --no-verdict")
        assert untimed(command("run", start + VERSION_1, options, "--no-verdict")) == untimed(typed)
    assert command("inspect", start + VERSION_1)["rows"] == 300


def test_inspect_counts_a_saved_files_runs(command):
    report = command("inspect", PUPILS)
    assert (report["runs"], report["rows"], report["classes"]) == (2, 400, {"да": 207, "нет": 193})
    assert "runs" not in command("inspect moons")


def test_a_released_file_repeats_its_kept_epoch_and_its_opening(command):
    report, project = command("run", PUPILS, "--open-test --no-verdict"), opened(PUPILS)
    assert (report["steps"], report["threshold"], report["positive"], report["notices"]) == (27, 0.8, "нет", [])
    losses = [report["scores"][part]["loss"] for part in ("train", "validation")]
    assert losses == pytest.approx(project.entry.run.curves[27, :2], rel=1e-4)
    said = np.exp(project.openings[0].outputs[:, 1]) > 0.8
    assert report["scores"]["test"]["accuracy"] == np.mean(said == project.spec.rows("test").targets)


@pytest.mark.parametrize(
    "words",
    [
        f"{MOONS} --set layers=6,4 --set epochs=20 --set threshold=0.15 --seed 3",
        f"{MOONS} --set epochs=200 --set learning_rate=0.1 --set early_stopping=on --set patience=3",
        "singapore --model forest --set trees=8 --set threshold=0.7 --set positive=outside --split 50/25/25",
        "cars --model boosting --set rounds=8",
        "sine --set optimiser=sgd --set learning_rate=50",
    ],
)
def test_a_saved_run_gives_the_same_numbers_again(command, tmp_path, words):
    path, options = tmp_path / "work.holdout", "--folds 3 --open-test --no-verdict"
    first = command("run", words, options, "--save", path)
    assert untimed(command("run", path, options)) == untimed(first)
    assert command("inspect", path)["runs"] == 1


def test_saving_over_the_same_file_keeps_its_work(command, pupils):
    before = opened(pupils)
    repeated = command("run", pupils, "--no-verdict --save", pupils)
    assert command("inspect", pupils)["runs"] == 2
    assert untimed(command("run", pupils, "--no-verdict")) == untimed(repeated)

    tree = command("run", pupils, "--model tree --no-verdict --save", pupils)
    assert untimed(command("run", pupils, "--no-verdict")) == untimed(tree)
    after = opened(pupils)
    assert [entry.spec.model.key for entry in after.history] == ["forest", "network", "tree"]
    for old, new in zip(before.history, after.history, strict=False):
        assert (new.spec, new.kept) == (old.spec, old.kept)
        np.testing.assert_array_equal(new.run.curves, old.run.curves)
    assert after.notebook == before.notebook and [each.step for each in after.openings] == [27]
    assert list(pupils.parent.iterdir()) == [pupils]


def scikit_learns(training, rows, positive, threshold):
    fitted = make_pipeline(StandardScaler(), LogisticRegression()).fit(training.features, training.targets)
    said = fitted.predict_proba(rows.features)[:, positive] > threshold
    return pytest.approx([score(rows.targets == positive, said) for score in SCORES.values()])


@pytest.mark.parametrize("threshold", [0.15, 0.5])
@pytest.mark.parametrize("positive", [None, 0, 1])
def test_the_threshold_and_the_positive_class_give_scikit_learns_scores(command, positive, threshold):
    spec = experiment("moons", "linear", data_settings=NOISY)
    options = [f"--set threshold={threshold} --model linear --open-test --folds 3 --no-verdict"]
    if positive is None:
        positive = spec.dataset.positive
    else:
        options.append(f"--set positive={spec.dataset.classes[positive].swapcase()}")
    report = command("run", MOONS, *options)
    assert (report["threshold"], report["positive"]) == (threshold, spec.dataset.classes[positive])
    for name, part in (("train", "training"), ("validation", "validation"), ("test", "test")):
        expected = scikit_learns(spec.rows("training"), spec.rows(part), positive, threshold)
        assert [report["scores"][name][score] for score in SCORES] == expected
    rows = spec.dataset.known
    folds = StratifiedKFold(3, shuffle=True, random_state=0).split(rows.features, rows.targets)
    for scores, (training, held) in zip(report["folds"], folds, strict=True):
        expected = scikit_learns(rows.take(training), rows.take(held), positive, threshold)
        assert [scores[score] for score in SCORES] == expected


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run /?data=moons&model=tree", "cut short"),
        ("run /?data=moons&v=99", "newer Holdout Lab"),
        ("run /?data=mons&v=2", "no data set called 'mons'"),
        ("inspect /?data=table&file=own.csv&file.id=223e5ea09ee2&v=1", "does not contain its data"),
        ("run absent.holdout", "cannot be read as a file"),
        ("run moons --set threshold=1.5", "from 0 to 1"),
        ("run moons --set threshold=nan", "threshold"),
        ("run iris --set threshold=0.15", "exactly two classes"),
        ("run sine --set threshold=0.15", "exactly two classes"),
        ("run singapore --set positive=sea", "no class called 'sea'"),
        ("run sine --set positive=high", "no class called 'high'"),
        ("run moons --save absent/work.holdout", "a folder that exists"),
    ],
)
def test_a_bad_link_scoring_or_place_is_refused(refusal, words, cause):
    assert cause in refusal(words)


@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n", PUPILS.read_bytes()[:4000]], ids=("empty", "table", "cut"))
def test_a_damaged_saved_file_is_refused_by_name_and_left_alone(refusal, pupils, content):
    pupils.write_bytes(content)
    assert pupils.name in refusal("run", pupils, "--save", pupils) and pupils.read_bytes() == content


def test_saving_never_overwrites_a_table(refusal, tmp_path):
    content = "x,y\n" + "".join(f"{np.sin(row)},{'ab'[row % 2]}\n" for row in range(40))
    (table := tmp_path / "own.csv").write_text(content, encoding="utf-8")
    assert (
        "overwrite" in refusal("run", table, "--model tree --save", table)
        and table.read_text(encoding="utf-8") == content
    )
