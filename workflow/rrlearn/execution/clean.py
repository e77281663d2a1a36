"""Record the cached files that runs write, and find those that no report uses any more."""

import json
from pathlib import Path
from typing import NamedTuple

from rrlearn.planning import last_run, report_record
from rrlearn.planning.last_run import LastRun
from rrlearn.planning.report_record import ReportRecord
from rrlearn.support.errors import InputError
from rrlearn.support.files import SCRATCH_PATTERN, write_text
from rrlearn.support.fingerprint import digest

RUNS = Path("data", ".runs")
FORMAT = 1


class RunFiles(NamedTuple):
    """The files of one run, whether it wrote them or found them in the cache."""

    report: str  # the name of the `ReportRecord` that its report has, once it is rendered
    files: dict[str, str]  # the key of each file's job, by the file's path in the working folder

    def save(self, folder: Path) -> None:
        """Add the record to a working folder."""
        content = {"format": FORMAT} | self._asdict()
        write_text(folder / RUNS / f"{digest(content)}.json", json.dumps(content))

    @classmethod
    def load(cls, path: Path) -> "RunFiles":
        """Read one of a working folder's records."""
        try:
            stored = json.loads(path.read_text(encoding="utf-8"))
            return cls(stored["report"], dict(stored["files"]))
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} is damaged. Delete it, and run its study again.") from None


def unused_files(folder: Path) -> list[Path]:
    """The recorded results and logs that no report stands on, and no report's latest run used."""
    runs = [RunFiles.load(path) for path in (folder / RUNS).glob("*.json")]
    reports = list((folder / "reports").glob(f"*/{report_record.PATTERN}"))
    rendered = {path.name for path in reports}
    used_keys = _keys_of_latest_runs(folder)
    used_keys.update(key for run in runs if run.report in rendered for key in run.files.values())
    # The report of an earlier release has no `RunFiles`.
    stood_on = {each.file for path in reports for each in ReportRecord.load(path).predictions}

    recorded = {name: key for run in runs for name, key in run.files.items() if _is_cached(name)}
    used_keys.update(recorded[name] for name in stood_on & recorded.keys())
    unused = [folder / name for name, key in recorded.items() if key not in used_keys]
    for place in {(folder / name).parent for name in recorded}:
        unused += place.glob(SCRATCH_PATTERN)  # of jobs that were killed
    return sorted(path for path in unused if path.is_file())


def _is_cached(name: str) -> bool:
    """Downloads are dear, and stay."""
    is_in_cache = name.startswith(("data/", "logs/")) and ".." not in Path(name).parts
    return is_in_cache and not name.startswith("data/raw/")


def _keys_of_latest_runs(folder: Path) -> set[str]:
    keys: set[str] = set()
    for record in folder.glob(f"reports/*/{last_run.FILE_NAME}"):
        run = LastRun.load(record.parent)
        if run is None:
            raise InputError(f"{record} is damaged. Run that study again, which rewrites it.")
        keys.update(name.rpartition("-")[2] for _, name in run.jobs)
    return keys
