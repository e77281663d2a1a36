"""Where the workflow's own files lie, and how any file is written."""

import hashlib
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from platformdirs import user_cache_dir

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package; a checkout has it two levels up.
WORKFLOW = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
CONFIG = WORKFLOW / "config"
MAX_NAME_LENGTH = 70
SCRATCH_PATTERN = "." + 32 * "[0-9a-f]" + ".partial"  # the names that `atomic` gives


def user_cache() -> Path:
    """The folder for what follows from the package's code alone, such as its compiled kernels."""
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("rrlearn"))


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def file_name(url: str) -> str:
    """The last part of a URL's path, as a harmless name for a file."""
    name = unquote(urlsplit(url).path).rpartition("/")[2]
    return re.sub(r"[^\w.-]|^\.", "_", name)[-MAX_NAME_LENGTH:] or "table"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
