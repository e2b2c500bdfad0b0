"""The studio's static files. They hold no data, so they need no key."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.staticfiles import StaticFiles

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; font-src 'self'; "
    "manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    # The kiosk's capture service is on the browser's own machine.
    "connect-src 'self' ws://127.0.0.1:* ws://localhost:*"
)


class Pages:
    def __init__(self) -> None:
        self._files = StaticFiles(directory=Path(__file__).with_name("studio"), html=True, check_dir=False)

    async def response(self, request: Request) -> Response | None:
        """None if the path is not the studio's."""
        path = request.scope["path"]
        if path in ("/", "/studio"):
            return RedirectResponse("studio/")
        if not path.startswith("/studio/") or "\0" in path:
            return None
        try:
            response = await self._files.get_response(path.removeprefix("/studio/") or ".", request.scope)
        except HTTPException:
            return None
        response.headers.update(
            {
                "content-security-policy": _POLICY,
                "x-content-type-options": "nosniff",
                "referrer-policy": "no-referrer",
                "cache-control": "no-cache",
            }
        )
        return response
