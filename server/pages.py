"""The pages' files."""

from collections.abc import Sequence
from pathlib import Path

from starlette.responses import FileResponse

from .refusal import Refusal

FILES = {path.name: path for path in Path(__file__).with_name("page").iterdir()}
# Python would ask the system, and Windows may call a script plain text, which browsers refuse.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def page_file(name: str, framed_by: Sequence[str] = (), status: int = 200) -> FileResponse:
    if name not in FILES:
        raise Refusal(404, "There is no such file.")
    ancestors = " ".join(framed_by) or "'none'"
    headers = {
        "Content-Security-Policy": (
            f"default-src 'self'; img-src 'self' data: https: http:; frame-ancestors {ancestors}"
        ),
        "Cache-Control": "no-cache",
        "X-Content-Type-Options": "nosniff",
    }
    return FileResponse(FILES[name], status, headers, _TYPES[FILES[name].suffix])
