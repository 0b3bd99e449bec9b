"""The teacher's own data, sent with an experiment. It is stored once for the class, and decoded once."""

from functools import lru_cache

from lab.classroom.credentials import digest_of
from lab.classroom.records import Records
from lab.data.dataset import Source
from lab.experiment.spec import Spec
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.sharing import saved


def store_handout(records: Records, class_id: int, spec: Spec) -> str:
    """Returns its digest. Nothing else of the teacher's project is in it."""
    digest = digest_of(str(spec.data.identity))
    records.ask("REPLACE INTO handouts VALUES (?, ?, ?)", class_id, digest, saved.save(Project(spec)))
    return digest


@lru_cache(maxsize=4)
def data_sent_with(records: Records, sending: int) -> list[Source]:
    rows = records.ask(
        "SELECT content FROM handouts JOIN sendings USING (class) WHERE id = ? AND digest = handout", sending
    )
    return [saved.load(Upload("handout" + saved.SUFFIX, content, saved.MOST_BYTES)).spec.data for [content] in rows]
