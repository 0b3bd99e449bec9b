"""Which data shares rows with which. What a class has been given cannot be a challenge's secret."""

from lab.classroom.records import Records
from lab.data.collection import Collection
from lab.data.dataset import Source


def origins_of(data: Source) -> set[str]:
    """Each is one line. A collection changes as it grows, so it is known by its examples."""
    if isinstance(data, Collection):
        return {each.digest for each in data.examples}
    return {str(data.identity)}


def note_given(records: Records, class_id: int, data: Source) -> None:
    records.write_all(("INSERT OR IGNORE INTO given_data VALUES (?, ?)", (class_id, each)) for each in origins_of(data))


def was_given(records: Records, class_id: int, data: Source) -> bool:
    given = records.ask("SELECT origin FROM given_data WHERE class = ?", class_id)
    return not origins_of(data).isdisjoint(origin for [origin] in given)
