"""Fetch the suite's data sets before planning, so that a study can go on without a lost one.

They lie in other people's repositories, any of which may vanish.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from rrlearn.data.catalog import collection
from rrlearn.data.download import download
from rrlearn.planning.jobs import Download, Prepare
from rrlearn.planning.request import Request
from rrlearn.planning.sources import builtin_source, dataset_id
from rrlearn.support.errors import InputError

PARALLEL_DOWNLOADS = 8


def fetch_suite(request: Request) -> list[str]:
    """Fetch what the working folder lacks, and give a warning for each failure.

    Raises
    ------
    InputError
        If that leaves the study with no data at all.
    """
    if request.config.partial:
        return []
    with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
        failures = list(filter(None, pool.map(partial(_fetch, request), _lacking(request))))
    tables = [table for table in request.study.tables if request.wants(table.name)]
    if failures and len(failures) == len(_wanted(request)) and not tables:
        raise InputError(failures[0])
    return [f"{failure} The study goes on without it." for failure in failures]


def without_unfetched(request: Request) -> Request:
    """The request, told which data sets are still lacking. Every process of a run sees the same."""
    if request.config.partial:
        return request
    return replace(request, unfetched=tuple(job.subject for job in _lacking(request)))


def _wanted(request: Request) -> list[str]:
    listed = (dataset_id(entry).name for block in request.study.blocks for entry in block.datasets)
    return [name for name in dict.fromkeys(listed) if request.wants(name)]


def _lacking(request: Request) -> list[Download]:
    """Those that are installed with the package need no address, and are left to their jobs."""
    suite = collection("suite")
    jobs = []
    for name in _wanted(request):
        if name in suite and suite[name].addresses:
            job = builtin_source(dataset_id(name), request).job
            assert isinstance(job, Prepare)
            if not job.is_done(request.folder) and not job.download.is_done(request.folder):
                jobs.append(job.download)
    return jobs


def _fetch(request: Request, job: Download) -> str | None:
    try:
        download(manifest=request.folder / job.manifest, name=job.subject, mirrors=job.mirrors)
    except InputError as error:
        return str(error)
    return None
