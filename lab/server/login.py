"""The join form and the teacher's link: all that a browser can reach before it has joined the class."""

from collections.abc import Callable
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from lab.classroom.credentials import LONGEST_NICKNAME, LoginRateLimit, new_key
from lab.classroom.hosting import HOSTING
from lab.classroom.members import Member
from lab.classroom.room import Classroom
from lab.classroom.school import School
from lab.i18n.text import _, msg
from lab.notices import UserError
from lab.server.plain_pages import asked_path, local_path, plain_page, read_form, sign_in, wants_a_page
from lab.server.prefix import site_path
from lab.server.transport import is_private

PATHS = ("/join", "/teacher")
_FIELDS = ("code", "key", "nickname", "then", "form", "personal")
_WRONG_CODE = msg("That is not the code of a class here. Look at your teacher's screen again.")
_WRONG_PERSONAL_CODE = msg("That is nobody's personal code here. Ask your teacher for yours.")
_OLD_INVITATION = msg("This link no longer works. Type the code from your teacher's screen.")
_OLD_TEACHER_LINK = msg("The teacher's link changes at every start. Use the one that the terminal shows now.")
_WRONG_KEY = msg("That is no teacher's key. Check it, or ask for a new one.")
_OTHER_CLASS = msg("You are in another class in this browser. To go back to it later, you need its personal code.")
_TOO_MANY = msg("Too many wrong codes came from here. Wait a few seconds, or scan the QR code.")


class Login:
    def __init__(self, school: School) -> None:
        self._school, self._limit = school, LoginRateLimit()

    async def respond(self, request: Request, member: Member | None) -> Response:
        path, key = request.scope["path"], request.query_params.get("key", "")
        if path == "/teacher":
            return await self._teacher(request, member) if is_private(request) else _not_private()
        if path != "/join":
            if not wants_a_page(request):
                return PlainTextResponse(_("Join the class first."), 403)
            return _not_private() if member else _form(request, 403, then=asked_path(request))
        if request.method == "POST":
            return await self._join(request, member)
        invited = self._school.with_invitation(key)
        if member and _stays(request, member, invited):
            return RedirectResponse("/", 303)
        if invited:
            return _form(request, 200, _OTHER_CLASS if member and not member.teaches else "", key=key)
        return _form(request, 403, _OLD_INVITATION) if key else _form(request, 200)

    async def _teacher(self, request: Request, member: Member | None) -> Response:
        posted = await read_form(request) if request.method == "POST" else {}
        key = posted.get("key") or request.query_params.get("key", "")
        if key and (token := await run_in_threadpool(self._school.teachers.admit, key)):
            return sign_in(request, token, "/class")
        if member and member.teaches:
            return RedirectResponse("/class", 303)
        error = _WRONG_KEY if posted else _OLD_TEACHER_LINK if key else ""
        return plain_page("teacher", 403 if error else 200, error, action=site_path("/teacher"))

    async def _join(self, request: Request, member: Member | None) -> Response:
        posted = await read_form(request)
        fields = {name: posted.get(name, "") for name in _FIELDS}
        then = local_path(fields["then"])
        address, invited = request.client.host if request.client else "", self._school.with_invitation(fields["key"])
        if member and _stays(request, member, invited):
            return RedirectResponse("/", 303)
        if not invited:
            fields["key"] = ""
        # The QR code's key is too long to guess, so it skips the limit, which a shared address may have used up.
        if (fields["personal"] or not invited) and not self._limit.allows(address):
            return _form(request, 429, _TOO_MANY, **fields)
        # Nothing is awaited until a wrong code is counted.
        if not (admit := self._admission(fields, invited)):
            self._limit.record_failure(address)
            return _form(request, 403, _WRONG_PERSONAL_CODE if fields["personal"] else _WRONG_CODE, **fields)
        try:
            return sign_in(request, await run_in_threadpool(admit), then)
        except UserError as error:
            return _form(request, 400, error.text, **fields)

    def _admission(self, fields: dict[str, str], invited: Classroom | None) -> Callable[[], str] | None:
        """What signs this browser in and gives its token. A personal code is easily typed into the wrong box."""
        for each in self._school.running:
            if learner := each.roster.with_code(fields["personal"] or fields["code"]):
                return partial(each.roster.readmit, learner)
        if not fields["personal"] and (room := invited or self._school.with_code(fields["code"])):
            return partial(room.roster.admit, fields["nickname"], fields["form"])
        return None


def _stays(request: Request, member: Member, invited: Classroom | None) -> bool:
    """Whether a browser that is signed in has no use for the form. Only another class's QR code moves a learner."""
    return is_private(request) if member.teaches else not invited or invited.id == member.class_id


def _form(request: Request, status: int, error: str = "", **fields: str) -> Response:
    texts = {name: fields.get(name, "") for name in _FIELDS} | {"form": new_key()}
    teachers = site_path("/teacher") if HOSTING.members_only and is_private(request) else ""
    return plain_page(
        "join", status, error, action=site_path("/join"), teachers=teachers, longest=LONGEST_NICKNAME, **texts
    )


def _not_private() -> Response:
    return plain_page("not_private", 403, join=site_path("/join"))
