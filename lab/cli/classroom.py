"""Opening the lab to a class, and telling the teacher how everyone gets in."""

import json
from contextlib import suppress

import segno

from lab.classroom.addresses import own_addresses
from lab.classroom.hosting import set_classroom
from lab.classroom.records import Records, records_path
from lab.classroom.room import Classroom
from lab.i18n.terminal import say
from lab.i18n.text import msg, nmsg
from lab.server.auth import MEMBER_HEADER
from lab.server.prefix import serve_at
from lab.workspace.pool import POOL

STREAMLIT_FLAGS = (
    f"--server.trustedUserHeaders={json.dumps({MEMBER_HEADER: 'member'})}",
    "--server.baseUrlPath=",  # AuthMiddleware matches routes by their paths
)


def open_classroom(local: str, port: int, everywhere: bool, public_url: str | None) -> str:
    """Returns the path that signs the teacher in."""
    found = own_addresses() if everywhere else [local]
    addresses = [serve_at(public_url)] if public_url else [f"http://{each}:{port}" for each in found or [local]]
    set_classroom(room := Classroom(Records(records_path()), POOL.for_user(), addresses))
    teacher_path = f"/teacher?key={room.teacher_key}"

    print()
    with suppress(UnicodeEncodeError):  # not every terminal has the block characters; the Class page shows it too
        segno.make(room.invitation_link, error="l").terminal(compact=True, border=2)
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
