import json
import subprocess
import sys

import pytest

from lab.cli.main import main
from lab.i18n.catalog import pseudo
from lab.paths import APP_ROOT
from tests.kit import experiment, trained


def test_inspect_describes_singapore():
    printed = subprocess.run([sys.executable, "-m", "lab", "inspect", "singapore"], capture_output=True, cwd=APP_ROOT)
    report = json.loads(printed.stdout)
    assert report["rows"] == sum(report["classes"].values()) == 1500 and set(report["classes"]) == {"inside", "outside"}
    assert [column["role"] for column in report["columns"]] == ["feature", "feature", "target"]


def test_run_defaults_to_the_recipe_and_keeps_the_test_set_sealed(command):
    report = command("run singapore --set epochs=3")
    assert report["rows"] == {"train": 960, "validation": 240, "test": 300} and report["parameters"] == 76_673
    assert list(report["scores"]) == ["train", "validation", "truth", "baseline"] and "cv" not in report
    assert "test" in command("run singapore --set epochs=3 --open-test")["scores"]


def test_run_gives_the_numbers_of_the_live_curves(command):
    scores = command("run spiral --set layers=8,8 --set epochs=40 --set points=300")["scores"]["validation"]
    curves = trained(experiment("spiral", layers=(8, 8), epochs=40, data_settings={"points": 300}))[1].curves[0]
    assert [scores["loss"], scores["accuracy"]] == pytest.approx(curves[-1, 1::2], rel=1e-5)


def test_the_seed_repeats_and_varies_a_run(command):
    first, again, other = (command(f"run moons --set epochs=5 --seed {seed}")["scores"] for seed in (4, 4, 5))
    assert first == again != other


def test_regression_with_folds_and_no_other_parts(command):
    report = command("run line --model linear --split 100/0 --folds 4")
    assert len(report["folds"]) == 4 and report["cv"]["r2"]["mean"] > 0.85
    assert {"r2", "mae", "rmse"} <= set(report["scores"]["train"]) and "validation" not in report["scores"]


def test_divergence_is_a_notice(command):
    assert command("run sine --set optimiser=sgd --set learning_rate=50")["notices"][0]["code"] == "diverged"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run nowhere", "nowhere"),
        ("run moons --model magic", "magic"),
        ("run moons --set colour=red", "colour"),
        ("run moons --set points=-4", "from 10 to 100,000"),
        ("run moons --set activation=step", "relu, tanh"),
        ("run moons --set learning_rate=nan", "learning_rate"),
        ("run moons --set points", "NAME=VALUE"),
        ("run moons --split 50/20", "add up to 100"),
        ("run moons --split 100/0 --open-test", "no test rows"),
        ("run moons --folds 1", "from 2 to 20"),
        ("run sine --model bayes", "only predicts classes"),
        ("run xor --model svm --set kernel=linear --set hard_margin=true", "no solution"),
        ("run", "DATA"),
        ("--port 99999", "99999"),
    ],
)
def test_a_refusal_is_one_line_that_names_the_cause(words, cause, refusal):
    assert cause in refusal(words)


def test_the_terminal_gets_its_own_language_and_the_json_stays_english(command, refusal, capsys, monkeypatch):
    english = command("run voices --model bayes --no-verdict")
    monkeypatch.setenv("LANGUAGE", "xx:en_XA.UTF-8")
    report = command("run voices --model bayes --no-verdict")
    assert report["notices"] and (report["notices"], report["split"]) == (english["notices"], english["split"])
    assert refusal("run moons --model oak").startswith(pseudo("There is no model called ") + "'oak'")
    with pytest.raises(SystemExit):
        main(["--help"])
    assert pseudo("browser") in capsys.readouterr().out
