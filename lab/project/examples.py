"""The photos or sentences that a learner collects in the studio, class by class."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, get_args

from lab.data.collection import MOST_EXAMPLES, Example, checksum, with_turns
from lab.data.dataset import Medium
from lab.i18n.text import Message, msg, nmsg
from lab.notices import UserError, listed

SetName = Literal["photos", "sentences", "fooling_photos", "fooling_sentences"]  # the project's fields
SET_NAMES: tuple[SetName, ...] = get_args(SetName)
MOST_CLASSES, LONGEST_NAME = 20, 40
_MOST_MERGED_CLASSES = 5 * MOST_CLASSES
MOST_IN_A_CLASS = {"photos": 1000, "sentences": 2500}
MOST_IN_ALL = {"photos": 3000, "sentences": 5000}


def kind_of_set(name: SetName) -> Medium:
    return "photos" if name.endswith("photos") else "sentences"


def example_of(label: str, content: bytes | str, group: str = "") -> Example:
    if isinstance(content, bytes):
        return Example(label=label, group=group, photo=content)
    return Example(label=label, group=group, text=content)


@dataclass(frozen=True)
class ExampleSet:
    """A class may be empty. No class holds the same photo or sentence twice."""

    classes: tuple[str, ...] = ()
    examples: tuple[Example, ...] = ()

    @cached_property
    def version(self) -> str:
        parts = self.classes, checksum(self.examples)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    @cached_property
    def group_counts(self) -> Counter[str]:
        """For each class: its recordings and single examples."""
        return Counter(label for label, _group in {(each.label, each.group or each.digest) for each in self.examples})

    @cached_property
    def in_several_classes(self) -> list[list[Example]]:
        """For each photo or sentence that is in more than one class, its copies."""
        copies = defaultdict[str, list[Example]](list)
        for example in self.examples:
            copies[example.digest].append(example)
        return [each for each in copies.values() if len(each) > 1]

    def would_mix_with(self, other: "ExampleSet") -> bool:
        """Whether `merged` would give examples that neither has had together."""
        own, theirs = ({(each.label, each.digest) for each in side.examples} for side in (self, other))
        return not (own <= theirs or theirs <= own)

    @cached_property
    def photos(self) -> dict[str, bytes]:
        """By their digests."""
        return {example.digest: example.photo for example in self.examples if example.photo}

    def with_class(self, name: str) -> "ExampleSet":
        if len(self.classes) >= MOST_CLASSES:
            raise UserError(msg("The studio holds at most {most} classes.", most=MOST_CLASSES))
        self._check_name(name)
        return replace(self, classes=(*self.classes, name))

    def with_renamed(self, old: str, new: str) -> "ExampleSet":
        self.check_class(old)
        self._check_name(new, old)
        return self.relabelled(old, new)

    def relabelled(self, old: str, new: str) -> "ExampleSet":
        """If there is a class `new` already, the two become one."""
        if old == new or old not in self.classes:
            return self
        classes = tuple(dict.fromkeys(new if name == old else name for name in self.classes))
        return _without_copies(classes, (e.changed(label=new) if e.label == old else e for e in self.examples))

    def without_class(self, name: str) -> "ExampleSet":
        classes = tuple(each for each in self.classes if each != name)
        return ExampleSet(classes, tuple(example for example in self.examples if example.label != name))

    def with_added(self, examples: Iterable[Example]) -> "ExampleSet":
        """As many as fit. `sorted_out` says why the others do not."""
        fitting, _reasons = self.sorted_out(examples)
        if not fitting:
            return self
        classes = tuple(dict.fromkeys((*self.classes, *(example.label for example in fitting))))
        return ExampleSet(classes, with_turns((*self.examples, *fitting)))

    def sorted_out(self, examples: Iterable[Example]) -> tuple[list[Example], list[Message]]:
        """Those that can be added, and the reasons against the others."""
        known = {(example.label, example.digest) for example in self.examples}
        counts, classes = Counter(example.label for example in self.examples), set(self.classes)
        fitting, reasons, copies = list[Example](), dict[Message, None](), 0
        for example in examples:
            label, kind = example.label, "photos" if example.photo else "sentences"
            if (label, example.digest) in known:
                copies += not example.group  # a slow camera repeats frames
            elif label not in classes and len(classes) >= MOST_CLASSES:
                reasons[msg("The studio holds at most {most} classes.", most=MOST_CLASSES)] = None
            elif len(self.examples) + len(fitting) >= MOST_IN_ALL[kind]:
                text = msg(
                    "The studio is full: it holds at most {most:,} examples. The rest were not added.",
                    most=MOST_IN_ALL[kind],
                )
                reasons[text] = None
            elif counts[label] >= MOST_IN_A_CLASS[kind]:
                reasons[_class_is_full(label, kind)] = None
            else:
                fitting.append(example)
                known.add((label, example.digest))
                classes.add(label)
                counts[label] += 1
        if copies:
            text = nmsg(
                "{count:,} example was in its class already, so it was not added again.",
                "{count:,} examples were in their class already, so they were not added again.",
                copies,
            )
            reasons[text] = None
        return fitting, list(reasons)

    def without(self, label: str, digests: Iterable[str]) -> "ExampleSet":
        chosen = self._places(label, digests)
        return replace(self, examples=tuple(each for place, each in enumerate(self.examples) if place not in chosen))

    def with_moved(self, label: str, digests: Iterable[str], to: str) -> "ExampleSet":
        """A frame stays in its recording's group, so it is never checked against that recording's other frames."""
        chosen = self._places(label, digests)
        if label == to or not chosen:
            return self
        moved = [self.examples[place].changed(label=to) for place in sorted(chosen)]
        kind = "photos" if moved[0].photo else "sentences"
        if len(moved) + sum(example.label == to for example in self.examples) > MOST_IN_A_CLASS[kind]:
            raise UserError(_class_is_full(to, kind))
        staying = (each for place, each in enumerate(self.examples) if place not in chosen)
        target = self if to in self.classes else self.with_class(to)
        return _without_copies(target.classes, (*staying, *moved))

    def merged(self, other: "ExampleSet") -> "ExampleSet":
        """With all of both, also beyond the limits, so that opening a saved file loses nothing."""
        both = _without_copies(tuple(dict.fromkeys(self.classes + other.classes)), self.examples + other.examples)
        if both._is_too_large:
            raise UserError(
                msg("Together, the two projects have too many classes or examples. Open the file in a new project.")
            )
        return both

    @property
    def _is_too_large(self) -> bool:
        return len(self.classes) > _MOST_MERGED_CLASSES or len(self.examples) > MOST_EXAMPLES

    def is_sound(self, kind: Medium) -> bool:
        """Whether the studio could have made it. One from a saved file may be anything."""
        names = set(self.classes)
        return (
            not self._is_too_large
            and len(names) == len(self.classes)
            and all(0 < len(name) <= 2 * LONGEST_NAME for name in names)  # a zip's alike names get a number
            and all(each.label in names and each.fits(kind) for each in self.examples)
            and len({(each.label, each.digest) for each in self.examples}) == len(self.examples)
        )

    def check_class(self, name: str) -> None:
        if name not in self.classes:
            raise UserError(msg("There is no class {name} any more.", name=listed([name])))

    def _places(self, label: str, digests: Iterable[str]) -> set[int]:
        wanted = set(digests)
        return {n for n, each in enumerate(self.examples) if each.label == label and each.digest in wanted}

    def _check_name(self, name: str, instead_of: str | None = None) -> None:
        if not 0 < len(name) <= LONGEST_NAME:
            raise UserError(msg("A class needs a name of 1 to {most} letters.", most=LONGEST_NAME))
        if any(each.casefold() == name.casefold() for each in self.classes if each != instead_of):
            raise UserError(msg("There is a class {name} already. Choose another name.", name=listed([name])))


def _class_is_full(label: str, kind: str) -> Message:
    return msg(
        "The class {name} is full: a class holds at most {most:,} examples. The rest were not added.",
        name=listed([label]),
        most=MOST_IN_A_CLASS[kind],
    )


def _without_copies(classes: tuple[str, ...], examples: Iterable[Example]) -> ExampleSet:
    first: dict[object, Example] = {}
    for example in examples:
        first.setdefault((example.label, example.digest), example)
    return ExampleSet(classes, tuple(first.values()))
