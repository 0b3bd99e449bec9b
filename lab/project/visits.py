"""Where a learner has been."""

from pydantic import BaseModel


class Visits(BaseModel, frozen=True):
    page: str = ""  # the address of the last page, other than Home
    query: dict[str, str] = {}  # which lesson and step, if it was a lesson
    seen: dict[str, str] = {}  # for each stage of the work, the key of what its pages last showed
