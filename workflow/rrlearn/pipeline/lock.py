"""One run at a time in a working folder."""

import errno
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from filelock import FileLock, Timeout

from rrlearn.support.errors import InputError

NO_LOCKS = {errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP}  # as on some NFS mounts


def claim(folder: Path) -> AbstractContextManager:
    """Hold the folder while the result lives. The system frees it, however the process ends."""
    try:
        # A lock that is only a file would outlast a killed run.
        return FileLock(folder / "data" / ".rrlearn.lock", fallback_to_soft=False).acquire(
            blocking=False
        )
    except Timeout:
        raise InputError(
            f"Another run is using {folder.resolve()}. Wait for it, or work in another folder."
        ) from None
    except OSError as error:
        if error.errno not in NO_LOCKS:
            raise
        print("Warning: this file system has no locks. Start no second run.", file=sys.stderr)
        return nullcontext()
