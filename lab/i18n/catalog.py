"""The languages, and each one's translations."""

import re
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from typing import TYPE_CHECKING

from lab.paths import ASSETS

if TYPE_CHECKING:
    from babel.messages.catalog import Catalog

LOCALE = ASSETS / "locale"  # a folder for each language, with its messages.po
ENGLISH = "en"
PSEUDO = "en_XA"  # English with accents, as in Chrome and Android: plain letters then show text outside the catalog
_ACCENTS = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", "áƀçðéƒĝĥíĵķļɱñóþǫŕšţúṽŵẋýžÁƁÇÐÉƑĜĤÍĴĶĻṀÑÓÞǪŔŠŢÚṼŴẊÝŽ"
)


def pseudo(text: str) -> str:
    """Placeholders, tags, entities and the addresses of links stay as they are."""
    pieces = re.split(r"(\{[^{}]*\}|<[^<>]*>|&\w+;|\]\([^)]*\)|%\(\w+\)s)", text)
    return "".join(piece if place % 2 else _accented(piece) for place, piece in enumerate(pieces))


def _accented(text: str) -> str:
    return re.sub(r"(?<=\d)\.(?=\d)", ",", text.translate(_ACCENTS))


class _PseudoTranslations(NullTranslations):
    def gettext(self, message: str) -> str:
        return pseudo(message)

    def ngettext(self, msgid1: str, msgid2: str, n: int) -> str:
        return pseudo(msgid1 if n == 1 else msgid2)

    def pgettext(self, context: str, message: str) -> str:
        return pseudo(message)


@cache
def languages() -> tuple[str, ...]:
    return (ENGLISH, *sorted(path.parent.name for path in LOCALE.glob("*/messages.po")))


def read_catalog(language: str) -> "Catalog":
    from babel.messages.pofile import read_po  # late, as English needs no Babel

    with (LOCALE / language / "messages.po").open("rb") as file:
        return read_po(file, locale=language)


def catalog_of(language: str) -> str:
    """A language may end in a region, as es_MX does, which changes only its numbers."""
    return language if language in (*languages(), PSEUDO) else language.rpartition("_")[0] or language


def language_names() -> dict[str, str]:
    """Each in its own words."""
    return {language: _own_name(language) for language in languages()}


@cache
def _own_name(language: str) -> str:
    from babel import Locale  # late, so that the server listens sooner

    name = Locale.parse(language).display_name or language
    return name[0].upper() + name[1:]


@cache
def translations(language: str) -> NullTranslations:
    if language != catalog_of(language):
        return translations(catalog_of(language))
    if language == ENGLISH:
        return NullTranslations()
    if language == PSEUDO:
        return _PseudoTranslations()
    # Imported late: English needs no Babel. Compiling here spares a build step.
    from babel.messages.mofile import write_mo

    write_mo(compiled := BytesIO(), read_catalog(language))
    compiled.seek(0)
    return GNUTranslations(compiled)
