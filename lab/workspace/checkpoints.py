"""A bounded set of checkpoints. Any step between two of them is reached by replay."""

from collections.abc import Container
from itertools import pairwise

from lab.experiment.bench import Checkpoint

MOST_CHECKPOINTS = 120
MOST_BYTES = 80_000_000


class Checkpoints:
    def __init__(self) -> None:
        self._by_step = {0: Checkpoint()}

    def __len__(self) -> int:
        return len(self._by_step)

    def at_or_before(self, step: int) -> Checkpoint:
        kept = self._by_step
        return kept.get(step) or kept[max(earlier for earlier in kept if earlier <= step)]

    def add(self, checkpoint: Checkpoint, pinned: Container[int | None] = ()) -> None:
        """Makes room by dropping those whose neighbours are closest, which keeps the rest evenly spread."""
        kept = self._by_step | {checkpoint.step: checkpoint}  # swapped in whole, as other threads read it
        while len(kept) > MOST_CHECKPOINTS or sum(len(each.state) for each in kept.values()) > MOST_BYTES:
            gaps = [
                (after - before, step)
                for (before, step), (_, after) in pairwise(pairwise(sorted(kept)))
                if step != checkpoint.step and step not in pinned
            ]
            if not gaps:
                break
            del kept[min(gaps)[1]]
        self._by_step = kept

    def only(self, steps: Container[int]) -> "Checkpoints":
        fewer = Checkpoints()
        fewer._by_step |= {step: checkpoint for step, checkpoint in self._by_step.items() if step in steps}
        return fewer
