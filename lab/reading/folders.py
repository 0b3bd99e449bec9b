"""A zip with one folder for each class."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, TypeVar

from lab.i18n.text import joined, msg, nmsg
from lab.notices import Notice, UserError, listed
from lab.reading import limits
from lab.reading.upload import Upload, path_parts

T = TypeVar("T")
_PART_WORDS = {"training": "train(ing)?", "validation": "(val(id(ation)?)?|dev)", "test": "test(ing)?"}
_PART_FOLDERS = {part: re.compile(rf"(?<![a-z]){word}(set|data)?(?![a-z])") for part, word in _PART_WORDS.items()}


def part_named(folder: str) -> str:
    """The part of a split that a folder is named for. Empty for any other folder."""
    return next((part for part, pattern in _PART_FOLDERS.items() if pattern.search(folder.casefold())), "")


def read_folders(
    upload: Upload, suffixes: tuple[str, ...], read: Callable[[str, bytes], T], kind: Literal["picture", "text"]
) -> tuple[dict[str, T], list[str], tuple[Notice, ...]]:
    """What `read` makes of each file, by its path; each one's class; and which files were left out."""
    archive, names = upload.archive()
    names = [name for name in names if name.lower().endswith(suffixes)]
    if kind == "picture":
        limits.check(pictures=len(names))
    if not (classes := _classes(names)):
        raise UserError(
            msg("{file} has only one class. Put each class in its own folder, and zip those folders.", file=upload.name)
        )
    contents, unread, too_large = {}, [], {}
    for name in classes:
        try:
            with upload.read_as(kind):
                contents[name] = read(name, archive.read(name))
        except limits.OverLimit as error:
            too_large[name] = error.text
        except UserError:
            unread.append(name)
    if not contents:
        names_shown = listed(unread, 2)
        none = (
            msg("None of the pictures in {file} can be read: {names}.", file=upload.name, names=names_shown)
            if kind == "picture"
            else msg("None of the texts in {file} can be read: {names}.", file=upload.name, names=names_shown)
        )
        raise UserError(next(iter(too_large.values()), none))
    notices = _left_out_notices(unread, [name for name in names if name not in classes], too_large)
    return contents, [classes[name] for name in contents], tuple(notices)


def _left_out_notices(unread: list[str], classless: list[str], too_large: Mapping[str, str]) -> Iterator[Notice]:
    if unread:
        text = nmsg(
            "{count:,} file is left out, because the lab cannot read it: {names}.",
            "{count:,} files are left out, because the lab cannot read them: {names}.",
            len(unread),
            names=listed(unread),
        )
        yield Notice("unreadable", "warning", text)
    if classless:
        text = nmsg(
            "{count:,} file is left out, because it is not in the folder of a class: {names}.",
            "{count:,} files are left out, because they are not in the folder of a class: {names}.",
            len(classless),
            names=listed(classless),
        )
        yield Notice("no-class", "warning", text)
    if too_large:
        text = nmsg(
            "{count:,} file is left out, because it is too large: {names}.",
            "{count:,} files are left out, because they are too large: {names}.",
            len(too_large),
            names=listed(too_large),
        )
        yield Notice("too-large", "warning", joined([text, next(iter(too_large.values()))]))


def _classes(names: list[str]) -> dict[str, str]:
    """Each file's folder, at the first level where the folders differ other than as training and test rows do."""
    folders = {name: path_parts(unicodedata.normalize("NFC", name))[:-1] for name in names}
    alike: dict[str, str] = {}
    for level in range(max(map(len, folders.values()), default=0)):
        labels = {name: parts[level] for name, parts in folders.items() if len(parts) > level}
        spellings = {label.casefold(): label for label in labels.values()}
        if len(spellings) < 2:
            continue
        classes = {name: spellings[label.casefold()] for name, label in labels.items()}
        if "" in (named := set(map(part_named, spellings))):
            return classes
        if len(named) == 1:  # 'web dev' and 'game dev' are classes, unless they have classes inside them
            alike = classes
    return alike
