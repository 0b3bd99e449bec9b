"""The teacher's own data, sent with an experiment. It is stored once for the class, and decoded once."""

from functools import lru_cache

from lab.classroom.credentials import digest_of
from lab.classroom.records import Records
from lab.data.dataset import Source
from lab.experiment.spec import Spec
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.sharing import saved


def handout_digest(data: Source) -> str:
    """The same for data with mostly the same rows."""
    return digest_of(str(data.identity))


def store_handout(records: Records, class_id: int, spec: Spec) -> str:
    """Returns its digest. Nothing else of the teacher's project is in it."""
    digest = handout_digest(spec.data)
    records.ask("REPLACE INTO handouts VALUES (?, ?, ?)", class_id, digest, saved.save(Project(spec)))
    return digest


def was_handed_out(records: Records, class_id: int, data: Source) -> bool:
    return bool(records.ask("SELECT 1 FROM handouts WHERE class = ? AND digest = ?", class_id, handout_digest(data)))


@lru_cache(maxsize=4)
def data_sent_with(records: Records, sending: int) -> list[Source]:
    rows = records.ask(
        "SELECT content FROM handouts JOIN sendings USING (class) WHERE id = ? AND digest = handout", sending
    )
    return [saved.load(Upload("handout" + saved.SUFFIX, content, saved.MOST_BYTES)).spec.data for [content] in rows]
