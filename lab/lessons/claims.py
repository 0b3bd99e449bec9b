"""What a lesson says about a run: figures in its prose, and claims such as `training > validation + 0.05`."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from lab.evaluate.formatting import number
from lab.i18n.text import Message, msg, numeral, translated
from lab.notices import percent

FIGURE = re.compile(r"\{(\w+)(%?)\}")
CONDITION = re.compile(r"\{if ([^{}]*)\} *")  # its line stands only while the claim holds
_SIGNS: dict[type, Callable[[Any, Any], Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge, ast.Eq: operator.eq},
}


def holds(claim: str, findings: Mapping[str, float]) -> bool:
    """Raises KeyError for an unknown name, and SyntaxError for anything but one comparison of sums and products."""

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Name(name):
                return findings[name]
            case ast.Constant(int() | float() as amount):
                return amount
            case ast.UnaryOp(ast.USub(), operand):
                return -value(operand)
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]) if type(sign) in _SIGNS:
                return _SIGNS[type(sign)](value(left), value(right))
        raise SyntaxError(claim)

    if not isinstance(comparison := ast.parse(claim[:300].strip(), mode="eval").body, ast.Compare):
        raise SyntaxError(claim)
    return bool(value(comparison))


def all_hold(claims: Iterable[str], findings: Mapping[str, float]) -> bool:
    """A claim about a figure that this run lacks does not hold."""
    try:
        return all(holds(claim, findings) for claim in claims)
    except KeyError:
        return False


def comparison(figure: str, sign: str, other: str, amount: float) -> str:
    """A claim, of a figure against an amount, or against another figure plus that amount."""
    digits = np.format_float_positional(abs(amount), 10, trim="-")
    if not other:
        return f"{figure} {sign} {'-' * (amount < 0)}{digits}"
    return f"{figure} {sign} {other}" + (f" {'-' if amount < 0 else '+'} {digits}" if amount else "")


def figures_in(claims: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(re.findall(r"(?<![\w.])[^\W\d]\w*", " ".join(claims))))


def figure_text(figure: str, findings: Mapping[str, float]) -> Message:
    """`figure` is a name, with % after it for a percentage."""
    value = findings.get(figure.removesuffix("%"), math.nan)
    if not math.isfinite(value):
        return msg("undefined")
    return percent(value) if figure.endswith("%") else numeral(value) if isinstance(value, int) else number(value)


def filled(text: str, findings: Mapping[str, float]) -> str:
    """With its figures as the reader writes them, and without the lines whose conditions fail."""
    standing = (line for line in text.split("\n") if all_hold(CONDITION.findall(line), findings))
    text = CONDITION.sub("", "\n".join(standing))
    return FIGURE.sub(lambda match: translated(figure_text(match[1] + match[2], findings)), text)
