"""Whether this server hosts a class. The launcher decides, before the first request."""

from lab.classroom.room import Room

_room: Room | None = None


def host(room: Room | None) -> None:
    global _room
    _room = room


def hosted() -> Room | None:
    return _room
