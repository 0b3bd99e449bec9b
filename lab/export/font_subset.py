"""`python -m lab.export.font_subset NotoSansCJK-Regular.ttc` renews the font that animations are written with."""

import argparse
import unicodedata

from lab.export.lettering import BUNDLED_FONT
from lab.i18n.catalog import languages, read_catalog

_SIMPLIFIED_CHINESE = 2  # its place in the collection


def catalog_letters() -> set[str]:
    """The letters and punctuation of every translation."""
    forms = (entry.string or "" for language in languages()[1:] for entry in read_catalog(language))
    return {letter for each in forms for letter in "".join(each) if unicodedata.category(letter)[0] in "LP"}


def _common_letters() -> set[str]:
    """Western European letters, and the punctuation and 3,755 commonest characters of GB 2312, for learners' names."""
    codes = (bytes([row, cell]) for row in (0xA1, 0xA3, *range(0xB0, 0xD8)) for cell in range(0xA1, 0xFF))
    return {*map(chr, range(0x20, 0x100)), "€", *"".join(code.decode("gb2312", "ignore") for code in codes)}


def main() -> None:
    from fontTools import subset  # only a developer has it

    parser = argparse.ArgumentParser(prog="python -m lab.export.font_subset", description=__doc__)
    parser.add_argument("collection", help="NotoSansCJK-Regular.ttc, from Debian's fonts-noto-cjk")
    letters = "".join(sorted(catalog_letters() | _common_letters()))
    options = [f"--font-number={_SIMPLIFIED_CHINESE}", "--no-hinting", "--layout-features=", "--name-IDs=*"]
    subset.main([parser.parse_args().collection, f"--text={letters}", f"--output-file={BUNDLED_FONT}", *options])


if __name__ == "__main__":
    main()
