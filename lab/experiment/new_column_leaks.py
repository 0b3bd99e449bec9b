"""How new columns can give the target away. Each is also checked alone, as any column is."""

from collections.abc import Sequence

from lab.columns.formulas import find_formula
from lab.columns.leaks import find_leaks, leak_sample, likeliest_columns
from lab.columns.recipes import made_from, needed_for
from lab.data.dataset import Dataset
from lab.data.new_columns import recipes_of
from lab.i18n.text import Message, msg, nmsg
from lab.notices import listed

Leaks = dict[tuple[str, ...], Message]  # features that give the target away together, and how


def with_new_columns(leaks: Leaks, dataset: Dataset) -> Leaks:
    """`leaks` are those found so far. This reads no test row."""
    if not (recipes := list(recipes_of(dataset).values())):
        return leaks
    assert dataset.every_column is not None and dataset.open_rows is not None
    features, classifies = list(dataset.rows.features), bool(dataset.classes)
    positions = dataset.open_rows[leak_sample(len(dataset.open_rows))]
    rows, targets, leaks = dataset.every_column.iloc[positions], dataset.rows.targets[positions], dict(leaks)

    def unsuspected(names: list[str]) -> tuple[str, ...]:
        named = {name for group in leaks for name in group}
        return tuple(name for name in names if name in features and name not in named)

    def pass_on(origins: Sequence[str]) -> None:
        for name in unsuspected(made_from(set(origins) - set(dataset.trusted), recipes)):
            sources = [source for source in needed_for([name], recipes) if source in origins]
            leaks[name,] = msg("It is made from {columns}, and so can reveal the target.", columns=listed(sources))

    target_sources = needed_for([dataset.target], recipes)
    leaks = {names: how for names, how in leaks.items() if not set(names) <= set(target_sources)}
    if used := unsuspected(target_sources):
        leaks[used] = nmsg("The target is made from it.", "The target is made from them.", len(used))
    # A source that is left out is no feature, so no other check has seen it.
    hidden = [name for name in needed_for(features, recipes) if name not in (*features, *target_sources)]
    hidden_leaks = list(find_leaks(rows[hidden], targets, classifies))
    for origins in (target_sources, hidden_leaks, *leaks):
        pass_on(origins)

    new = {recipe.name for recipe in recipes}
    sources = [name for name in hidden if name not in hidden_leaks and name not in new]
    originals = [name for name in features if name not in new]
    # The file's own columns go first, or a new column could drag its innocent sources into a formula.
    for candidates, extra, needed in ((originals, sources, set(sources)), (features, [], new)):
        amounts = rows[[*unsuspected(candidates), *extra]].select_dtypes(float)
        if needed.isdisjoint(amounts):
            continue
        parts = find_formula(likeliest_columns(amounts, targets, classifies), targets, classifies)
        if not needed.isdisjoint(parts):
            group = unsuspected([*dict.fromkeys([*parts, *made_from(parts, recipes)])])
            leaks |= {group: msg("The target can be calculated from them.")} if group else {}
    return leaks
