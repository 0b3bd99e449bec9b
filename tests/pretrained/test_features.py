"""All of the lab, on pretrained features."""

import io
import runpy
import zipfile
from threading import Event

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.linear_model import LogisticRegression

from lab.classroom.rows import split_privately
from lab.cli.main import main
from lab.data import pretrained
from lab.data.catalog import load
from lab.data.challenge import source_of, unpacked
from lab.data.collection import Collection, Example
from lab.data.dataset import load as cached_load
from lab.data.own import source_for, with_best_features
from lab.evaluate.view import projection_of
from lab.experiment.checks import starting_split
from lab.experiment.presets import starting_model
from lab.experiment.spec import Spec
from lab.figures.instruments import picture_of
from lab.figures.miniatures import thumbnail
from lab.instruments.catalog import INSTRUMENTS
from lab.instruments.distribution_shift import DistributionShift
from lab.jobs.executor import InlineExecutor
from lab.models.catalog import MODELS
from lab.notices import UserError
from lab.prepare.split import SplitPlan
from lab.pretrained import NotInstalled
from lab.pretrained.install import FOLDER_VARIABLE
from lab.pretrained.vectors import packed
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.sharing import saved
from lab.sharing.link import Link, read_link
from tests.cli.conftest import split
from tests.kit import cross_validated, examined, fitted, measured
from tests.pretrained.kit import collection, photo_examples, sentence_examples

pytestmark = pytest.mark.usefixtures("installed_models")
KINDS = ("photos", "sentences")


def zipped(examples):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for number, each in enumerate(examples):
            name = zipfile.ZipInfo(f"{each.label}/{number}.{'jpg' if each.photo else 'txt'}")
            archive.writestr(name, each.content)
    return Upload("own.zip", file.getvalue())


def reviews(**columns):
    rows = sentence_examples()
    frame = pd.DataFrame({"review": [each.text for each in rows], "mood": [each.label for each in rows], **columns})
    return Upload("reviews.csv", frame.to_csv(index=False).encode())


SOURCES = {
    "photos": lambda: collection("photos"),
    "sentences": lambda: collection("sentences"),
    "album": lambda: with_best_features(source_for(zipped(photo_examples(20)))).prepared(),
    "messages": lambda: with_best_features(source_for(zipped(sentence_examples(20)))).prepared(),
    "table": lambda: with_best_features(source_for(reviews())).changed(target="mood").prepared(),
}


def spec_of(source, model="linear"):
    return Spec(source, SplitPlan(), starting_model(source, model))


@pytest.fixture
def uninstall(monkeypatch, tmp_path):
    def as_on_another_computer():
        monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "empty"))
        cached_load.cache_clear()
        cached_load.__wrapped__.cache_clear()  # of those that are still in use

    return as_on_another_computer


@pytest.fixture
def computed(monkeypatch):
    """The examples that reach the pretrained model."""
    seen, compute = [], pretrained.compute
    monkeypatch.setattr(pretrained, "compute", lambda *given: seen.extend(given[1]) or compute(*given))
    return seen


@pytest.mark.parametrize("name", SOURCES)
def test_a_new_example_gets_the_features_that_it_had_in_training(name):
    for source in (made := SOURCES[name](), made.plain):
        dataset = load(source)
        assert dataset.medium == ("photos" if name in ("photos", "album") else "sentences")
        assert bool(dataset.pretrained) == (source is made) and len(dataset.examples) == len(dataset.rows)
        assert source.rows_for(dataset.examples[:3]).equals(dataset.rows.features.iloc[:3])
        assert source is not made or not source.offered("classification", "shown")
        assert thumbnail(source).startswith("data:")


@pytest.mark.parametrize("name", SOURCES)
def test_saved_work_opens_without_the_model(name, uninstall):
    before = fitted(spec := spec_of(SOURCES[name]()))
    file = Upload("a.holdout", saved.save(Project().with_spec(spec).with_new_run(before.run)))
    uninstall()
    opened = saved.load(file).spec
    assert np.array_equal(load(opened.data).rows.features, spec.dataset.rows.features)
    assert fitted(opened).scores("validation") == before.scores("validation")
    with pytest.raises(NotInstalled):
        opened.data.rows_for(opened.dataset.examples[:1])


def test_without_the_model_data_is_plain_and_asking_for_it_offers_the_way_back(uninstall):
    uninstall()
    source = with_best_features(source_for(reviews()))
    assert source.features == "plain"
    with pytest.raises(NotInstalled) as refusal:
        source.changed(features="pretrained").prepared()
    assert refusal.value.fixes[0].changes == {"features": "plain"}


def test_a_table_with_another_feature_keeps_its_words():
    source = with_best_features(source_for(reviews(price=np.arange(40) % 7 / 2))).changed(target="mood")
    assert source.features == "plain"
    dataset = load(source.changed(features="pretrained").prepared())
    assert dataset.texts == ["review"] and dataset.notices[-1].code == "not-pretrained"


def test_adding_one_photo_computes_one_and_renaming_computes_none(computed):
    whole = collection("photos")
    computed.clear()
    fewer = whole.changed(examples=whole.examples[1:]).prepared()
    renamed = [each.changed(label=each.label.upper()) for each in whole.examples]
    assert (
        whole.plain.changed(examples=renamed, features="pretrained").prepared(earlier=[whole]).vectors == whole.vectors
    )
    assert not computed and sum(map(len, fewer.vectors)) < sum(map(len, whole.vectors))
    assert fewer.changed(examples=whole.examples).prepared() == whole
    assert computed == [whole.examples[0].photo]


def test_damaged_vectors_are_computed_again():
    whole = collection("sentences", count=4)
    *sound, last = whole.vectors
    for damaged in (last[:-1], last[:-2] + np.float16("nan").tobytes()):
        assert whole.changed(vectors=(*sound, damaged)).prepared() == whole


def test_runs_share_their_vectors_and_the_quota_counts_them():
    examples = [Example(label="ab"[n % 2], text=f"s {n}") for n in range(2001)]
    vectors = dict(zip((e.digest for e in examples), np.random.default_rng(0).normal(size=(2001, 384)), strict=True))
    whole = Collection(kind="sentences", examples=examples, features="pretrained", vectors=packed("sentences", vectors))
    edited = [whole.changed(examples=examples[:at] + examples[at + 1 :]).prepared() for at in (0, 900, 2000)]
    one = Project(spec_of(whole))
    four = one.having(earlier_data=tuple(edited))
    assert 2001 * 384 * 2 < one.file_bytes < four.file_bytes < 1.4 * one.file_bytes
    assert len(content := saved.save(four)) < 1.4 * len(saved.save(one))
    assert saved.load(Upload("work.holdout", content)).earlier_data == four.earlier_data
    assert edited[0].vectors[-1] is whole.vectors[-1]


def test_too_many_rows_are_refused_before_any_is_computed(monkeypatch, computed):
    monkeypatch.setattr(pretrained, "MOST_ROWS", 30)
    with pytest.raises(UserError, match="limit"):
        source_for(reviews()).changed(features="pretrained").prepared()
    assert not computed


def test_a_link_says_which_features_and_an_old_one_means_plain():
    source = SOURCES["table"]()
    query = Link(spec_of(source)).query()
    assert read_link(query, [source]).spec.data == source and "data.vectors" not in query
    old = {name: value for name, value in query.items() if name != "data.features"}
    assert load(read_link(old, [source]).spec.data).texts == ["review"]


@pytest.mark.parametrize("kind", KINDS)
def test_the_linear_model_is_scikit_learns(kind):
    spec = spec_of(collection(kind))
    training, validation = (spec.rows(part).features.to_numpy(float) for part in ("training", "validation"))
    mean, spread = training.mean(axis=0), (training - training.mean(axis=0)).std()
    theirs = LogisticRegression(C=1 / spec.model.strength, tol=1e-8)
    theirs.fit((training - mean) / spread, spec.rows("training").targets)
    assert np.exp(fitted(spec).outputs("validation")) == pytest.approx(
        theirs.predict_proba((validation - mean) / spread), abs=0.01
    )


@pytest.mark.parametrize("model", MODELS)
def test_every_model_learns_and_its_script_agrees(model, check):
    spec = spec_of(collection("sentences"), model)
    assert fitted(spec).headline("validation") > 0.8
    check(spec.having(model=spec.model.with_steps(min(6, spec.model.steps))))


@pytest.mark.parametrize("kind", KINDS)
def test_the_script_answers_about_new_examples_as_the_lab_does(kind, check, tmp_path, installed_models):
    check(spec := spec_of(collection(kind)))
    example, script = spec.dataset.examples[0], runpy.run_path(str(tmp_path / "experiment.py"))
    rows = script["new_rows"]([io.BytesIO(example) if kind == "photos" else example], installed_models / kind)
    assert script["predict"](rows) == pytest.approx(
        np.exp(fitted(spec).predict(spec.data.rows_for([example]))), abs=1e-5
    )


def test_the_script_puts_white_behind_a_see_through_picture_as_the_lab_does(check, tmp_path, installed_models):
    check(spec := spec_of(collection("photos")))
    picture = Image.new("RGBA", (400, 300))
    picture.paste((0, 0, 0, 255), (150, 100, 250, 200))
    picture.save(file := io.BytesIO(), "PNG")
    rows = runpy.run_path(str(tmp_path / "experiment.py"))["new_rows"]([file], installed_models / "photos")
    assert rows.to_numpy() == pytest.approx(spec.data.rows_for([file.getvalue()]).to_numpy(), abs=1e-3)


def test_folds_and_the_verdict_work():
    spec = spec_of(collection("sentences"))
    assert np.mean([scores["accuracy"] for scores in cross_validated(spec).all_scores]) > 0.9
    assert examined(spec)[1].title


@pytest.mark.parametrize(
    "instrument", [*(each() for each in INSTRUMENTS.values()), DistributionShift(change="shift")], ids=repr
)
def test_every_instrument_works(instrument):
    spec = spec_of(collection("sentences", count=96))
    if instrument.key == "recognition":
        spec = spec.having(split=SplitPlan(by="group", basis="near-copies"))
    analysis = measured(instrument, spec, folds=2)
    assert picture_of(analysis).data and "nan" not in analysis.sentence and analysis.findings


def test_the_map_shows_the_two_main_patterns():
    dataset = spec_of(collection("sentences")).dataset
    projection, rows = projection_of(dataset), dataset.known
    values = rows.features.to_numpy(float)
    left, sizes, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    assert abs(points := projection.place(rows)) == pytest.approx(abs(left[:, :2] * sizes[:2]), abs=1e-3)
    assert (projection.features_at(points).to_numpy() < 0).any()  # pixels are clipped at 0, and these must not be


def test_near_copies_stay_together_whichever_features_are_used():
    random, examples = np.random.default_rng(0), []
    for number in range(24):
        words = " ".join("".join(random.choice(list("abcdefghijklmnop"), 6)) for _ in range(6))
        first = sentence_examples()[number]
        examples += [first.changed(text=f"{words} {end}") for end in "xyz"]
    source = collection("sentences").changed(examples=examples).prepared()
    plan = starting_split(source, SplitPlan(), InlineExecutor(), Event())
    assert (plan.by, plan.basis) == ("group", "near-copies")
    ours, plain = (Spec(each, plan, MODELS["linear"]()).parts for each in (source, source.plain))
    assert np.array_equal(ours.train, plain.train) and not set(ours.train // 3) & set(ours.validation // 3)


@pytest.mark.parametrize("name", ["photos", "sentences", "table"])
def test_a_challenge_carries_the_features_and_needs_no_model(name, uninstall):
    dealt = split_privately(source := SOURCES[name](), SplitPlan(), 1)
    open_rows, test_rows, plan = dealt.open_rows, dealt.test_rows, dealt.split
    theirs = source_of("Ours", open_rows)
    dataset, hidden = load(theirs), unpacked(test_rows)
    assert theirs.rows_for(dataset.examples[:2]).equals(dataset.rows.features.iloc[:2])
    assert sorted([*dataset.examples, *hidden.examples]) == sorted(load(source).examples)
    uninstall()
    result = fitted(Spec(theirs, plan, starting_model(theirs, "linear")))
    assert result.predict(hidden.rows.features).shape == (len(hidden.rows), 2)


def test_the_command_line_uses_them_only_when_asked(command, tmp_path, capsys):
    (data := tmp_path / "reviews.csv").write_bytes(reviews().data)
    assert "pretrained" not in command("inspect", data)
    assert "MiniLM" in command("inspect", data, "--set features=pretrained")["pretrained"]
    report = command("run", data, "--model linear --set features=pretrained --folds 3 --save", tmp_path / "a.holdout")
    assert report["scores"]["validation"]["accuracy"] > 0.9
    (new := tmp_path / "new.csv").write_text("review\nDas Essen war wunderbar\n这部电影太糟糕了\n", encoding="utf-8")
    main(split(["predict", tmp_path / "a.holdout", new, "--out", tmp_path / "out.csv"]))
    assert pd.read_csv(tmp_path / "out.csv").iloc[:, 1].tolist() == ["good", "bad"]
