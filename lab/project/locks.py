"""Controls that a teacher has hidden or locked in a link."""

from collections.abc import Container
from dataclasses import dataclass

from lab.i18n.text import msg
from lab.notices import UserError
from lab.prepare.split import SplitPlan
from lab.settings import Settings

KIND = "kind"  # stands for the choice of a data set or a model itself
_PARTS = {"data": msg("the data"), "model": msg("the model")}  # those that come in several kinds
_FOUND_BY_CHECKS = ("basis", "column", "pieces", "drops_column", "found", "give_aways", "own_folders")


@dataclass(frozen=True)
class Locks:
    """Each name is a whole part, such as 'model', or one setting, such as 'model.depth'. Hidden ones are locked too."""

    hidden: frozenset[str] = frozenset()
    locked: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.hidden or self.locked)

    def hides(self, part: str, name: str) -> bool:
        return not self.hidden.isdisjoint((part, f"{part}.{name}"))

    def is_locked(self, part: str, name: str) -> bool:
        return self.hides(part, name) or not self.locked.isdisjoint((part, f"{part}.{name}"))

    def among(self, names: Container[str]) -> "Locks":
        return Locks(*(frozenset(name for name in each if name in names) for each in (self.hidden, self.locked)))

    def check(self, part: str, old: Settings, new: Settings) -> None:
        if type(old) is not type(new):  # that would change every setting
            changed = dict.fromkeys((KIND, *old.controls()), _PARTS[part])
        else:
            changed = {
                n: msg("'{name}'", name=c.label)
                for n, c in new.controls().items()
                if getattr(old, n) != getattr(new, n)
            }
        follows_data = _FOUND_BY_CHECKS if isinstance(new, SplitPlan) and new.by == "random" else ("give_aways",)
        for name, label in changed.items():
            if name not in ("earlier_rates", *follows_data) and self.is_locked(part, name):
                text = msg(
                    "The link that you opened locks {setting}. You can remove its locks on the Share page.",
                    setting=label,
                )
                raise UserError(text)
