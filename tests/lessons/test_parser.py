import pytest

from lab.lessons.parser import LessonError, parse

LAB = "```lab\ndata: moons\nmodel: tree\n```\n"
QUESTION = "### Which?\n- [x] This\n- [ ] That\n  > Not that.\n"


def steps_of(text):
    return parse("a.md", "# Title\n## First\n" + text).steps


@pytest.mark.parametrize("fence", ["````", "~~~"])
def test_nothing_in_a_code_fence_is_structure(fence):
    code = f"{fence}markdown\n## Not a step\n{LAB}{QUESTION}{fence}\n"
    first, second = steps_of(code + "## Second\n")
    assert (first.before, first.link, first.question, first.options) == (code, None, "", [])
    assert second.line == 14


@pytest.mark.parametrize("prose", ["Underlined\n---\n", "<div>\n", "> ## Quoted\n", "    ## Indented\n"])
def test_other_markdown_is_kept_as_written_and_hides_no_step(prose):
    first, second = steps_of(prose + "## Second\n")
    assert (first.before, second.title) == (prose, "Second")


def test_a_figure_above_the_options_still_parses_as_in_the_first_format():
    assert steps_of(LAB + "It has {rows} rows.\n" + QUESTION)[0].before == "It has {rows} rows.\n"


@pytest.mark.parametrize("indent", ["", "  ", "      ", "\t"])
def test_answers_and_blocks_may_be_indented(indent):
    lines = ["- [x] This", "- [ ] That", "> Not that.", *LAB.splitlines()]
    (step,) = steps_of("### Which?\nThink.\n" + "\n".join(indent + line for line in lines))
    assert [(each.text, each.right, each.reason) for each in step.options] == [
        ("This", True, ""),
        ("That", False, " Not that."),
    ]
    assert step.link.spec.model.key == "tree"


@pytest.mark.parametrize(
    "text",
    [
        "```lab",
        "```lab\ndata: moons\n",
        "```lab\ndata: moons\n## Second\n" + LAB,
        "```\ncode\n## Second\n",
        "```\n## Second\n" + LAB,
    ],
)
def test_a_block_that_is_not_closed_is_reported_where_it_opens(text):
    with pytest.raises(LessonError, match="line 3: This block is not closed"):
        steps_of(text)
