"""Where the workflow's own files lie, and how files, archives and spreadsheets are written."""

import hashlib
import io
import os
import re
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from platformdirs import user_cache_dir

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package; a checkout has it two levels up.
WORKFLOW = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
CONFIG = WORKFLOW / "config"
MAX_NAME_LENGTH = 70
SCRATCH_PATTERN = "." + 32 * "[0-9a-f]" + ".partial"  # the names that `atomic` gives

Files = dict[str, bytes]  # by their paths within an archive or a folder

# What reading a damaged archive may raise.
ARCHIVE_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)

_FORMULA = re.compile(r"(?![-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$)\s*[=+\-@\t\r]")


def user_cache() -> Path:
    """Return the folder for what follows from the code alone, such as the compiled kernels."""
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
    """Return the last part of a URL's path, as a harmless name for a file."""
    name = unquote(urlsplit(url).path).rpartition("/")[2]
    return re.sub(r"[^\w.-]|^\.", "_", name)[-MAX_NAME_LENGTH:] or "table"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def pack_archive(files: Files, compression: int = ZIP_STORED) -> bytes:
    """Zip some files. No dates are stored, so the same files always give the same bytes."""
    content = io.BytesIO()
    with ZipFile(content, "w") as zipped:
        for name, member in files.items():
            zipped.writestr(ZipInfo(name), member, compression)
    return content.getvalue()


def unpack_archive(archive: Path, *names: str) -> Files:
    """Read all members of an archive, or the named ones. This tests their checksums."""
    with ZipFile(archive) as zipped:
        return {name: zipped.read(name) for name in names or zipped.namelist()}


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run. A number stays as it is."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
