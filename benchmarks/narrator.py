"""How often the narrator's sentence is true of fresh rows, and whether it agrees with the verdict."""

from collections import Counter

from lab.experiment.narrator import narrate
from tests.experiment.narrator_cases import OTHER_DATA, OTHER_MODELS, cases, watched
from tests.kit import examined

_WITHOUT_CLAIMS = ("begun", "fitted", "unchecked", "few-rows")
_WARNINGS = ("too-sure", "memorising", "only-memorising", "too-large", "overshot", "stuck", "fitted-guessing")


def main() -> None:
    said, true, verdicts = Counter[str](), Counter[str](), Counter[str]()
    runs = sound = accused = most_changes = 0
    for spec in [*cases(7000), *cases(8000, OTHER_DATA, OTHER_MODELS)]:  # the rules were chosen on other runs
        seen = watched(spec)
        runs, most_changes = runs + 1, max(most_changes, len(seen.story) - 1)
        for _step, kind, holds in seen.claims():
            if kind not in _WITHOUT_CLAIMS:
                said[kind] += 1
                true[kind] += holds
        if seen.is_sound:
            sound, accused = sound + 1, accused + any("memorising" in kind for kind, _step in seen.story)
        if (ending := narrate(seen.run, seen.run.step).kind) in _WARNINGS:
            verdicts[f"{ending}, and the verdict is {examined(spec)[1].code}"] += 1
    print(f"True at {true.total()} of {said.total()} checked steps of {runs} runs")
    for kind, count in said.most_common():
        print(f"  {kind}: {true[kind]} of {count}")
    print(f"Of {sound} sound runs, {accused} are ever called memorising")
    print(f"The sentence changes at most {most_changes} times in a run")
    for outcome, count in sorted(verdicts.items()):
        print(f"  ends as {outcome}: {count}")
