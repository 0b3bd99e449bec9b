"""The report's parts on subgroups, important columns and new examples. Slow ones are left out."""

from dataclasses import dataclass

from lab.experiment.result import Result
from lab.experiment.subgroups import MOST_COLUMNS, gap_sentence, subgroup_columns, subgroups_of
from lab.explain.importance import Importances, column_importances, importance_seconds
from lab.figures.subgroups import panels, subgroup_bars
from lab.i18n.text import Message, msg, nmsg
from lab.jobs.progress import Progress
from lab.notices import UserError, listed
from lab.project.project import Project
from lab.trying.fooling import Fooling, fooling_report

_MOST_CELLS, _MOST_SECONDS, _MOST_GAPS = 1_000_000, 1.5, 5


@dataclass(frozen=True)
class GroupSection:
    summary: Message
    gaps: tuple[Message, ...] = ()  # the first of each column
    column: str = ""  # that of the first gap
    bars: str = ""  # HTML, for that column


def group_section(result: Result, part: str) -> GroupSection | None:
    """None if no groups can be compared."""
    spec = result.spec
    if len(spec.rows(part)) * len(subgroup_columns(spec)[:MOST_COLUMNS]) > _MOST_CELLS:
        return GroupSection(msg("This table is too large to check here. The Evaluate page compares its groups."))
    if not (subgroups := subgroups_of(result, part, Progress())).comparisons:
        return None
    if not (gaps := subgroups.gaps()):
        text = nmsg(
            "The lab compared the groups of {count:,} column. No group does worse than chance could explain.",
            "The lab compared the groups of {count:,} columns. No group does worse than chance could explain.",
            len(subgroups.groupings),
        )
        return GroupSection(text)
    columns = list(dict.fromkeys(gap.grouping.column for gap in gaps))
    first = (next(gap for gap in gaps if gap.grouping.column == column) for column in columns[:_MOST_GAPS])
    return GroupSection(
        msg("Some groups do worse than chance could explain, in {columns}.", columns=listed(columns, 20)),
        tuple(gap_sentence(spec, gap) for gap in first),
        columns[0],
        subgroup_bars(panels(spec, subgroups, columns[0]), part),
    )


def quick_importances(result: Result) -> Importances | Message | None:
    """Or the reason why they are missing. None for data without columns."""
    if importance_seconds(result) > _MOST_SECONDS:
        return msg("This model is too slow to work that out here. The Explain page shows it.")
    try:
        return column_importances(result)
    except UserError as error:
        return error.notice.text


def new_examples_check(project: Project, result: Result) -> Fooling | Message | None:
    """Or the reason why it is missing. None if the learner has not tried to fool the model."""
    try:
        return fooling_report(project, result)
    except UserError as error:
        return error.notice.text
