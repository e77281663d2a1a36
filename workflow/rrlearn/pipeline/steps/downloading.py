"""The steps that use the network. Each runs in a fresh process."""

from concurrent.futures import ThreadPoolExecutor

from pydantic import validate_call

from rrlearn.data.builtin.download import RAW, download
from rrlearn.study.remote_tables import fetch_table
from rrlearn.study.schema import StudyTable
from rrlearn.support.errors import InputError

PARALLEL_DOWNLOADS = 8


@validate_call
def download_files(name: str, mirrors: list[str]) -> None:
    """Get a built-in data set's files."""
    download(name, RAW, mirrors)


@validate_call
def fetch_ahead(
    tables: list[StudyTable], datasets: list[str], mirrors: list[str], has_others: bool
) -> None:
    """Get a study's tables, and those data sets that it can go on without."""
    for table in tables:
        fetch_table(table, RAW, mirrors)

    def failure(name: str) -> str | None:
        try:
            download(name, RAW, mirrors)
        except InputError as error:
            return str(error)
        return None

    with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
        failures = list(filter(None, pool.map(failure, datasets)))
    if failures and len(failures) == len(datasets) and not has_others:
        raise InputError(failures[0])
    for reason in failures:
        print(f"Warning: {reason} The study goes on without it.")
