"""The working folder: one run takes it at a time, and `rrlearn clean` frees what no report uses."""

import errno
import re
import sys
from contextlib import AbstractContextManager, nullcontext
from itertools import product, starmap
from pathlib import Path

from filelock import FileLock, Timeout

from rrlearn.pipeline.data_jobs import SUMMARIES
from rrlearn.pipeline.jobs import OUTPUTS
from rrlearn.pipeline.report_folder import LAST_RUN, LastRun, records_in
from rrlearn.support import storage
from rrlearn.support.errors import InputError
from rrlearn.support.files import SCRATCH_PATTERN

NO_LOCKS = {errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP}  # as on some NFS mounts

KEY = re.compile(r"-([0-9a-f]{16})(?=[./]|$)")
CACHES = [SUMMARIES, *(path.rpartition("/")[0] for path in OUTPUTS.values() if "/raw/" not in path)]
BESIDE_TABLES = ("model.rrl", ".snakemake_timestamp")  # in a job's folder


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


def unused_files(folder: Path) -> list[Path]:
    """List the results and logs that no report stands on, and no report's latest run used.

    A result is known by its place, its key and its content, so no file of the user's is among them.
    """
    used = _used_keys(folder)

    def is_unused(path: Path) -> bool:
        keys = KEY.findall(path.relative_to(folder).as_posix())
        return bool(keys) and keys[-1] not in used and path.is_file()

    cached = [path for cache in CACHES for path in (folder / cache).rglob("*")]
    unused = [path for path in filter(is_unused, cached) if storage.is_ours(path)]
    folders = {path.parent for path in unused if KEY.search(path.parent.name)}
    unused += filter(Path.is_file, starmap(Path, product(folders, BESIDE_TABLES)))
    unused += [path for path in cached if path.match(SCRATCH_PATTERN)]  # of jobs that were killed
    for rule in OUTPUTS:
        unused += filter(is_unused, (folder / "logs" / rule).rglob("*.log"))
        unused += filter(is_unused, (folder / "logs" / rule).rglob("*.json"))  # long settings
    return sorted(set(unused))


def _used_keys(folder: Path) -> set[str]:
    names = []
    keys = set()
    for report in (folder / "reports").glob("*/"):
        for record in records_in(report):
            keys.update(record.keys)
            names += [stored.file for stored in record.predictions]
        if (report / LAST_RUN).exists():
            last_run = LastRun.load(report)
            if last_run is None:
                raise InputError(
                    f"{report / LAST_RUN} is damaged. Delete it, and run its study again."
                )
            names += [name for _, name in last_run.jobs]
    return keys.union(*map(KEY.findall, names))
