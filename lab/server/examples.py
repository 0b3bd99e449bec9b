"""The studio's own requests. Streamlit would hold every upload in memory, and resend every thumbnail with the page."""

from collections.abc import Callable
from functools import partial
from typing import cast

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from lab.i18n.text import Message, _, translated
from lab.notices import UserError
from lab.project.examples import LONGEST_NAME, SET_NAMES, SetName
from lab.server.cookie import token_of
from lab.server.users import active_session
from lab.workspace.collecting import Command, add_files, listing, obey
from lab.workspace.workspace import Workspace

_MOST_FILES, _MOST_BYTES, _MOST_COMMAND_BYTES = 100, 60 * 2**20, 10 * 2**20  # in one request
_LONGEST_FIELD = 25 * LONGEST_NAME


async def serve_examples(request: Request) -> Response:
    """GET gives the list of examples, or one photo. PUT takes files as a form, or a command as JSON."""
    name = request.path_params["name"]
    if name not in SET_NAMES or not (workspace := await run_in_threadpool(_workspace, request)):
        raise HTTPException(404)
    if digest := request.path_params.get("digest"):
        if not (photo := workspace.project.examples(name).photos.get(digest)):
            raise HTTPException(404)
        headers = {"Cache-Control": "private, max-age=86400, immutable", "X-Content-Type-Options": "nosniff"}
        return Response(photo, media_type="image/jpeg", headers=headers)
    action = await _action(request, workspace, name) if request.method == "PUT" else list
    return await run_in_threadpool(_answer, workspace, name, action)


def _workspace(request: Request) -> Workspace | None:
    """Only among this browser's own projects."""
    if not (token := token_of(request)):
        return None
    session, key = active_session(token), request.query_params.get("project", "")
    try:
        return session.workspace(key) if key == session.own_key or session.exists(key) else None
    except UserError:
        return None


async def _action(request: Request, workspace: Workspace, name: SetName) -> Callable[[], list[Message]]:
    is_form = request.headers.get("content-type", "").startswith("multipart/")
    most = _MOST_BYTES if is_form else _MOST_COMMAND_BYTES
    if int(request.headers.get("content-length", 0)) > most:
        raise HTTPException(413, _("This is over the limit of {most} MB, so it was not added.", most=most // 2**20))
    if not is_form:
        try:
            return partial(obey, workspace, name, Command.model_validate_json(await request.body()))
        except ValidationError:
            raise HTTPException(400) from None
    async with request.form(max_files=_MOST_FILES, max_fields=3, max_part_size=_LONGEST_FIELD) as form:
        uploads = [each for each in form.getlist("files") if isinstance(each, UploadFile)]
        files = [(each.filename or "", await each.read()) for each in uploads]
        label, batch = (cast(str, form.get(field)) for field in ("label", "batch"))
        if not all(isinstance(each, str) and each for each in (label, batch)):
            raise HTTPException(400)
        return partial(add_files, workspace, name, label, files, batch, "recorded" in form)


def _answer(workspace: Workspace, name: SetName, action: Callable[[], list[Message]]) -> Response:
    try:
        messages = action()
    except UserError as error:
        messages = [error.text]
    body = listing(workspace.project, name) | {"messages": [translated(each) for each in messages]}
    return JSONResponse(body, headers={"Cache-Control": "no-store"})
