"""Find the cached files that no report in a working folder uses."""

import re
from pathlib import Path

from rrlearn.planning import last_run
from rrlearn.planning.last_run import LastRun
from rrlearn.support.errors import InputError

# Downloads are dear, and stay. `orders` is from version 1.0.
CACHES = (
    *("prepared", "tables", "folds", "compiled", "predictions", "decoded", "timings"),
    *("scores", "findings", "models", "orders"),
)
# Only what the workflow itself names, since users may keep their own files under data/.
_KEYED_FILE = re.compile(
    r"(?:.*[-/])?(?P<key>[0-9a-f]{16})(?:/\w+)?\.(?:parquet|models|csv|rrl|json|done|log)"
)
_SCRATCH_FILE = re.compile(r"\.[0-9a-f]{32}\.partial")


def unused_files(folder: Path) -> list[Path]:
    """The cached results and logs that the latest run of no report in the folder used."""
    used = _used_keys(folder)
    places = [*(folder / "data" / name for name in CACHES), *folder.glob("logs/*/")]
    unused = []
    for place in places:
        for file in place.rglob("*"):
            keyed = _KEYED_FILE.fullmatch(file.relative_to(place).as_posix())
            if (keyed and keyed["key"] not in used) or _SCRATCH_FILE.fullmatch(file.name):
                unused.append(file)
    return sorted(unused)


def _used_keys(folder: Path) -> set[str]:
    keys: set[str] = set()
    for record in folder.glob(f"reports/*/{last_run.FILE_NAME}"):
        run = LastRun.load(record.parent)
        if run is None:
            raise InputError(f"{record} is damaged. Run that study again, which rewrites it.")
        keys.update(name.rpartition("-")[2] for _, name in run.jobs)
    return keys
