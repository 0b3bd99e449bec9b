import io
import zipfile
from threading import Event

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lab.data.catalog import SOURCES
from lab.data.own import source_for
from lab.experiment.checks import split_after_change, starting_split
from lab.experiment.spec import Spec
from lab.experiment.training_data import training_data_for
from lab.instruments.recognition import Recognition
from lab.jobs.executor import InlineExecutor
from lab.models.classical.forest import Forest
from lab.models.classical.neighbours import Neighbours
from lab.prepare.folds import FoldPlan
from lab.prepare.split import SplitPlan
from lab.project.locks import Locks
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.screening import screen
from tests.kit import cross_validated, examined, finish, measured
from tests.screening.tables import SOUND, days, source_of, total

VOICES = SOURCES["voices"].cells()


def checked(source, **plan):
    return Spec(source, starting_split(source, SplitPlan(**plan), InlineExecutor(), Event()), Forest(trees=10))


def codes(spec):
    return {notice.code for notice in spec.notices}


def assert_kept_together(spec, groups):
    groups = np.asarray(groups)
    parts = [set(groups[rows]) for rows in spec.parts.parts.values()]
    assert sum(map(len, parts)) == len(set(groups))
    outside = groups[spec.parts.outside_test]
    for fold in training_data_for(spec, FoldPlan()).folds:
        assert not set(outside[fold.train]) & set(outside[fold.held_out])


@pytest.mark.parametrize(
    "key",
    [
        lambda ids: ids.rename("Proband"),
        lambda ids: ids.str[1:].astype(int).mul(37).mod(997).rename("q7"),
        lambda ids: ("take" + (ids.index % 8).astype(str) + "-" + ids + ".wav").rename("Datei"),
        lambda ids: (ids + "/" + ids.index.astype(str)).rename("recording"),
    ],
)
def test_people_are_found_under_any_name_and_in_any_order(key):
    table = pd.concat([key(VOICES.person_id), VOICES.drop(columns="person_id")], axis=1).sample(frac=1, random_state=1)
    spec = checked(source_of(table, "diagnosis"))
    assert "groups" in codes(spec) and table.columns[0] not in spec.dataset.rows.features
    assert_kept_together(spec, VOICES.person_id[table.index])


@pytest.mark.parametrize("order", [["person_id"], ["diagnosis", "person_id"]])
def test_people_are_found_from_the_rows_order_alone(order):
    table = VOICES.sort_values(order, kind="stable")
    spec = checked(source_of(table.drop(columns="person_id"), "diagnosis"))
    assert (spec.split.by, spec.split.basis) == ("group", "order")
    assert_kept_together(spec, table.person_id)


@pytest.mark.parametrize("key", ["date", "number", "order"])
@pytest.mark.parametrize("seed", range(3))
def test_a_drifting_target_is_scored_on_later_rows(key, seed):
    table = days(np.random.default_rng(seed), key).table
    spec, when = checked(source_of(table)), table.index.to_numpy()
    assert "time" in codes(spec)
    assert when[spec.parts.train].max() < when[spec.parts.validation].min() < when[spec.parts.test].min()


@pytest.mark.parametrize(("make", "key"), SOUND)
@pytest.mark.parametrize("seed", range(3))
def test_a_sound_table_is_left_alone(make, key, seed):
    assert checked(make(np.random.default_rng(seed), key).source).split == SplitPlan()


@pytest.mark.parametrize("key", ["penguins", "iris", "wine", "cars", "diamonds", "hypothyroid", "breast_cancer"])
def test_a_real_table_of_independent_rows_is_left_alone(key):
    entry = SOURCES[key]
    assert checked(source_of(entry.cells(), entry.target_column)).split == SplitPlan()


@pytest.mark.parametrize("key", ["sum", "product"])
def test_columns_that_make_up_the_target_are_set_aside_and_can_be_brought_back(key):
    table = total(np.random.default_rng(3), key).table
    table.loc[::60, "result"] += 500  # typing mistakes
    spec = checked(source_of(table))
    assert list(spec.dataset.rows.features) == ["m0", "m1", "m2"]
    [fix] = next(notice for notice in spec.notices if notice.code == "leak").fixes
    data = spec.data.changed(**fix.changes)
    back = spec.having(data=data, split=split_after_change(spec, data, InlineExecutor(), Event()))
    assert list(back.dataset.rows.features) == list(table.columns[:-1]) and "leak" in codes(back)


def test_marks_that_a_grade_was_cut_from_are_set_aside():
    table = pd.DataFrame(np.random.default_rng(0).integers(30, size=(400, 4)), columns=["a", "hours", "b", "c"])
    table["result"] = pd.cut(table.a + table.b + table.c, [-1, 35, 50, 99], labels=["poor", "good", "best"])
    assert checked(source_of(table)).split.give_aways == ("a", "b", "c")


def test_a_pass_from_a_few_whole_marks_is_found():
    table = pd.DataFrame(np.random.default_rng(0).integers(10, size=(400, 4)), columns=["a", "b", "hours", "sleep"])
    assert checked(source_of(table.assign(result=table.a + table.b > 9))).split.give_aways == ("a", "b")


def test_a_close_fit_that_is_no_formula_stays():
    values = np.random.default_rng(0).normal(size=(500, 4))
    table = pd.DataFrame(values[:, :3]).add_prefix("m").assign(result=values @ (3, 2, 0, 0.05)).round(3)
    assert not checked(source_of(table)).split.give_aways


@pytest.mark.parametrize("seed", range(6))
def test_the_test_rows_targets_have_no_say(seed, monkeypatch):
    seen = []
    for name in ("group_inflation", "time_inflation", "find_formula", "find_leaks"):
        real = getattr(screen, name)

        def spy(*arguments, real=real):
            seen.extend(getattr(arguments[0], "targets", arguments[1]))
            return real(*arguments)

        monkeypatch.setattr(screen, name, spy)
    random = np.random.default_rng(seed)
    table = VOICES.assign(date=pd.date_range("2020-01-01", periods=len(VOICES)), result=random.normal(size=len(VOICES)))
    table["result"] += [0, 5 * table.pitch.groupby(table.person_id).ngroup().mod(7), table.index / 50][seed % 3]
    spec = checked(source_of(table), seed=seed)
    assert seen and not set(seen) & set(spec.rows("test").targets)


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return source_for(Upload("files.zip", file.getvalue()))


def photo(scene, shot):
    blobs = Image.fromarray(np.random.default_rng(scene).integers(256, size=(5, 5, 3), dtype=np.uint8))
    shift = np.random.default_rng([scene, shot]).integers(5, size=2)
    blobs.resize((68, 68), Image.Resampling.BICUBIC).crop(np.append(shift, shift + 64).tolist()).save(
        file := io.BytesIO(), "JPEG"
    )
    return file.getvalue()


def test_photos_of_one_scene_stay_together():
    shots = [(scene, shot) for shot in range(4) for scene in range(40)]
    spec = checked(
        zipped(
            {f"{'ab'[scene % 2]}/{n * 7919 % 1009}.jpg": photo(scene, shot) for n, (scene, shot) in enumerate(shots)}
        )
    )
    scene_of = {f"{'ab'[scene % 2]}/{n * 7919 % 1009}.jpg": scene for n, (scene, _) in enumerate(shots)}
    assert "duplicates" in codes(spec)
    assert_kept_together(spec, [scene_of[path] for path in spec.dataset.paths])
    assert np.array_equal(spec.having(data=spec.data.changed(side=4)).parts.test, spec.parts.test)


def test_different_photos_are_left_alone():
    assert checked(zipped({f"{'ab'[n % 2]}/{n}.jpg": photo(n, 0) for n in range(120)})).split == SplitPlan()


@pytest.mark.parametrize("validation", ["valid", "dev"])
def test_a_zips_own_folders_stay_its_parts_and_a_copy_of_a_test_file_is_not_learned(validation):
    parts = ["Train"] * 40 + [validation] * 12 + ["test_set"] * 14
    files = {f"pets/{part}/{'ab'[n % 2]}/{n}.jpg": photo(n, 0) for n, part in enumerate(parts)}
    spec = checked(zipped(files | {"pets/Train/b/copy.jpg": photo(65, 0)}))
    found = {part: {spec.dataset.paths[row] for row in rows} for part, rows in spec.parts.parts.items()}
    folders = {"training": "Train", "validation": validation, "test": "test_set"}
    assert spec.dataset.classes == ("a", "b")
    assert found == {part: {path for path in files if folder in path} for part, folder in folders.items()}


def test_reworded_texts_stay_together():
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("aeiounrstlmk"), 6)) for _ in range(900)]
    originals = random.choice(words, (80, 14))
    rows = [
        (" ".join(np.delete(each, random.integers(14))), "ab"[n % 2], n)
        for _ in range(4)
        for n, each in enumerate(originals)
    ]
    table = pd.DataFrame(rows, columns=["text", "result", "origin"]).sample(frac=1, random_state=0)
    spec = checked(source_of(table[["text", "result"]]))
    assert spec.split.basis == "near-copies"
    assert_kept_together(spec, table.origin)


def test_the_way_back_holds_while_the_columns_are_corrected_and_is_warned_of():
    spec = checked(source_of(VOICES, "diagnosis"))
    shuffled = spec.having(split=spec.split.changed(**spec.notices[0].fixes[0].changes))
    assert shuffled.split.by == "random" and shuffled.notices[0].level == "warning"
    assert (
        split_after_change(shuffled, spec.data.with_kind("pace", "ignored"), InlineExecutor(), Event())
        == shuffled.split
    )
    assert shuffled.split.changed(**shuffled.notices[0].fixes[0].changes) == spec.split


def test_both_numbers_are_those_of_cross_validation():
    spec = checked(SOURCES["voices"]())
    analysis = measured(Recognition(), spec)
    assert analysis.findings["new"] == pytest.approx(cross_validated(spec).score)
    assert analysis.findings["met"] > analysis.findings["new"] + 0.15 and "people it has seen" in analysis.sentence


def test_the_shuffled_score_and_the_baseline_are_scikit_learns():
    spec = checked(SOURCES["voices"]()).with_model(Neighbours(k=5))
    found, rows = measured(Recognition(), spec).findings, spec.dataset.known
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(5))
    shuffled = StratifiedKFold(5, shuffle=True, random_state=0)
    by_person = [(fold.train, fold.held_out) for fold in training_data_for(spec, FoldPlan()).folds]
    for name, estimator, folds in (
        ("met", model, shuffled),
        ("new", model, by_person),
        ("baseline", DummyClassifier(), by_person),
    ):
        assert found[name] == pytest.approx(cross_val_score(estimator, rows.features, rows.targets, cv=folds).mean())


@pytest.mark.parametrize(
    ("source", "code"),
    [(SOURCES["prices"](), "drift"), (source_of(VOICES.drop(columns="tremor"), "diagnosis"), "recognises")],
)
def test_the_verdict_gives_the_true_reason(source, code):
    assert examined(checked(source))[1].code == code


def test_rows_without_an_id_do_not_become_one_group():
    table = VOICES.assign(person_id=VOICES.person_id.mask(VOICES.index >= 640))
    spec = checked(source_of(table.sample(frac=1, random_state=0), "diagnosis"))
    assert spec.split.column == "person_id" and np.bincount(spec.split_data.units).max() == 8


def test_a_locked_split_stays_and_the_other_findings_still_count(workspace):
    workspace.change(Project.having, locks=Locks(locked=frozenset({"split"})))
    workspace.choose_data(source_of(VOICES, "diagnosis"))
    assert workspace.spec.split.by == "random" and workspace.spec.notices[0].level == "warning"
    workspace.choose_data(total(np.random.default_rng(3), "sum").source)
    assert list(workspace.spec.dataset.rows.features) == ["m0", "m1", "m2"]


def test_a_few_devices_logs_are_split_by_device():
    random, device = np.random.default_rng(0), np.repeat(np.arange(12), 60)
    values = 3 * random.normal(size=(12, 4))[device] + 0.2 * random.normal(size=(12, 60, 4)).cumsum(axis=1).reshape(
        -1, 4
    )
    table = pd.DataFrame(values, columns=["a", "b", "c", "result"]).assign(appareil=np.array([*"ABCDEFGHIJKL"])[device])
    assert_kept_together(checked(source_of(table)), device)


def test_an_upload_that_was_trained_on_comes_back_with_its_split(workspace):
    workspace.choose_data(voices := source_of(VOICES, "diagnosis"))
    shuffled = finish(
        workspace, workspace.spec.having(model=Forest(trees=2), split=workspace.spec.split.changed(by="random"))
    ).spec
    workspace.choose_data(SOURCES["moons"]())
    workspace.choose_data(voices)
    assert workspace.spec == shuffled
