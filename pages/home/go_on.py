"""Where someone who returns was last."""

from typing import NamedTuple
from urllib.parse import urlencode

from lab.experiment.presets import FIRST_EXPERIMENT
from lab.experiment.spec import Spec
from lab.i18n.text import _, joined, translated
from lab.lessons.catalog import load_lessons
from lab.notices import shortened
from lab.workspace.user import UserSession
from pages.shared.sitemap import SITEMAP


class Place(NamedTuple):
    address: str
    description: str


def is_recipe(spec: Spec) -> bool:
    """Also after Train further, which only adds epochs."""
    first = FIRST_EXPERIMENT
    return spec.scoring == first.scoring and spec.shared_steps(first) >= first.model.steps


def last_place(session: UserSession) -> Place | None:
    """None for a newcomer."""
    visits, project = session.answers.project.visits, session.workspace(session.active).project
    if (key := visits.query.get("lesson")) and (lesson := load_lessons()[0].get(key)):
        step = session.answers.project.notebook.places.get(key, 1)
        where = _("{lesson}, step {step}", lesson=lesson.title, step=step)
        return Place(f"lessons?{urlencode({'lesson': key, 'step': step})}", where)
    if visits.page not in SITEMAP or not (visits.page or not is_recipe(project.spec)):
        return None
    address, name = visits.page or "train", project.name or translated(project.spec.data.name)
    return Place(address, joined([shortened(name, 40), SITEMAP[address].title], " · "))
