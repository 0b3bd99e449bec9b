"""The join form and the teacher's link: all that a browser can reach before it has joined the class."""

import re
from collections.abc import Callable
from functools import partial
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response

from lab.classroom.credentials import LONGEST_NICKNAME, LoginRateLimit, matches, new_key
from lab.classroom.members import Member
from lab.classroom.room import Classroom
from lab.classroom.school import School
from lab.i18n.language import negotiated, using_language
from lab.i18n.templates import render_html
from lab.i18n.text import _, msg
from lab.notices import UserError
from lab.server.cookie import cookie_for
from lab.server.prefix import site_path

PATHS = ("/join", "/teacher")
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")
_FIELDS = ("code", "key", "nickname", "then", "form", "personal")
_LONGEST_FORM = 20_000  # it may carry a link to an experiment
_WRONG_CODE = msg("That is not this class's code. Look at your teacher's screen again.")
_WRONG_PERSONAL_CODE = msg("That is nobody's personal code in this class. Ask your teacher for yours.")
_OLD_INVITATION = msg("This link is for another class. Type the code from your teacher's screen.")
_OLD_TEACHER_LINK = msg("The teacher's link changes at every start. Use the one that the terminal shows now.")
_TOO_MANY = msg("Too many wrong codes came from here. Wait a few seconds, or scan the QR code.")


class Login:
    def __init__(self, school: School) -> None:
        self._school, self._limit = school, LoginRateLimit()

    async def respond(self, request: Request, member: Member | None) -> Response:
        with using_language(negotiated(request.headers.get("accept-language", ""))):
            return await self._respond(request, member)

    async def _respond(self, request: Request, member: Member | None) -> Response:
        path, key = request.scope["path"], request.query_params.get("key", "")
        if path == "/teacher":
            if member and member.teaches:
                return RedirectResponse("/class", 303)
            if matches(key, self._school.teachers.owner_key):
                return _sign_in(request, await run_in_threadpool(self._school.teachers.admit_owner), "/class")
            return _form(403, _OLD_TEACHER_LINK)
        if member:
            return RedirectResponse("/", 303)
        if path != "/join":
            if "text/html" not in request.headers.get("accept", ""):
                return PlainTextResponse(_("Join the class first."), 403)
            return _form(403, then=f"{path}?{request.url.query}".rstrip("?"))
        if request.method == "POST":
            return await self._join(request)
        if self._school.with_invitation(key):
            return _form(200, key=key)
        return _form(403, _OLD_INVITATION) if key else _form(200)

    async def _join(self, request: Request) -> Response:
        posted = await _read_form(request)
        fields = {name: posted.get(name, "") for name in _FIELDS}
        then = fields["then"] if _LOCAL_PATH.fullmatch(fields["then"]) else "/"
        address, invited = request.client.host if request.client else "", self._school.with_invitation(fields["key"])
        if not invited:
            fields["key"] = ""
        # The QR code's key is too long to guess, so it skips the limit, which a shared address may have used up.
        if (fields["personal"] or not invited) and not self._limit.allows(address):
            return _form(429, _TOO_MANY, **fields)
        # Nothing is awaited until a wrong code is counted.
        if not (admit := self._admission(fields, invited)):
            self._limit.record_failure(address)
            return _form(403, _WRONG_PERSONAL_CODE if fields["personal"] else _WRONG_CODE, **fields)
        try:
            return _sign_in(request, await run_in_threadpool(admit), then)
        except UserError as error:
            return _form(400, error.text, **fields)

    def _admission(self, fields: dict[str, str], invited: Classroom | None) -> Callable[[], str] | None:
        """What signs this browser in and gives its token. A personal code is easily typed into the wrong box."""
        for each in self._school.running:
            if learner := each.roster.with_code(fields["personal"] or fields["code"]):
                return partial(each.roster.readmit, learner)
        if not fields["personal"] and (room := invited or self._school.with_code(fields["code"])):
            return partial(room.roster.admit, fields["nickname"], fields["form"])
        return None


async def _read_form(request: Request) -> dict[str, str]:
    """Read with a limit, because anyone on the network can send this."""
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > _LONGEST_FORM:
                return {}
    except ClientDisconnect:
        return {}
    return dict(parse_qsl(body.decode(errors="replace")))


def _form(status: int, error: str = "", **fields: str) -> Response:
    texts = {name: fields.get(name, "") for name in _FIELDS} | {"form": new_key()}
    page = render_html("class/join.html", action=site_path("/join"), error=error, longest=LONGEST_NICKNAME, **texts)
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


def _sign_in(request: Request, token: str, then: str) -> Response:
    return RedirectResponse(then, 303, {"Set-Cookie": cookie_for(request, token), "Cache-Control": "no-store"})
