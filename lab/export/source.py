"""Python source from a template, in which a value can only ever become a literal."""

import re
import sys
from collections import defaultdict
from typing import Any

import jinja2

from lab.paths import ASSETS

_IMPORT = re.compile(r"^(?:import (\S+(?: as \w+)?)|from (\S+) import (.+))\n", re.MULTILINE)
_WIDTH = 96


def literal(value: Any) -> str:
    if isinstance(value, str):
        return repr(value) if "'" in value or '"' in value else f'"{repr(value)[1:-1]}"'
    if isinstance(value, dict):
        return _bracketed("{", [f"{literal(key)}: {literal(item)}" for key, item in value.items()], "}")
    if isinstance(value, list | tuple):
        return _bracketed("[", [literal(item) for item in value], "]")
    if isinstance(value, jinja2.Undefined):
        return str(value)  # raises, naming what the template lacks
    return repr(value)


def _bracketed(opening: str, items: list[str], closing: str) -> str:
    if len(line := ", ".join(items)) <= _WIDTH - 16:
        return opening + line + closing
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > _WIDTH:
            lines.append("")
        lines[-1] += item + ", "
    body = "".join("\n" + line.rstrip() for line in lines).replace("\n", "\n    ")
    return f"{opening}{body}\n{closing}"


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ASSETS / "export"),
    finalize=literal,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def source_from(template: str, **values: Any) -> str:
    """A template imports a name where it uses it. The imports are then gathered at its line `# imports`."""
    text = TEMPLATES.get_template(template).render(values)
    modules, names = set(), defaultdict(set)
    for module, origin, imported in _IMPORT.findall(text):
        if module:
            modules.add(module)
        else:
            names[origin].update(imported.split(", "))
    lines = [f"import {module}\n" for module in sorted(modules)]
    lines += [f"from {origin} import {', '.join(sorted(names[origin]))}\n" for origin in sorted(names)]
    standard = [line for line in lines if line.split()[1] in sys.stdlib_module_names]
    imports = "".join([*standard, "\n", *(line for line in lines if line not in standard)])
    return _IMPORT.sub("", text).replace("\n# imports\n", "\n" + imports, 1)
