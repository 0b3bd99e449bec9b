"""A lesson's Markdown as HTML that can run nothing and fetch nothing, whoever wrote it."""

import base64
import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_EMBEDDED_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")


def _image(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    """Only the lesson's own pictures are shown. Of any other, the description is."""
    description = escape(_text(tokens[at].children or []))
    if _EMBEDDED_PICTURE.fullmatch(address := str(tokens[at].attrs["src"])):
        return f'<img src="{address}" alt="{description}">'
    if not (content := env["pictures"].pop(_picture_name(tokens[at]), None)):
        return description
    return f'<img src="data:image/webp;base64,{base64.b64encode(content).decode()}" alt="{description}">'


def _link_open(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    if not _WEB_ADDRESS.match(address := str(tokens[at].attrs["href"])):
        return "<a>"
    # The tooltip is the address, as the link's words may say anything.
    return f'<a href="{escape(address)}" title="{escape(address)}" target="_blank" rel="noopener noreferrer">'


_MARKDOWN = MarkdownIt("js-default", {"maxNesting": 20})  # HTML is off, and tables are on. Nesting costs time
_MARKDOWN.add_render_rule("image", _image)
_MARKDOWN.add_render_rule("link_open", _link_open)


def prose_html(text: str, pictures: Mapping[str, bytes] | None = None) -> str:
    """Paragraphs, lists and tables. `pictures` are the lesson's. Each is embedded once, which bounds the size."""
    return _MARKDOWN.render(text, {"pictures": dict(pictures or {})})


def inline_html(text: str) -> str:
    """For a title, a question, an option or a reason."""
    return _MARKDOWN.renderInline(text.strip(), {"pictures": {}})


def plain_text(text: str) -> str:
    """One line without its Markdown marks, for a button or a spreadsheet. It still needs escaping."""
    return _text(_MARKDOWN.parseInline(text.strip()))


def pictures_in(text: str) -> list[str]:
    inline = (child for token in _MARKDOWN.parse(text) for child in token.children or [])
    return list(dict.fromkeys(_picture_name(token) for token in inline if token.type == "image"))


def _picture_name(token: Token) -> str:
    return unquote(str(token.attrs["src"])).removeprefix("pictures/")


def _text(tokens: Sequence[Token]) -> str:
    return "".join(
        " " if token.type.endswith("break") else token.content if token.children is None else _text(token.children)
        for token in tokens
    )
