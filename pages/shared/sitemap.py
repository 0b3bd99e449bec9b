"""The pages: what each is for, which stage of the work it belongs to, and what comes next."""

from dataclasses import dataclass

import streamlit as st

from lab.i18n.text import Message, msg, pmsg
from lab.paths import PAGES


@dataclass(frozen=True)
class Page:
    title: Message
    purpose: Message
    next: tuple[str, Message] | None = None  # an address, and the words on its button
    needs_target: bool = True


STAGES = {  # each with its name and its pages' addresses
    "data": (pmsg("page", "Data"), ("data", "table", "studio")),
    "split": (pmsg("page", "Split"), ("split",)),
    "train": (pmsg("page", "Train"), ("train",)),
    "check": (pmsg("page", "Check"), ("evaluate", "cross-validate", "compare", "overfitting")),
    "use": (pmsg("page", "Use"), ("predict", "explain", "share", "my-work")),
}
SITEMAP = {
    "": Page(pmsg("page", "Home"), msg("Watch a machine learn"), needs_target=False),
    "data": Page(
        pmsg("page", "Data"),
        msg("Choose the examples that the model will learn from."),
        ("split", msg("Next: split the rows")),
        needs_target=False,
    ),
    "table": Page(
        pmsg("page", "Table"),
        msg("Look at the rows and columns before you train."),
        ("split", msg("Next: split the rows")),
    ),
    "studio": Page(
        pmsg("page", "Studio"),
        msg("Teach it your own photos or sentences: collect, train and try."),
        ("evaluate", msg("Next: check the model")),
        needs_target=False,
    ),
    "split": Page(
        pmsg("page", "Split"),
        msg("Keep some rows back, so that you can check the model fairly."),
        ("train", msg("Next: train a model")),
    ),
    "train": Page(
        pmsg("page", "Train"),
        msg("Choose a model, and watch it learn from the training rows."),
        ("evaluate", msg("Next: check the model")),
    ),
    "evaluate": Page(
        pmsg("page", "Evaluate"),
        msg("How good is the model, and where is it wrong?"),
        ("cross-validate", msg("Next: try other splits")),
    ),
    "cross-validate": Page(
        pmsg("page", "Cross-validate"),
        msg("Was the score just luck?"),
        ("compare", msg("Next: compare models")),
    ),
    "compare": Page(
        pmsg("page", "Compare"),
        msg("Which model is best for this data?"),
        ("overfitting", msg("Next: see overfitting")),
    ),
    "overfitting": Page(
        pmsg("page", "Overfitting"),
        msg("When does a model memorise, and not learn?"),
        ("predict", msg("Next: use the model")),
    ),
    "predict": Page(
        pmsg("page", "Predict"), msg("Ask the model about something new."), ("explain", msg("Next: ask why"))
    ),
    "explain": Page(
        pmsg("page", "Explain"), msg("Why does the model answer as it does?"), ("share", msg("Next: share your work"))
    ),
    "share": Page(
        pmsg("page", "Share"),
        msg("Give your experiment to others, as a link, a file or a report."),
        ("my-work", msg("Next: see all your work")),
    ),
    "my-work": Page(
        pmsg("page", "My work"),
        msg("The lab saves your projects by itself."),
        ("data", msg("Next: choose data")),
        needs_target=False,
    ),
    "lessons": Page(
        pmsg("page", "Lessons"), msg("You guess first. Then the lab runs the experiment."), needs_target=False
    ),
    "unit": Page(
        pmsg("page", "Unit"),
        msg("Six periods to teach from, with worksheets and their keys."),
        ("class", msg("Next: go to your class")),
        needs_target=False,
    ),
    "write": Page(
        pmsg("page", "Write"), msg("Make a lesson of your own, with real experiments in it."), needs_target=False
    ),
    "class": Page(
        pmsg("page", "Class"),
        msg("Learn together, each on your own device."),
        ("lessons", msg("Next: open a lesson")),
        needs_target=False,
    ),
}


def page_file(address: str) -> str:
    return f"pages/{PAGES[address]}/page.py"


def stage_of(address: str) -> str | None:
    return next((stage for stage, (_name, addresses) in STAGES.items() if address in addresses), None)


def show_page(address: str) -> None:
    st.session_state.address = address


def current_address() -> str:
    return str(st.session_state.address)
