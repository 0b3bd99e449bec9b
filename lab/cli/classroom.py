"""Starting the lab for classes or as a public demo, and saying how everyone gets in."""

import json
from contextlib import suppress

import segno

from lab.classroom.addresses import own_addresses
from lab.classroom.demo import Demo, DemoLimits
from lab.classroom.hosting import HOSTING
from lab.classroom.room import Classroom
from lab.classroom.school import School, open_school
from lab.classroom.teachers import OWNING_TEACHER
from lab.data_folder import data_folder
from lab.i18n.terminal import say
from lab.i18n.text import joined, msg, nmsg
from lab.notices import UserError, listed
from lab.server.isolation import MEMBER_HEADER
from lab.server.prefix import serve_at, site_path

STREAMLIT_FLAGS = (
    f"--server.trustedUserHeaders={json.dumps({MEMBER_HEADER: 'member'})}",
    "--server.baseUrlPath=",  # AuthMiddleware matches routes by their paths
)
DEMO_FLAGS = (*STREAMLIT_FLAGS, "--server.maxMessageSize=25")  # MB that anyone can make the server hold


def _addresses(local: str, port: int, everywhere: bool, public_url: str | None) -> list[str]:
    """Empty if the computer is on no network."""
    if public_url:
        return [serve_at(public_url)]
    return [f"http://{each}:{port}" for each in (own_addresses() if everywhere else [local])]


def open_demo(local: str, port: int, everywhere: bool, public_url: str | None, limits: list[str]) -> None:
    chosen = {name: value for name, _, value in (each.partition("=") for each in limits)}
    if unknown := sorted(chosen.keys() - DemoLimits.controls()):
        choices = msg("Choose from: {choices}.", choices=", ".join(DemoLimits.controls()))
        raise UserError(joined([msg("There is no limit called {name}.", name=listed(unknown)), choices]))
    demo = Demo(DemoLimits().changed(**chosen))
    HOSTING.addresses = _addresses(local, port, everywhere, public_url) or [f"http://{local}:{port}"]
    HOSTING.members_only, HOSTING.demo = True, demo
    demo.start()
    say(
        "",
        msg("The demo is open to anyone at {address}", address=HOSTING.addresses[0]),
        msg("Its limits: {limits}", limits=" ".join(f"{name}={value}" for name, value in demo.limits)),
        "",
        indent="  ",
    )


def open_classroom(local: str, port: int, everywhere: bool, public_url: str | None) -> str:
    """Returns the path that signs the owner in as a teacher."""
    found, own = _addresses(local, port, everywhere, public_url), f"http://{local}:{port}"
    HOSTING.members_only, HOSTING.addresses, school = True, found or [own], open_school()
    teacher_path = f"/teacher?key={school.teachers.owner_key}"
    print()
    if room := _owners_class(school):
        _show_invitation(room, *HOSTING.addresses)
    say(
        *([] if found else [msg("This computer is on no network. Connect it, then start the lab again.")]),
        "",
        msg("The teacher's link. Do not share it:"),
        (found[0] if found and found[0].startswith("https:") else own + site_path("")) + teacher_path,
        "",
        msg("Records and everyone's work are kept in {folder}. Ctrl+C stops the lab.", folder=data_folder()),
        "",
        indent="  ",
    )
    return teacher_path


def _owners_class(school: School) -> Classroom | None:
    """The one that she used last. A first one is made, unless this is a server for teachers with keys."""
    rooms = [school.room_of(OWNING_TEACHER), *school.classes_of(OWNING_TEACHER)]
    if room := next((each for each in rooms if each and not each.ended), None):
        school.teachers.select(OWNING_TEACHER, room.id)
        return room
    return None if school.teachers.listing() else school.add_class(OWNING_TEACHER)


def _show_invitation(room: Classroom, address: str, *others: str) -> None:
    with suppress(UnicodeEncodeError):  # not every terminal has the block characters; the Class page shows it too
        segno.make(room.invitation_link(address), error="l").terminal(compact=True, border=2)
    lines = [
        msg(
            "Learners scan the QR code, or open  {address}\nand give the join code              {code}",
            address=address,
            code=room.code,
        )
    ]
    if others:
        lines.append(msg("If that does not answer, try        {addresses}", addresses=", ".join(others)))
    lines.append(msg("That code is for {name}, which the teacher's link opens.", name=room.title))
    if count := len(room.learners):
        lines.append(
            nmsg(
                "The last class continues, with {count:,} learner.",
                "The last class continues, with {count:,} learners.",
                count,
            )
        )
    say("", *lines, indent="  ")
