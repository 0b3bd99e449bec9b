"""Each view of the Table page in a browser at 10,000 rows, then the work behind it on very long and wide tables."""

import io
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.timing import seconds
from lab.columns.recipes import Recipe
from lab.columns.selection import Query, select
from lab.data.own import OwnTable
from lab.experiment.column_charts import OpenColumn
from lab.jobs.progress import Progress
from lab.reading.upload import Upload
from pages.table.overview import overview_of
from tests.browser.harness import Learner, launch, serving
from tests.kit import experiment

TARGET_SECONDS = 1


def customers(rows: int, amounts: int) -> bytes:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.lognormal(3, 1, (rows, amounts)).round(2)).add_prefix("amount ")
    contract = random.integers(3, size=rows)
    others = {
        "contract": np.array(["monthly", "yearly", "longer"])[contract],
        "joined": pd.Timestamp("2020") + pd.to_timedelta(random.integers(1500, size=rows), "D"),
        "left": np.where(random.random(rows) < 0.45 - 0.2 * contract, "yes", "no"),
    }
    frame.join(pd.DataFrame(others)).to_parquet(file := io.BytesIO())
    return file.getvalue()


def in_a_browser() -> None:
    with serving() as server, sync_playwright() as playwright:
        learner = Learner(page := launch(playwright).new_page(viewport={"width": 1366, "height": 768}))
        page.goto(f"{server.url}/data")
        page.get_by_text("Your own", exact=True).click()
        file = {"name": "customers.parquet", "mimeType": "application/octet-stream", "buffer": customers(10_000, 27)}
        page.locator("input[type=file]").first.set_input_files(file)  # type: ignore[arg-type]
        learner.press("left")
        page.wait_for_selector('.plot[aria-busy="false"]')
        learner.calm()

        def timed(name: str, act: Callable[[], object], selector: str) -> None:
            started = time.perf_counter()
            act()
            page.wait_for_function("(selector) => document.querySelector(selector)", arg=selector)
            taken = time.perf_counter() - started
            print(f"  {name}: {taken:.2f} s ({'met' if taken < TARGET_SECONDS else 'MISSED'})", flush=True)
            learner.calm()

        def chart_of(column: str) -> str:
            return f'.st-key-stage .plot[aria-busy="false"] [aria-label*="{column}"]'

        def view(name: str) -> Callable[[], None]:
            return page.get_by_role("radio", name=name, exact=True).click

        print(f"10,000 rows and 30 columns, from the click to the picture (target {TARGET_SECONDS} s)")
        timed("open the page", page.locator('.title a[href="./table"]').click, chart_of("contract"))
        page.get_by_role("combobox", name="Show left by").fill("joined")
        timed("another column", page.get_by_role("option", name="joined").click, chart_of("joined"))
        timed("rows", view("Rows"), ".grid tbody tr")
        timed("filter", partial(page.get_by_label("Filter amount 0").fill, "x"), '.grid [aria-invalid="true"]')
        timed("new columns", view("New columns"), chart_of(" / "))
        timed("add one", page.get_by_role("button", name="Add the column").click, ".st-key-aside-made")


def behind_the_page(rows: int, amounts: int) -> None:
    source = OwnTable(file=Upload("customers.parquet", customers(rows, amounts)), target="left")
    spec = experiment(source, "tree")
    _ = spec.dataset
    started = time.process_time()
    overview = overview_of(spec, Progress())
    print(f"{rows:,} rows and {amounts + 3:,} columns, in CPU seconds\n  open: {time.process_time() - started:.2f}")
    columns, with_ratio = overview.table.columns, source.with_new_column(Recipe("r", "ratio", ("amount 0", "amount 1")))
    steps: dict[str, Callable[[], object]] = {
        "the target by an amount": lambda: OpenColumn.of(spec, overview.columns["amount 0"]).by_target(),
        "the target by a date": lambda: OpenColumn.of(spec, overview.columns["joined"]).by_target(),
        "sort": lambda: select(columns, Query(sort=(2, True))),
        "filter": lambda: select(columns, Query(filters={2: "> 50"})),
        "search": lambda: select(columns, Query(search="12.5")),
        "add a column": lambda: spec.having(data=with_ratio).dataset,
    }
    for name, step in steps.items():
        print(f"  {name}: {seconds(step, time.process_time):.2f}", flush=True)


def main() -> None:
    in_a_browser()
    behind_the_page(1_000_000, 7)
    behind_the_page(1000, 4997)
