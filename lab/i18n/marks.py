"""What a translation must keep of its English text, besides the meaning."""

import re
from collections import Counter
from collections.abc import Iterator

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt()
_MARK = re.compile(
    r"""
    \*\* | ` | </?[a-z][^<>]*> | &[a-z]+;  # Markdown and HTML
    | \]\([^)]*\) | https?://[!-~]*[\w/]  # links
    | :[a-z-]+\[ | :material/\w+:  # Streamlit's colours and icons
    """,
    re.VERBOSE | re.ASCII,
)


def marks(text: str) -> Counter[str]:
    # Markdown does not end bold text between a punctuation mark and a letter, which Chinese often asks for.
    left_over = _MARKDOWN.renderInline(text).count("**") if "**" in text else 0
    return Counter(_MARK.findall(text) + ["** that Markdown would show as it is"] * left_over)


def differences(english: Counter[str], translation: Counter[str]) -> Iterator[str]:
    yield from (f"lacks {mark}" for mark in english - translation)
    yield from (f"adds {mark}" for mark in translation - english)
