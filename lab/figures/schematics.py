"""A small drawing for each question on the Overfitting page. They show an idea, and no measured numbers."""

import base64
from functools import cache

from lab.figures.colours import CLASSES, MISTAKE, NEUTRAL, PARTS

_TRAINING, _VALIDATION, _BLUE, _ORANGE = PARTS["training"], PARTS["validation"], *CLASSES[:2]


def _line(path: str, colour: str, width: float = 3, more: str = "") -> str:
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" {more}/>'


def _area(path: str, colour: str, opacity: float) -> str:
    return f'<path d="{path}" fill="{colour}" opacity="{opacity}"/>'


def _dots(colour: str, *places: tuple[int, int], radius: float = 3) -> str:
    return "".join(f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{colour}"/>' for x, y in places)


def _person(x: int, colour: str) -> str:
    return _dots(colour, (x, 22), radius=7) + _area(f"M{x - 12} 50c0-25 24-25 24 0z", colour, 1)


def _divider(x: int) -> str:
    return _line(f"M{x} 5V55", NEUTRAL, 1.5, 'stroke-dasharray="3 4"')


_AXES = _line("M6 4V56H136", NEUTRAL, 1, 'opacity=".6"')
_ISLAND = "M18 34C24 8 62 4 88 14S124 34 96 44S14 60 18 34z"
_DRAWINGS = {
    "truth": _area(_ISLAND, _ORANGE, 0.3)
    + _line(_ISLAND, NEUTRAL, 2)
    + _area("M88 14c10-14 34-10 30 4-2 6-4 8-7 12-2-6-12-12-23-16z", MISTAKE, 0.75)
    + _dots(MISTAKE, (126, 48), (10, 10), radius=4.5)
    + _dots(_BLUE, (54, 32), radius=6),
    "complexity": _AXES
    + _line("M12 46C44 18 80 9 132 7", _TRAINING)
    + _line("M12 51C46 20 76 16 132 48", _VALIDATION)
    + _dots(_VALIDATION, (66, 26), radius=5.5),
    "more-data": _AXES + _line("M12 7C40 14 80 19 132 20", _TRAINING) + _line("M12 51C34 32 80 28 132 27", _VALIDATION),
    "variance": "".join(
        _line(path, _TRAINING, 2, 'opacity=".55"')
        for path in (
            "M6 46C36-14 70 78 134 12",
            "M6 30C46-8 80 74 134 28",
            "M6 54C40 2 62 34 84 44S120 30 134 6",
            "M6 38C24 30 36-4 60 22S104 66 134 20",
        )
    )
    + _line("M6 42C42-12 78 76 134 16", NEUTRAL),
    "lottery": _line("M6 56H136", NEUTRAL, 1, 'opacity=".6"')
    + "".join(
        _dots(_VALIDATION, *((16 + 14 * column, 49 - 10 * row) for row in range(height)), radius=4)
        for column, height in enumerate((1, 1, 2, 4, 5, 3, 3, 1, 1))
    ),
    "fooling": _line("M10 12H130", MISTAKE, 11) + _line("M10 30H76", _VALIDATION, 11) + _line("M10 48H72", NEUTRAL, 11),
    "world": _divider(70)
    + _dots(_TRAINING, (12, 50), (24, 38), (36, 37), (48, 26), (60, 25))
    + _dots(_VALIDATION, (82, 22), (94, 28), (106, 32), (118, 44), (130, 50))
    + _line("M6 50L104 4", NEUTRAL, 2.5),
    "recognition": _person(20, _TRAINING) + _person(52, _TRAINING) + _divider(82) + _person(112, _VALIDATION),
}


@cache
def schematic(key: str) -> str:
    """A data: URL. Its colours suit both themes."""
    drawing = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 140 60" stroke-linecap="round" '
        f'stroke-linejoin="round">{_DRAWINGS[key]}</svg>'
    )
    return "data:image/svg+xml;base64," + base64.b64encode(drawing.encode()).decode()
