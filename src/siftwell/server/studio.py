"""The built studio. Its pages are all one file, which finds its way from the address."""

from pathlib import Path

from fastapi.responses import HTMLResponse, Response
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

FOLDER = Path(__file__).parent / "static"
MISSING = (
    "This copy of Siftwell has the API but not the studio, which takes Node.js 20.19 or later to build. "
    "Install that with npm, and then Siftwell again. In a clone, run `make studio`."
)
_MISSING_PAGE = f"<!doctype html><html lang=en><title>Siftwell</title><h1>The studio is missing</h1><p>{MISSING}</p>"


def is_built() -> bool:
    return (FOLDER / "index.html").is_file()


async def serve(scope: Scope, receive: Receive, send: Send) -> None:
    """Answers whatever no route does."""
    if scope["type"] == "http":
        await (await _response(scope))(scope, receive, send)


async def _response(scope: Scope) -> Response:
    if f"{scope['path']}/".startswith("/api/"):
        raise HTTPException(404, "The API has no such route.")
    if not is_built():
        return HTMLResponse(_MISSING_PAGE, 503)
    files = StaticFiles(directory=FOLDER)
    is_asset = scope["path"].startswith("/assets/")
    try:
        response = await files.get_response(files.get_path(scope), scope)
    except HTTPException:
        if is_asset:
            raise
        return await files.get_response("index.html", scope)
    if is_asset:  # its name changes with its content
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
    return response
