"""How a split by group or by time is put to the learner."""

from typing import NamedTuple

from lab.data.dataset import Dataset
from lab.i18n.text import Message, joined, msg, pmsg, verbatim
from lab.notices import Fix, Notice, listed
from lab.prepare.split import SplitPlan
from lab.screening.names import FILE_NAME, PERSON_WORDS, words_in


class Wording(NamedTuple):
    code: str
    how: Message  # the rows are split
    finding: Message
    met: Message  # the rows that a shuffled split scores on
    new: Message  # and those that this split scores on


_NOTHING = verbatim("")


def column_label(name: str) -> str:
    """For a column that a plan splits by."""
    return msg("(file name)") if name == FILE_NAME else name


def as_found(plan: SplitPlan) -> SplitPlan:
    """The plan itself, or the lab's choice if the learner has gone back to shuffling."""
    return plan.changed(by=plan.found) if plan.by == "random" and plan.found else plan


def wording(dataset: Dataset, plan: SplitPlan) -> Wording:
    if plan.by == "random":
        return Wording("", pmsg("how rows are split", "at random"), _NOTHING, _NOTHING, _NOTHING)
    if plan.by == "time":
        return _by_time(plan)
    if plan.basis == "near-copies":
        return _by_near_copies(dataset.medium == "photos")
    if plan.basis == "order":
        return Wording(
            "groups",
            pmsg("how rows are split", "in stretches of the file"),
            msg("Rows that follow each other in the file are alike, as if they came from one person or thing."),
            pmsg("a score on", "neighbours of rows it has seen"),
            pmsg("a score on", "new parts of the file"),
        )
    return _by_group(plan)


def _by_time(plan: SplitPlan) -> Wording:
    if plan.basis == "column":
        how = pmsg("how rows are split", "by time ({column})", column=listed([plan.column]))
        change = msg("The target changes over time ({column}).", column=listed([plan.column]))
    elif plan.basis == "order":
        how = pmsg("how rows are split", "by time (their order in the file)")
        change = msg("The target changes over time, from the first rows of the file to the last.")
    else:
        how, change = pmsg("how rows are split", "by time"), msg("The target changes over time.")
    finding = joined([change, msg("A row is easy to guess from the rows just before and after it.")])
    return Wording(
        "time", how, finding, pmsg("a score on", "rows between known ones"), pmsg("a score on", "later rows")
    )


def _by_near_copies(are_pictures: bool) -> Wording:
    how = pmsg("how rows are split", "with near-copies kept together")
    if are_pictures:
        finding = msg("Many pictures are almost the same as others (near-copies). A model could just recognise them.")
        met, new = pmsg("a score on", "near-copies of pictures it has seen"), pmsg("a score on", "new pictures")
    else:
        finding = msg("Many texts are almost the same as others (near-copies). A model could just recognise them.")
        met, new = pmsg("a score on", "near-copies of texts it has seen"), pmsg("a score on", "new texts")
    return Wording("duplicates", how, finding, met, new)


def _by_group(plan: SplitPlan) -> Wording:
    column = listed([plan.column])
    if plan.basis == "given":
        how = pmsg("how rows are split", "by group (as in the class's challenge)")
        shared = msg("The class's challenge puts some rows together.")
    elif plan.column == FILE_NAME and plan.pieces:
        how = pmsg("how rows are split", "by group (part of the file's name)")
        shared = msg("Some files share a part of their name.")
    elif plan.column == FILE_NAME:
        how, shared = pmsg("how rows are split", "by group (the file's name)"), msg("Some files have the same name.")
    elif plan.pieces:
        how = pmsg("how rows are split", "by group (part of {column})", column=column)
        shared = msg("Some rows share a part of {column}.", column=column)
    else:
        how = pmsg("how rows are split", "by group ({column})", column=column)
        shared = msg("Some rows have the same {column}.", column=column)
    if words_in(plan.column) & PERSON_WORDS:
        risk = msg("They belong to one person, and a model could just recognise that person.")
        met, new = pmsg("a score on", "people it has seen"), pmsg("a score on", "new people")
    else:
        risk = msg("They belong to one group, and a model could just recognise that group.")
        met, new = pmsg("a score on", "groups it has seen"), pmsg("a score on", "new groups")
    return Wording("groups", how, joined([shared, risk]), met, new)


def finding_notices(dataset: Dataset, plan: SplitPlan) -> list[Notice]:
    if not plan.found or (plan.basis == "column" and not plan.column):
        return []
    words = wording(dataset, as_found(plan))
    if plan.by == "random":
        result = msg(
            "You shuffle the rows, so your scores are higher than they would be on {new_rows}.", new_rows=words.new
        )
        fix = Fix(msg("Score on {new_rows}", new_rows=words.new), "split", {"by": plan.found})
        return [Notice(words.code, "warning", joined([words.finding, result]), (fix,))]
    result = msg("So the lab scores your model on {new_rows} only.", new_rows=words.new)
    fix = Fix(msg("Shuffle the rows anyway"), "split", {"by": "random"})
    return [Notice(words.code, "info", joined([words.finding, result]), (fix,))]
