"""The encodings that a learner can choose, under Python's names for them."""

import codecs

from lab.i18n.text import msg, verbatim

ENCODINGS = {
    "utf-8": verbatim("Unicode (UTF-8)"),
    "utf-16": verbatim("Unicode (UTF-16)"),
    "cp1252": msg("Western European"),
    "cp1250": msg("Central European"),
    "cp1251": msg("Cyrillic"),
    "cp1253": msg("Greek"),
    "cp1254": msg("Turkish"),
    "cp1255": msg("Hebrew"),
    "cp1256": msg("Arabic"),
    "cp874": msg("Thai"),
    "mac-roman": msg("Western (old Mac)"),
    "gb18030": msg("Simplified Chinese"),
    "big5": msg("Traditional Chinese"),
    "shift_jis": msg("Japanese"),
    "euc-kr": msg("Korean"),
}
_BY_CODEC = {codecs.lookup(name).name: name for name in ENCODINGS} | {"ascii": "utf-8", "utf-8-sig": "utf-8"}


def listed_name(encoding: str) -> str:
    """'Windows-1250' is 'cp1250'. One that is not listed keeps its name."""
    return _BY_CODEC.get(codecs.lookup(encoding).name, encoding)
