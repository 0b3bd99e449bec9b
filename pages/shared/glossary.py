"""The glossary, and the terms of one text."""

from collections.abc import Iterable

import streamlit as st

from lab.i18n.text import _
from lab.lessons.glossary import folded, glossary, terms_in


def show_glossary() -> None:
    st.dialog(_("Glossary"), width="medium")(_search)()


def _search() -> None:
    wanted, meanings = folded(st.text_input(_("Find a word"), max_chars=40).strip()), glossary()
    found = [term for term, meaning in meanings.items() if wanted in folded(f"{term} {meaning}")]
    found.sort(key=lambda term: not folded(term).startswith(wanted))
    st.markdown(_entries(found) or _("That word is not in the glossary."))


def explain_terms(text: str) -> None:
    if terms := terms_in(text):
        with st.expander(_("What do these words mean?")):
            st.markdown(_entries(terms))


def _entries(terms: Iterable[str]) -> str:
    meanings = glossary()
    return "\n\n".join(_("**{term}.** {meaning}", term=term, meaning=meanings[term]) for term in terms)
