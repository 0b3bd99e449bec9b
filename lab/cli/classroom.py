"""Opening the lab to a class, and telling the teacher how everyone gets in."""

import json
from contextlib import suppress

import segno

from lab.classroom.addresses import own_addresses
from lab.classroom.hosting import HOSTING
from lab.classroom.school import open_school
from lab.classroom.teachers import OWNING_TEACHER
from lab.i18n.terminal import say
from lab.i18n.text import msg, nmsg
from lab.server.auth import MEMBER_HEADER
from lab.server.prefix import serve_at

STREAMLIT_FLAGS = (
    f"--server.trustedUserHeaders={json.dumps({MEMBER_HEADER: 'member'})}",
    "--server.baseUrlPath=",  # AuthMiddleware matches routes by their paths
)


def open_classroom(local: str, port: int, everywhere: bool, public_url: str | None) -> str:
    """Returns the path that signs the teacher in."""
    found = own_addresses() if everywhere else [local]
    addresses = [serve_at(public_url)] if public_url else [f"http://{each}:{port}" for each in found or [local]]
    HOSTING.members_only, HOSTING.addresses, school = True, addresses, open_school()
    if not (room := school.room_of(OWNING_TEACHER)) or room.ended:
        room = next((each for each in school.classes_of(OWNING_TEACHER) if not each.ended), None)
        room = room or school.add_class(OWNING_TEACHER)
    teacher_path = f"/teacher?key={school.teachers.owner_key}"

    print()
    with suppress(UnicodeEncodeError):  # not every terminal has the block characters; the Class page shows it too
        segno.make(room.invitation_link(addresses[0]), error="l").terminal(compact=True, border=2)
    resumed = nmsg(
        "The last class continues, with {count:,} learner.",
        "The last class continues, with {count:,} learners.",
        len(room.learners),
    )
    lines = [
        msg(
            "Learners scan the QR code, or open  {address}\nand give the join code              {code}",
            address=addresses[0],
            code=room.code,
        ),
        *(
            [msg("If that does not answer, try        {addresses}", addresses=", ".join(addresses[1:]))]
            if addresses[1:]
            else []
        ),
        *([] if found else [msg("This computer is on no network. Connect it, then start the lab again.")]),
        "",
        msg("The teacher's link. Do not share it:"),
        f"{addresses[0] if public_url else f'http://{local}:{port}'}{teacher_path}",
        "",
        *([resumed] if room.learners else []),
        msg("Records and everyone's work are kept in {folder}. Ctrl+C stops the lab.", folder=room.records.path.parent),
    ]
    say("", *lines, "", indent="  ")
    return teacher_path
