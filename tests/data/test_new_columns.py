"""New columns are held to pandas, and followed into links, saved files, scripts and new rows."""

import io
import json
import runpy
import zipfile
from threading import Event

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from lab.cli.main import main
from lab.columns.recipes import Recipe
from lab.data.catalog import load
from lab.data.challenge import packed, unpacked
from lab.data.new_columns import asked_columns, recomputed
from lab.data.own import source_for
from lab.experiment.checks import split_after_change, starting_split
from lab.experiment.new_rows import features_from, read_new_rows
from lab.export.script import Program
from lab.jobs.executor import InlineExecutor
from lab.notices import UserError
from lab.prepare.split import SplitPlan
from lab.reading.upload import Upload
from lab.sharing import saved
from lab.sharing.link import Link, read_link
from tests.kit import experiment, fitted

RECIPES = (
    Recipe("per room", "ratio", ("area", "rooms")),
    Recipe("=rest", "difference", ("area", "debt")),
    Recipe("log debt", "log", ("debt",)),
    Recipe("log rooms", "log1p", ("rooms",)),
    Recipe("debt bands", "bands", ("debt",), (-5, 0, 20.5)),
    Recipe("room bands", "bands", ("per room",), (20, 40)),
    Recipe("waited", "days", ("sold", "listed")),
    *(Recipe(part, part, ("sold",)) for part in ("year", "month", "day", "weekday", "hour")),
)


def houses(rows=200):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "area": random.uniform(30, 200, rows).round(1),
            "rooms": random.integers(0, 14, rows),
            "debt": random.integers(-10, 60, rows),
            "listed": pd.Timestamp("2019-12-01") + pd.to_timedelta(random.integers(30, size=rows), "D"),
            "sold": pd.Timestamp("2020") + pd.to_timedelta(random.integers(30_000, size=rows), "h"),
        }
    )
    frame.loc[:1, "sold"] = pd.to_datetime(["2021-01-01", "2020-12-31 23:59:59"], format="ISO8601")
    frame = frame.mask((random.random(frame.shape) < 0.05) & (frame.index > 1)[:, None])
    return frame.assign(price=(3 * frame.area.fillna(99) + random.normal(600, 80, rows)).round())


def upload(frame):
    return Upload("houses.csv", frame.to_csv(index=False).encode())


def table(frame=None, *recipes, target="price"):
    return source_for(upload(houses() if frame is None else frame)).changed(target=target, new_columns=recipes)


def checked(source):
    spec = experiment(source, "linear")
    return spec.having(split=starting_split(source, SplitPlan(), InlineExecutor(), Event()))


def features(source):
    return set(checked(source).dataset.rows.features)


def by_hand(frame):
    per_room = frame.area / frame.rooms.replace(0, np.nan)
    debt_bands = ["< -5", "-5 – 0", "0 – 20.5", "≥ 20.5"]
    return {
        "per room": per_room,
        "=rest": frame.area - frame.debt,
        "log debt": np.log10(frame.debt.where(frame.debt > 0)),
        "log rooms": np.log10(frame.rooms + 1),
        "debt bands": pd.cut(frame.debt, [-np.inf, -5, 0, 20.5, np.inf], right=False, labels=debt_bands),
        "room bands": pd.cut(per_room, [-np.inf, 20, 40, np.inf], right=False, labels=["< 20", "20 – 40", "≥ 40"]),
        "waited": (frame.sold - frame.listed) / pd.Timedelta(days=1),
        "month": frame.sold.dt.month_name(),
        "weekday": frame.sold.dt.day_name(),
        **{part: getattr(frame.sold.dt, part) for part in ("year", "day", "hour")},
    }


def assert_as_by_hand(made, frame):
    for name, expected in by_hand(frame).items():
        if made[name].dtype == "category":
            assert made[name].astype("str").fillna("").tolist() == expected.astype("str").fillna("").tolist(), name
        else:
            np.testing.assert_allclose(made[name], expected, rtol=1e-12, err_msg=name)


def test_values_are_those_of_pandas_and_new_gaps_are_counted():
    frame = houses()
    dataset = load(table(frame, *RECIPES))
    assert_as_by_hand(dataset.rows.features, frame)
    counts = [notice.text.parts.values["text0"] for notice in dataset.notices if notice.code == "new-column-gaps"]
    expected = [((frame.rooms == 0) & frame.area.notna()).sum(), (frame.debt <= 0).sum()]
    assert [text.parts.values["count"] for text in counts] == expected


def test_a_code_for_no_answer_is_a_gap_also_when_its_column_is_left_out():
    frame = houses()
    frame.loc[5:15, "area"] = -999
    source = table(frame, RECIPES[1]).with_kind("area", "ignored")
    assert load(source).rows.features["=rest"][5:16].isna().all()


@pytest.mark.parametrize("left_out", [(), ("area", "sold", "per room")])
def test_new_rows_need_only_the_original_columns(left_out):
    source = table(None, *RECIPES).changed(kinds=[(name, "ignored") for name in left_out])
    dataset, new = load(source), houses(30).drop(columns="price")
    made, _notices = features_from(read_new_rows(upload(new.assign(year=1)), source, dataset).table, dataset)
    assert list(made) == list(dataset.rows.features)
    assert_as_by_hand(made.assign(**{name: by_hand(new)[name] for name in left_out[2:]}), new)
    asked = [column.name for column in asked_columns(dataset)]
    assert asked == list(new)
    pd.testing.assert_frame_equal(recomputed(dataset.every_column[asked], dataset), dataset.rows.features)
    with pytest.raises(UserError, match="no column called 'area'"):
        read_new_rows(upload(new.drop(columns="area")), source, dataset)


@pytest.mark.parametrize("model", ["linear", "tree"])
def test_the_exported_script_works_them_out_and_gives_the_labs_score(model, tmp_path, capsys):
    source = table(None, *RECIPES).changed(kinds=[(name, "ignored") for name in ("area", "sold", "per room")])
    spec = experiment(source, model)
    zipfile.ZipFile(io.BytesIO(Program(spec, spec.model.steps, False).zipped())).extractall(tmp_path)
    rows = pd.read_csv(tmp_path / "experiment.rows.csv", dtype=str, na_filter=False)
    new = [name for name in rows if name.lstrip("'") in by_hand(houses())]
    assert len(new) == len(RECIPES)
    rows.drop(columns=new).to_csv(tmp_path / "experiment.rows.csv", index=False)
    runpy.run_path(str(tmp_path / "experiment.py"))
    exported = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert exported["validation"] == pytest.approx(fitted(spec).scores("validation"), rel=1e-6)


def test_they_travel_in_a_link():
    source = table(None, *RECIPES)
    query = Link(experiment(source)).query()
    assert read_link(query, [table()]).spec.data == source
    for damaged in ('[{"name":"a","operation":"eval","sources":["area"]}]', '[{"name":"a"}]', "[[", "7"):
        with pytest.raises(UserError):
            read_link(query | {"data.new_columns": damaged}, [table()])


def test_the_command_line_saves_them_and_predicts_from_the_original_columns(tmp_path, capsys):
    frame = houses()[["area", "rooms"]].dropna().query("rooms > 0")
    frame = frame.assign(each=frame.area / frame.rooms, size=np.log10(frame.area))
    frame["price"] = 5 * frame.each + np.random.default_rng(0).normal(0, 40, len(frame))
    frame[["area", "rooms", "price"]].to_csv(tmp_path / "a.csv", index=False)
    recipes = [
        {"name": "each", "operation": "ratio", "sources": ["area", "rooms"]},
        {"name": "size", "operation": "log", "sources": ["area"]},
    ]
    words = ["--model", "linear", "--set", "penalty=none", "--set", f"new_columns={json.dumps(recipes)}"]
    main(["run", str(tmp_path / "a.csv"), *words, "--no-verdict", "--save", str(tmp_path / "a.holdout")])
    capsys.readouterr()
    (tmp_path / "new.csv").write_text("rooms,area\n4,100\n")
    main(["predict", str(tmp_path / "a.holdout"), str(tmp_path / "new.csv")])
    training = frame.iloc[saved.load(Upload("a.holdout", (tmp_path / "a.holdout").read_bytes())).spec.parts.train]
    oracle = LinearRegression().fit(training.drop(columns="price").to_numpy(), training.price)
    said = pd.read_csv(io.StringIO(capsys.readouterr().out)).iloc[0, 2]
    assert said == pytest.approx(oracle.predict([[100, 4, 25, 2]])[0], rel=1e-3)


def test_a_column_made_from_the_target_is_never_a_feature_but_can_be_the_target():
    recipes = Recipe("each", "ratio", ("price", "area")), Recipe("dear", "bands", ("each",), (9,))
    source = table(None, *recipes).changed(trusted=("each", "dear"))
    assert features(source) == features(table())
    fix = next(notice for notice in load(source).notices if notice.code == "made-from-target").fixes[0]
    each = source.changed(**fix.changes)
    assert load(each).target == "each" and features(each) == {"rooms", "debt", "listed", "sold"}
    assert "area" in features(each.changed(trusted=("area",)))
    for refused in (lambda: each.without_new_column("each"), lambda: load(each.with_kind("area", "nominal"))):
        with pytest.raises(UserError, match="another target"):
            refused()


@pytest.mark.parametrize("kinds", [(), (("tax", "ignored"),)])
def test_a_column_made_from_a_give_away_is_set_aside(kinds):
    frame = houses().assign(tax=lambda each: each.price / 8)
    source = table(frame, Recipe("taxed", "bands", ("tax",), (110,)), RECIPES[0]).changed(kinds=kinds)
    assert features(source) == features(table()) | {"per room"}
    assert "taxed" in features(source.changed(trusted=("taxed",)))


@pytest.mark.parametrize("kinds", [(), (("paid", "ignored"),), (("paid", "ignored"), ("cost", "ignored"))])
def test_two_columns_whose_difference_is_the_target(kinds):
    frame = houses().assign(cost=np.random.default_rng(1).uniform(100, 900, 200).round(2))
    frame["paid"] = frame.cost + frame.price
    recipes = Recipe("profit", "difference", ("paid", "cost")), Recipe("log paid", "log", ("paid",))
    assert features(table(frame, *recipes).changed(kinds=kinds)) == features(table())


def test_a_formula_that_only_a_new_column_shows_is_found():
    frame = houses().dropna().query("rooms > 0")
    frame["price"] = (frame.area / frame.rooms + frame.debt).round(3)
    assert features(table(frame)) - features(table(frame, RECIPES[0])) == {"debt"}
    assert "per room" not in features(table(frame, RECIPES[0]))


def test_adding_columns_leaves_the_test_rows_as_they_are():
    frame = pd.concat([houses(), houses()[:30].assign(debt=7)]).sort_values("sold")
    before = checked(table(frame).with_kind("debt", "ignored"))
    source = before.data.changed(new_columns=RECIPES)
    after = before.having(data=source, split=split_after_change(before, source, InlineExecutor(), Event()))
    assert after.split == before.split == checked(source).split
    for basis in ("order", "near-copies", None):
        split = before.split.changed(by="group", basis=basis) if basis else before.split
        assert after.having(split=split).parts.test.tolist() == before.having(split=split).parts.test.tolist()


def test_new_columns_can_be_the_only_features():
    assert features(table(houses()[["sold", "price"]], RECIPES[8]).with_kind("sold", "ignored")) == {"month"}


def test_a_column_waits_while_its_source_is_of_another_kind():
    source = table(None, RECIPES[0], RECIPES[5]).with_kind("per room", "ignored").with_kind("rooms", "nominal")
    assert [notice.code for notice in load(source).notices].count("new-column-waits") == 2
    assert "room bands" not in load(source).every_column
    assert "room bands" in load(source.with_kind("rooms", "quantitative")).rows.features
    assert source.read_with(decimal=".").kinds == source.kinds


def test_removing_a_column_removes_those_made_from_it_and_the_choices_about_them():
    source = table(None, *RECIPES[:6]).with_kind("room bands", "ignored").changed(trusted=("per room",))
    assert source.without_new_column("per room") == table(None, *RECIPES[1:5])


@pytest.mark.parametrize(
    ("recipe", "reason"),
    [
        (("AREA", "log", ("debt",)), "already a column"),
        (("Per Room", "log", ("debt",)), "already a column"),
        (("a", "log", ("sold",)), "does not hold amounts"),
        (("a", "year", ("area",)), "does not hold dates"),
        (("a", "log", ("a",)), "no column called"),
        (("a", "ratio", ("area", "area")), "two different"),
        ((" ", "log", ("area",)), "needs a name"),
        (("a", "bands", ("area",), (2, 1)), "low to high"),
        (("a", "bands", ("area",), (float("nan"),)), "low to high"),
        (("a", "bands", ("area",), ()), "low to high"),
    ],
)
def test_a_recipe_that_cannot_work_is_refused(recipe, reason):
    with pytest.raises((UserError, ValueError), match=reason):
        table(None, RECIPES[0]).with_new_column(Recipe(*recipe))


def test_a_challenge_takes_a_new_column_as_given_if_it_lacks_its_sources():
    dataset = load(table(None, RECIPES[0], RECIPES[2]).with_kind("rooms", "ignored"))
    asked = [column.name for column in asked_columns(unpacked(packed(dataset, np.arange(100))))]
    assert asked == ["area", "debt", "listed", "sold", "per room"]
