"""One run at a time in a working folder."""

import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from filelock import FileLock, Timeout

from rrlearn.support.errors import InputError


def claim(folder: Path) -> AbstractContextManager:
    """Holds the folder while the result lives. The system frees it, however the process ends."""
    try:
        return FileLock(folder / "data" / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another run is using {folder.resolve()}. Wait for it, or work in another folder."
        ) from None
    except NotImplementedError:
        print("Warning: this file system has no locks. Start no second run.", file=sys.stderr)
        return nullcontext()
