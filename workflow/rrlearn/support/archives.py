"""Several files as one zip archive."""

import io
import zlib
from pathlib import Path
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

Files = dict[str, bytes]  # by their paths within an archive or a folder

# What reading a damaged archive may raise.
DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)


def pack(files: Files, compression: int = ZIP_STORED) -> bytes:
    """Without dates, so that the same files give the same bytes."""
    content = io.BytesIO()
    with ZipFile(content, "w") as zipped:
        for name, own in files.items():
            zipped.writestr(ZipInfo(name), own, compression)
    return content.getvalue()


def unpack(archive: Path, *names: str) -> Files:
    """All members, or the named ones. Reading one tests its checksum."""
    with ZipFile(archive) as zipped:
        return {name: zipped.read(name) for name in names or zipped.namelist()}
