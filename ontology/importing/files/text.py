"""Opening a text file in any of the encodings that spreadsheets save."""

import io
import math
from pathlib import Path

from charset_normalizer import from_bytes

from gpdial.support.errors import InputError

MAX_BYTES = 200 * 10**6  # a million rows of some fifteen columns
# In order of trust: nearly any bytes are valid cp1252, but few are valid UTF-8 by accident.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def open_text(path: Path, notes: list[str]) -> io.TextIOWrapper:
    """Without a byte order mark, and with every kind of line ending read as a newline."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    # No threshold, because a table full of symbols looks like a mess in its right encoding too.
    matches = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise InputError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    if "\0" in str(match):
        raise InputError(
            f"{path} holds NUL characters, as do binary files and UTF-16 with no byte order mark. "
            "Save it as UTF-8, without them."
        )
    if match.encoding == "cp1252":
        notes.append("The file was read as Windows-1252. If letters look wrong, save it as UTF-8.")
    encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
    return io.TextIOWrapper(io.BytesIO(content), encoding)
