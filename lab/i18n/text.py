"""Messages. `msg` makes one that can be cached, stored or sent by a worker. `_` is for text that is shown at once."""

import math
import re
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, NamedTuple

from lab.i18n.catalog import ENGLISH, translations
from lab.i18n.formats import between_items, for_region, localised
from lab.i18n.language import current_language
from lab.i18n.names import context_of, names_by_data
from lab.i18n.width import cut

# What a stored message may ask of `str.format`: no attributes, and no width that would fill the memory.
_SAFE_TEMPLATE = re.compile(r"(?:[^{}]|\{\{|\}\}|\{[a-z]\w*(?:![rs])?(?::[+z,]*(?:\.\d\d?)?[dfge%]?)?\})*+")
_SPACE_AFTER_WIDE_STOP = re.compile("(?<=[。！？]) ")
_MOST_STORED_CHARACTERS = 100_000


class _Parts(NamedTuple):
    template: str
    values: dict[str, Any]
    plural: str = ""  # chosen by the value named `count`
    context: str = ""
    mid_sentence: bool = False
    most: int = 0  # the width that it is cut to


class Message(str):
    """As a `str` it is the English text. It keeps its template and values, so `translated` can write it anew.

    Any string operation gives plain English. Put messages together with placeholders, or with `joined`.
    """

    parts: _Parts

    @classmethod
    def __get_pydantic_core_schema__(cls, *_details: object) -> Any:
        """It is stored with its parts, so that it can still be translated on another day."""
        from pydantic_core import core_schema  # late, as the server listens before pydantic is loaded

        serializer = core_schema.plain_serializer_function_ser_schema(to_json)
        return core_schema.no_info_plain_validator_function(from_json, serialization=serializer)


class _Number(NamedTuple):
    value: object
    language: str

    def __format__(self, spec: str) -> str:
        return localised(format(self.value, spec), self.language)

    def __repr__(self) -> str:
        return format(self)


def _written(parts: _Parts, language: str, numbers: str = "") -> str:
    """`numbers` is the language of the numbers, if that is another."""
    catalog, values = translations(language), parts.values
    if parts.plural:
        template = catalog.ngettext(parts.template, parts.plural, values["count"])
    else:
        template = catalog.pgettext(parts.context, parts.template) if parts.context else catalog.gettext(parts.template)
    if language != ENGLISH:
        template = for_region(template, language, parts.plural or parts.template)
        values = {name: _value(value, language, numbers or language) for name, value in values.items()}
        if values.get("separator") == ", ":
            values["separator"] = between_items(list(map(str, values.values())), language)
    text = template.format_map(values)
    if values.get("separator") == " ":
        text = _SPACE_AFTER_WIDE_STOP.sub("", text)
    text = cut(text, parts.most) if parts.most else text
    has_one_capital = parts.mid_sentence and text[1:2].isalpha() and text[1:].islower()
    return text[0].lower() + text[1:] if has_one_capital and _written(_LOSES_CAPITAL.parts, language) != "no" else text


def _value(value: object, language: str, numbers: str) -> object:
    if isinstance(value, Message):
        return _written(value.parts, language, numbers)
    return _Number(value, numbers) if isinstance(value, Real) else value


def _message(parts: _Parts) -> Message:
    message = Message(_written(parts, ENGLISH))
    message.parts = parts
    return message


def _plain(values: dict[str, object]) -> dict[str, Any]:
    """Only numbers and text, so that a message holds on to no table and can be stored."""

    def plain(value: object) -> object:
        if isinstance(value, Message | bool):
            return value
        return int(value) if isinstance(value, Integral) else float(value) if isinstance(value, Real) else str(value)

    return {name: plain(value) for name, value in values.items()}


def msg(template: str, /, **values: object) -> Message:
    return _message(_Parts(template, _plain(values)))


def nmsg(singular: str, plural: str, count: int, /, **values: object) -> Message:
    """The templates know the number as `count`."""
    return _message(_Parts(singular, _plain(values | {"count": count}), plural))


def pmsg(context: str, template: str, /, **values: object) -> Message:
    """For a word with two meanings, such as Train the page and Train the button."""
    return _message(_Parts(template, _plain(values), context=context))


# Translators: Write no if a name such as Accuracy keeps its capital inside a sentence, as in German.
_LOSES_CAPITAL = pmsg("lower case inside a sentence", "yes")


def verbatim(text: str) -> Message:
    """Text that no language changes, such as a column's name, where a message is asked for."""
    return text if isinstance(text, Message) else _message(_Parts("{text}", {"text": str(text)}))


def numeral(value: float, spec: str = ",", minus: str = "-") -> Message:
    """A number that stands alone, as `format(value, spec)` writes it, and with each reader's symbols."""
    values = _plain({"number": value})
    if minus != "-" and format(values["number"], spec).startswith("-"):
        return _message(_Parts(f"{minus}{{number:{spec.lstrip('+')}}}", {"number": -values["number"]}))
    return _message(_Parts(f"{{number:{spec}}}", values))


def pattern(template: str, /, **values: object) -> Message:
    """Numbers and messages in a template without words, such as '{count:,} ({share:.0%})'."""
    return _message(_Parts(template, _plain(values)))


def data_name(key: str, name: str) -> str:
    """A message, if that built-in data set has such a column or class."""
    return _message(_Parts(name, {}, context=context_of(key))) if name in names_by_data().get(key, ()) else name


def cut_to(text: str, most: int) -> str:
    """A message stays one, and is cut in each language."""
    return _message(text.parts._replace(most=most)) if isinstance(text, Message) else cut(text, most)


def joined(texts: Iterable[str], separator: str = " ") -> Message:
    """Whole sentences, or the items of a list. Empty ones are left out."""
    values = {f"text{place}": text for place, text in enumerate(filter(None, texts))}
    template = "{separator}".join(f"{{{name}}}" for name in values) or "{nothing}"
    return _message(_Parts(template, _plain({**values, "separator": separator, "nothing": ""})))


def mid_sentence(label: str) -> Message:
    """'Balanced accuracy' loses its capital, and 'AUC' or 'L2 penalty' does not."""
    return _message(verbatim(label).parts._replace(mid_sentence=True))


def translated(text: str, numbers: str = "") -> str:
    """A message in the reader's language. Other text, such as the learner's own, stays as it is.

    A file for other programs gives `ENGLISH` as the language of the numbers.
    """
    if isinstance(text, Message) and (language := current_language()) != ENGLISH:
        return _written(text.parts, language, numbers)
    return text


def _(template: str, /, **values: object) -> str:
    return _written(_Parts(template, values), current_language())


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    return _written(_Parts(singular, values | {"count": int(count)}, plural), current_language())


def to_json(text: object) -> Any:
    if isinstance(text, float) and not math.isfinite(text):
        return {"number": str(text)}  # JSON would make it null
    if not isinstance(text, Message):
        return text
    return text.parts._asdict() | {"values": {name: to_json(value) for name, value in text.parts.values.items()}}


def _stored_value(stored: Any) -> object:
    if not isinstance(stored, dict):
        return stored
    return float(stored["number"]) if "number" in stored else from_json(stored)


def from_json(stored: Any) -> Message:
    """Raises `ValueError` for anything but plain text or what `to_json` gave."""
    if isinstance(stored, str):
        return verbatim(stored)
    try:
        values = {name: _stored_value(value) for name, value in stored["values"].items()}
        parts = _Parts(**stored | {"values": _plain(values)})
        fields = re.findall(r"\{(\w+)", parts.template + " " + parts.plural)
        too_long = sum(len(str(values.get(name))) for name in fields) > _MOST_STORED_CHARACTERS
        if too_long or not all(_SAFE_TEMPLATE.fullmatch(each) for each in (parts.template, parts.plural)):
            raise ValueError("a message's template is not allowed")
        return _message(parts)
    except (TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError("a message is damaged") from error
