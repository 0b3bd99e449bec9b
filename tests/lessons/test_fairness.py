import pytest

from lab.jobs.executor import InlineExecutor
from lab.lessons.group import group_findings
from lab.lessons.lesson import broken_claims
from lab.lessons.parser import parse
from lab.notices import UserError
from lab.workspace.workspace import Workspace
from tests.kit import experiment, fitted

STEP = "# Mine\n## One\n```lab\nshow: groups\ndata: penguins\nmodel: tree\n{}\nclaim: flagged == 0\n```\n"


@pytest.mark.parametrize("seed", range(3))
def test_it_is_the_proxy_that_keeps_the_gap(seed):
    def gap(*left_out):
        data = {"seed": seed, "kinds": [(name, "ignored") for name in left_out]}
        found = group_findings(fitted(experiment("clinic", "linear", "60/20/20", data)), "home", "island")
        return found["group_misses"] - found["others_misses"]

    assert gap("home", "km_to_clinic") < 0.15 < 0.25 < gap("home")


def test_a_teachers_step_names_its_group():
    def check(lines):
        return broken_claims(Workspace(InlineExecutor()), parse("mine.md", STEP.format(lines)).steps[0], 0)

    assert check("column: sex\ngroup: female") == []
    wrong = {
        "column: sex": "line 4: 'groups' needs",
        "column: sx\ngroup: a": "'sex'",
        "column: sex\ngroup: f": "'female'",
    }
    for lines, message in wrong.items():
        with pytest.raises(UserError, match=message):
            check(lines)
