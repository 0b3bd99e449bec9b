import re

import numpy as np
import pytest
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsClassifier

from lab.data.dataset import Rows
from lab.evaluate.scoring import Scoring
from lab.experiment.presets import PRESETS
from lab.instruments.remedy import Remedy, try_remedy
from lab.jobs.progress import Progress
from lab.models.catalog import MODELS
from lab.project.project import Project
from tests.instruments.verdict_cases import judged
from tests.kit import cross_validated, examined, experiment, finish, source_of

NOISY = {"points": 1000, "label_noise": 0.2}
WORSE_THAN_GUESSING = {"label_noise": 0.5, "seed": 1104}


@pytest.mark.parametrize(
    ("code", "spec"),
    [
        ("diverged", experiment(optimiser="sgd", learning_rate=1e5, epochs=5)),
        ("overfitting", experiment("moons", "neighbours", k=1, data_settings=NOISY)),
        ("overfitting", experiment("moons", "tree", "80/20", depth=30, data_settings=NOISY)),
        ("overfitting", experiment("sine", "linear", degree=15, penalty="none", data_settings={"points": 40})),
        ("overconfident", experiment("singapore", "neighbours", k=1)),
        ("underfitting", experiment("circles", "linear")),
        ("underfitting", experiment("sine", "linear")),
        ("no-better-than-baseline", experiment("moons", "linear", data_settings={"label_noise": 0.5})),
        ("no-better-than-baseline", experiment("xor", "linear", degree=3, data_settings=WORSE_THAN_GUESSING)),
        ("too-little-data", experiment("moons", "linear", data_settings={"points": 20})),
        ("fine", experiment("penguins", "linear")),
    ],
)
def test_each_verdict_is_provoked_by_a_real_model(code, spec):
    assert examined(spec)[1].code == code


def test_a_model_that_memorises_much_is_not_called_plainly_fine():
    verdict = examined(experiment("checkerboard", "forest", data_settings={"points": 300, "noise": 0.05}))[1]
    assert verdict.gap.training - verdict.gap.held_out > 0.15 and (verdict.code, verdict.kind) == ("fine", "memorises")


def test_sureness_and_the_saving_in_loss_equal_scikit_learns():
    spec = experiment("singapore", "neighbours", "50/50/0", k=2, scaling=False)
    verdict, training, held = examined(spec)[1], spec.rows("training"), spec.rows("validation")
    own, simpler = (
        KNeighborsClassifier(k).fit(training.features, training.targets).predict_proba(held.features)
        for k in (2, verdict.remedies[0].spec.model.k)
    )
    losses = [-np.log(each[np.arange(len(held)), held.targets].clip(1e-4)).mean() for each in (own, simpler)]
    right = [np.mean(each.argmax(axis=1) == held.targets) for each in (own, simpler)]
    expected = [own.max(axis=1).mean(), right[0], round(1 - losses[1] / losses[0], 2), right[1]]
    stated = [float(figure) / 100 for figure in re.findall(r"([\d.]+)%", " ".join(verdict.reasons[1:]))]
    assert verdict.code == "overconfident" and stated == pytest.approx(expected, abs=0.0006)


@pytest.mark.slow
def test_verdicts_agree_with_the_truth_on_a_sample_of_the_benchmarks_cases():
    outcomes = judged(every=5)
    assert len(outcomes) >= 18 and np.mean([right for _, _, right in outcomes]) >= 0.85


def test_the_test_rows_have_no_say_in_the_verdict():
    spec = experiment("sine", "tree", depth=30)
    rows = spec.dataset.rows
    spoiled = Rows(rows.features, np.where(np.isin(np.arange(len(rows)), spec.parts.test), 99.0, rows.targets))
    verdicts = [examined(spec.having(data=source_of(each.features, each.targets)))[1] for each in (rows, spoiled)]
    assert verdicts[0].reason == verdicts[1].reason


def test_a_remedy_is_reported_with_scikit_learns_scores_whether_it_helps_or_not():
    spec = experiment("moons", "neighbours", k=1, scaling=False, data_settings=NOISY)
    (result, verdict), training, held = examined(spec), spec.rows("training"), spec.rows("validation")
    remedy = verdict.remedies[0]
    outcome = try_remedy(result, remedy, Progress())
    for name, k in (("before", 1), ("after", remedy.spec.model.k)):
        theirs = KNeighborsClassifier(k).fit(training.features, training.targets).score(held.features, held.targets)
        assert outcome.findings[name] == pytest.approx(theirs)
    assert outcome.sentence.startswith("It helped")
    useless = Remedy.with_model("simpler", spec.model.changed(k=640), spec)
    assert try_remedy(result, useless, Progress()).sentence.startswith("It made the score worse")
    assert "The validation score went from" in try_remedy(result, verdict.remedies[-1], Progress()).sentence


@pytest.mark.parametrize("entry", MODELS.values())
def test_every_model_has_remedies_and_knobs_that_are_valid(entry):
    model = entry()
    assert any(remedy != model for remedy in model.simpler(100)) and model.more_flexible()
    for name, knob in model.sweep_ranges(entry.tasks[0]).items():
        assert model.with_swept(name, knob.values[0]) != model.with_swept(name, knob.values[-1])


def test_a_verdict_whose_scores_are_not_the_cards_says_that_they_come_from_folds():
    [spec] = (preset.spec for preset in PRESETS if preset.title == "Outlier, L2 loss")
    result, verdict = examined(spec)
    outputs, targets = cross_validated(spec).pooled()
    assert verdict.gap.from_folds and "rows outside the test set into 5 folds" in verdict.reason
    assert verdict.gap.held_out == pytest.approx(r2_score(targets, outputs))
    assert verdict.gap.baseline == pytest.approx(r2_score(targets, np.full(len(targets), targets.mean())), abs=1e-9)
    stated = float(re.search(r"R² (−?\d+\.\d{3}) on held-out rows", verdict.reason)[1].replace("−", "-"))
    assert stated == pytest.approx(r2_score(targets, outputs), abs=0.0005)
    assert stated != pytest.approx(result.headline("validation"), abs=0.01)


@pytest.mark.parametrize(
    ("code", "words", "spec"),
    [
        ("learning-rate", "learning rate 0.01", experiment("spiral", learning_rate=3)),
        ("overfitting", "smallest leaf 10", experiment("xor", "tree", depth=30, data_settings={"label_noise": 0.2})),
        ("rare-class", "Find the best threshold", experiment("olympians", "linear")),
        ("fine", "5 outliers", experiment("line", "linear", loss="l1", penalty="none", data_settings={"outliers": 5})),
        ("fine", "balanced accuracy", experiment("hypothyroid", "tree")),
    ],
)
def test_the_verdict_names_the_true_reason(code, words, spec):
    verdict = examined(spec)[1]
    assert verdict.code == code and words in " ".join([verdict.reason, *(each.label for each in verdict.remedies[:1])])


@pytest.mark.parametrize(
    "spec",
    [
        experiment("sine", "tree", depth=20, data_settings={"noise": 0.3}),
        experiment("spiral", layers=(2,), activation="tanh", l2=0.01, epochs=20),
        experiment("olympians", "linear"),
    ],
)
def test_a_kept_remedy_gives_the_promised_score_and_changes_only_what_its_label_names(spec, workspace):
    result, verdict = examined(spec)
    assert verdict.remedies
    for remedy in verdict.remedies:
        finish(workspace, spec)
        workspace.change(Project.with_remedy, remedy.spec)
        kept = workspace.result if workspace.state.finished else finish(workspace)
        assert kept.headline("validation") == pytest.approx(try_remedy(result, remedy, Progress()).findings["after"])
        for change in kept.spec.differences(spec):
            assert change.rpartition("→ ")[2].lower() in remedy.label.lower().replace(
                "balanced", "every class counts the same"
            )


@pytest.mark.parametrize("score", ["f1", "precision", "recall", "auc"])
@pytest.mark.parametrize("threshold", [0.5, 0.01])
def test_guessing_is_never_fine_whatever_the_score(score, threshold):
    spec = experiment("moons", "neighbours", k=15, data_settings={"label_noise": 0.5})
    verdict = examined(spec.having(scoring=Scoring(score=score, threshold=threshold)))[1]
    assert verdict.code in ("no-better-than-baseline", "threshold")
