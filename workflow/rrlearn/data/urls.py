"""Copy a file from the first of several URLs that has it intact."""

import shutil
import sys
import time
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname
from zipfile import BadZipFile, ZipFile

import requests
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from rrlearn.support.errors import InputError
from rrlearn.support.files import atomic, sha256

PAUSES = (0.0, 1.0, 3.0)  # seconds before each attempt at a URL
MAX_PAUSE = 120  # seconds that a busy server may ask us to wait
TIMEOUT = 30  # seconds without an answer


class Unusable(Exception):
    """Why a URL did not give the file."""


class Url(NamedTuple):
    """Where a file may be: at a URL, which may be file://, or in the zip archive there."""

    url: str
    member: str | None = None  # the file's name in the archive, in whichever folder

    @property
    def local_path(self) -> Path | None:
        """Its path on this machine, or None if it needs the network."""
        parts = urlsplit(self.url)
        return Path(url2pathname(parts.path)) if parts.scheme == "file" else None

    def __str__(self) -> str:
        place = self.local_path or self.url
        return f"{self.member} in {place}" if self.member else str(place)


def below(folders: Iterable[str], path: str) -> list[Url]:
    """Return the URL of a relative path in each of these folders, which are URLs."""
    return [Url(f"{folder.rstrip('/')}/{quote(path)}") for folder in folders]


def fetch_first(
    target: Path, urls: Iterable[Url], check: Callable[[Path], object], what: str, fix: str
) -> None:
    """Make sure that `target` holds a file for which `check` does not raise `Unusable`.

    If no URL has one, the error says `what` is missing, and offers `fix` as a last resort.
    """
    tried = []
    if target.is_file():
        try:
            check(target)
            return
        except Unusable as reason:
            tried.append(f"  {target}: {reason}")
    for url in urls:
        try:
            with atomic(target) as scratch:
                _copy(url, scratch)
                check(scratch)
                _set_aside(target)
            return
        except Unusable as reason:
            tried.append(f"  {url}: {reason}")
    advice = f"Put the file at {target}, give mirror=DIR or mirror=URL, or {fix}."
    raise InputError("\n".join([f"Could not get {what}. Tried:", *tried, advice]))


def _set_aside(target: Path) -> None:
    """Rename a file that failed the check, since it may be the user's own."""
    if target.is_file():
        kept = target.rename(target.with_name(f"{target.name}.{sha256(target)[:8]}.rejected"))
        print(f"Warning: {target} was not the expected file, and is now {kept}.", file=sys.stderr)


def _copy(url: Url, copy: Path) -> None:
    with TemporaryDirectory(dir=copy.parent, prefix=".") as folder:
        source = url.local_path or _request(url.url, Path(folder, "download"))
        if not source.is_file():
            raise Unusable("no such file")
        if url.member:
            _extract(source, url.member, copy)
        else:
            shutil.copyfile(source, copy)


def _extract(archive: Path, name: str, copy: Path) -> None:
    try:
        with ZipFile(archive) as opened:
            member = next(entry for entry in opened.namelist() if PurePosixPath(entry).name == name)
            copy.write_bytes(opened.read(member))
    except (BadZipFile, zlib.error):
        raise Unusable("not a zip archive, or a damaged one") from None
    except StopIteration:
        raise Unusable("the archive has no such file") from None


def _request(url: str, file: Path) -> Path:
    """Download into this file. The caller checks it, since several forms of it may be right."""
    retry_after = 0.0
    for pause in PAUSES:
        time.sleep(max(pause, retry_after))
        try:
            _get(url, file)
            return file
        except requests.HTTPError as error:
            assert error.response is not None
            status = error.response.status_code
            reason = f"HTTP {status}"
            if status < 500 and status != requests.codes.too_many_requests:
                raise Unusable(reason) from None
            retry_after = _retry_after(error.response)
            if retry_after > MAX_PAUSE:
                raise Unusable(f"{reason}, try again in {retry_after:,.0f} seconds") from None
        except requests.exceptions.ChunkedEncodingError:
            reason = "cut short"
        except requests.exceptions.SSLError as error:
            raise Unusable(f"TLS failed ({_first_cause(error)})") from None
        except requests.Timeout:
            reason = "no answer in time"
        except requests.ConnectionError as error:
            reason = f"no connection ({_first_cause(error)})"
        except requests.RequestException as error:
            raise Unusable(str(error)) from None
    raise Unusable(f"{reason}, in {len(PAUSES)} attempts")


def _get(url: str, file: Path) -> None:
    with requests.get(url, stream=True, timeout=TIMEOUT) as response, file.open("wb") as copy:
        response.raise_for_status()
        # Many servers name a .gz file's own compression as its encoding. It must stay packed.
        if urlsplit(url).path.endswith(".gz"):
            response.raw.headers.discard("Content-Encoding")
        copy.writelines(response.iter_content(2**16))


def _retry_after(response: requests.Response) -> float:
    """Give the seconds that a server asks us to wait, or 0 if it names none."""
    try:
        return Retry().get_retry_after(response.raw) or 0
    except InvalidHeader:
        return 0


def _first_cause(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error
