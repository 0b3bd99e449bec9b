"""The leaderboard as formatted text, for the browser."""

from functools import lru_cache
from typing import Any

from lab.classroom.challenge import Challenge, LeaderboardRow
from lab.evaluate.formatting import METRICS, SHARES, format_score
from lab.evaluate.scoring import ERRORS
from lab.i18n.language import current_language
from lab.i18n.text import _, ngettext, numeral, translated


def board_of(challenge: Challenge) -> dict[str, Any]:
    """In the reader's language."""
    waiting = sum(each.waiting for each in challenge.submissions)
    score, baseline = METRICS[challenge.metric], format_score(challenge.metric, challenge.baseline)
    remarks = [
        _("{score} of each learner's best try, ranked on the test rows.", score=score)
        if challenge.opened
        else _("{score} of each learner's best try, ranked on the validation rows.", score=score),
        _("A model that ignores the features (the baseline) scores {baseline} in validation.", baseline=baseline),
    ]
    if waiting:
        remarks.append(
            ngettext("{count:,} model is still being scored.", "{count:,} models are still being scored.", waiting)
        )
    rows = _rows(tuple(challenge.standings), challenge.metric, current_language())
    return {"opened": challenge.opened, "remark": " ".join(remarks), "rows": rows}


@lru_cache(maxsize=8)  # the whole class asks for the same one, in a few languages
def _rows(standings: tuple[LeaderboardRow, ...], metric: str, _language: str) -> list[dict[str, Any]]:
    return [
        {
            "learner": each.best.learner,
            "cells": {
                "rank": str(each.test_rank or each.validation_rank),
                "moved": _moved(each),
                "name": each.best.nickname,
                "model": translated(each.best.summary),
                "validation": translated(format_score(metric, each.best.validation)),
                "test": "–" if each.best.test is None else translated(format_score(metric, each.best.test)),
                "drop": _drop(each, metric),
                "tries": str(each.tries),
            },
        }
        for each in standings
    ]


def _moved(standing: LeaderboardRow) -> str:
    places = standing.validation_rank - (standing.test_rank or standing.validation_rank)
    return f"{'▲' if places > 0 else '▼'}{abs(places)}" if places else ""


def _drop(standing: LeaderboardRow, metric: str) -> str:
    """For a proportion, in percentage points."""
    validation, test = standing.best.validation, standing.best.test
    if validation is None or test is None:
        return "–"
    drop = test - validation if metric in ERRORS else validation - test
    return numeral(100 * drop, "z.1f", "−") if metric in SHARES else format_score(metric, drop)
