"""Whose work a browser gets."""

import hmac
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from lab.classroom.credentials import digest_of
from lab.classroom.hosting import HOSTING
from lab.classroom.members import Member
from lab.classroom.room import Classroom
from lab.classroom.school import current_school
from lab.classroom.teachers import OWNING_TEACHER
from lab.i18n.text import translated
from lab.notices import UserError
from lab.server.cookie import cookie_for, token_of
from lab.server.instance import owner_key, proves_ownership
from lab.workspace.sessions import hand_over, session_for
from lab.workspace.user import OWNER, UserSession
from lab.workspace.workspace import Workspace

GUEST = "guest-"


def member_for(token: str | None) -> Member | None:
    """The teacher or learner whose browser has that token."""
    if token and not HOSTING.members_only and hmac.compare_digest(token, owner_key()):
        return OWNING_TEACHER
    return school.member(token) if (school := current_school()) else None


def room_of(member: Member | None) -> Classroom | None:
    """A learner's class, or the one that a teacher has selected."""
    return school.room_of(member) if (school := current_school()) and member else None


def taught_by(token: str | None) -> list[Classroom]:
    """Empty for a learner. `AuthMiddleware` has already refused a teacher whose connection others could read."""
    member = member_for(token)
    return school.classes_of(member) if (school := current_school()) and member and member.teaches else []


def user_for(token: str) -> str:
    """Where no sign-in is asked for, any other browser has work of its own. Empty for nobody."""
    if member := member_for(token):
        return member.user
    if HOSTING.demo and (visitor := HOSTING.demo.visitor(token)):
        return visitor.session.user
    return "" if HOSTING.members_only else GUEST + digest_of(token)


def active_session(token: str) -> UserSession:
    """With their training and models back, if they were away. It uses the store, so not on the event loop."""
    (session := session_for(user_for(token))).set_away(False)
    return session


def active_workspace(token: str, key: str) -> Workspace:
    """That project of theirs, or else the one that they have open."""
    session = active_session(token)
    return session.workspace(key if session.exists(key) else session.active)


async def open_as_owner(request: Request) -> Response:
    """What this browser has made so far joins the owner's work."""
    headers = {"Cache-Control": "no-store"}
    if not HOSTING.members_only and proves_ownership(request.query_params.get("key", "")):
        if (token := token_of(request)) and (user := user_for(token)) != OWNER:
            with suppress(UserError):  # it then stays in the store, as the guest's
                await run_in_threadpool(hand_over, user, OWNER)
        headers["Set-Cookie"] = cookie_for(request, owner_key())
    return RedirectResponse("/", 303, headers)


def save_status(request: Request) -> Response:
    """`who` changes when the browser signs in anew. Its open tabs still act as the earlier user, and must reload."""
    token = token_of(request) or ""
    error = translated(session_for(user_for(token)).save_error) if token else ""
    return JSONResponse({"error": error, "who": digest_of(token)[:8]}, headers={"Cache-Control": "no-store"})
