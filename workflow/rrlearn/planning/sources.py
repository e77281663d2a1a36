"""A study's data sets: their sizes, and the jobs that fetch and prepare them."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, TypeGuard

from rrlearn.data.catalog import About, catalog
from rrlearn.data.folds import Sample
from rrlearn.data.table_summary import TableSummary
from rrlearn.data.user.options import TableOptions
from rrlearn.experiment.names import CROSS_VALIDATION, HOLD_OUT, DatasetId
from rrlearn.learners.base import Width
from rrlearn.planning.description import UserTable
from rrlearn.planning.jobs import Download, Prepare, ReadTable, path_safe
from rrlearn.planning.keys import code_key
from rrlearn.planning.request import Request
from rrlearn.planning.schema import Study, StudyTable
from rrlearn.planning.width import estimate_width
from rrlearn.support.errors import unknown
from rrlearn.support.files import sha256
from rrlearn.support.fingerprint import derive_seed, digest

PROCESS_MB = 500  # Python, with the libraries


class Size(NamedTuple):
    """The size of a data set. A job loads all `rows`, also if it trains on a sample."""

    rows: int
    train_rows: int  # of one fold
    columns: int
    classes: int
    width: Width

    @property
    def mem_mb(self) -> float:
        """A process with a few copies of the table, and the probabilities of all rows."""
        return PROCESS_MB + self.rows * (40 * self.columns + 24 * self.classes) / 2**20

    @property
    def seconds_to_read(self) -> float:
        """An estimate of the time to parse it."""
        return 1 + 2e-6 * self.rows * self.columns


@dataclass(frozen=True)
class Source:
    """A data set under one protocol.

    Attributes
    ----------
    id, size
        Its name and protocol, and its size.
    content
        A digest that stands for its values in other jobs' keys.
    job
        The job that writes the prepared table.
    sample
        The rows that the study uses, if not all.
    table, user_table
        For a user's own table: the study's entry, and how it was read.
    is_repeatable
        Whether another seed gives other folds.
    other_cases
        The same table, for each further case of new rows.
    """

    id: DatasetId
    size: Size = field(compare=False)
    content: str = field(compare=False)
    job: Prepare | ReadTable = field(compare=False)
    sample: Sample | None = field(compare=False)
    table: StudyTable | None = field(default=None, compare=False)
    user_table: UserTable | None = field(default=None, compare=False)
    is_repeatable: bool = field(default=True, compare=False)
    other_cases: tuple["Source", ...] = field(default=(), compare=False)


def n_repeats(source: Source, study: Study) -> int:
    """A hold-out split and folds in time are the same each time, and so run once."""
    return study.repeats if source.is_repeatable and source.id.protocol != HOLD_OUT else 1


def dataset_id(listed: str) -> DatasetId:
    """From a study's `name`, or from `name:holdout` for the given split."""
    name, _, protocol = listed.partition(":")
    return DatasetId(name, protocol or CROSS_VALIDATION)


def builtin_source(dataset: DatasetId, request: Request) -> Source:
    """A data set of the catalog."""
    name = dataset.name
    if name not in catalog():
        raise unknown("data set", name, catalog())
    entry = catalog()[name]
    protocols = [CROSS_VALIDATION, HOLD_OUT] if entry.n_train else [CROSS_VALIDATION]
    if dataset.protocol not in protocols:
        raise unknown(f"protocol for {name}", dataset.protocol, protocols)
    n_train = entry.n_train if dataset.protocol == HOLD_OUT else None
    sample = _sample(name, entry.rows, request)
    train_rows = _train_rows(entry.rows, n_train, sample, request)
    width = Width.of_numbers(entry.n_columns)
    size = Size(entry.rows, train_rows, entry.n_columns, entry.classes, width)

    # All known forms of a file give the same table, from whatever address.
    checksums = [file.sha256[0] for file in entry.files]
    layout = entry.model_dump(exclude=set(About.model_fields))
    key = digest(name, checksums, [file.rows_if_unverified for file in entry.files])
    download = Download(subject=name, key=key, mirrors=request.config.mirror)
    prepare = Prepare(
        subject=name,
        key=digest(download.key, layout, code_key([Prepare.function])),
        download=download,
        seconds=size.seconds_to_read,
        mem_mb=2 * size.mem_mb,
    )
    return Source(dataset, size, content=prepare.key, job=prepare, sample=sample)


def user_source(table: StudyTable, request: Request) -> Source:
    """A user's own table. It is read now, so that a fault in it stops the run at once."""
    name = str(table.name)
    options = TableOptions(**table.model_dump(include=set(TableOptions.model_fields)))
    paths = {"table": table.file, "test": table.test}
    files = {role: sha256(Path(path)) for role, path in paths.items() if _is_file(path)}
    reading = options.model_dump(exclude={"file", "test"})
    key = digest(name, files, bool(table.test), reading, code_key([ReadTable.function]))
    job = ReadTable(subject=path_safe(name), key=key, options=options)

    summary = TableSummary.load(request.folder / job.summary) or _summarize(options)
    notes = summary.notes
    sample = _sample(name, notes["rows"], request)
    train_rows = _train_rows(notes["rows"], summary.n_train, sample, request)
    width = estimate_width(summary, train_rows)
    size = Size(notes["rows"], train_rows, len(notes["columns"]), len(notes["classes"]), width)
    job = replace(
        job, dependence=summary.dependence, seconds=size.seconds_to_read, mem_mb=2 * size.mem_mb
    )
    headline, *others = (
        Source(
            DatasetId(name, HOLD_OUT if summary.n_train else CROSS_VALIDATION),
            size,
            content=checksum,
            job=replace(job, key=digest(key, case) if case else key, case=case, checksum=checksum),
            sample=sample,
            table=table,
            user_table=UserTable(notes, files, _credit(table), table.weight),
            is_repeatable=summary.are_repeatable[case],
        )
        for case, checksum in enumerate(summary.checksums)
    )
    return replace(headline, other_cases=tuple(others))


def _credit(table: StudyTable) -> str | None:
    address = f"OpenML {table.openml}" if table.openml else table.url
    licence = table.licence and f"licence: {table.licence}"
    return "; ".join(filter(None, (table.credit, address, licence))) or None


def _is_file(path: str | None) -> TypeGuard[str]:
    return path is not None and Path(path).is_file()


def _summarize(options: TableOptions) -> TableSummary:
    from rrlearn.data.user.dataset import read_cases  # late, since it imports pandas
    from rrlearn.data.user.prepare import summarize

    return summarize(read_cases(options))


def _sample(name: str, rows: int, request: Request) -> Sample | None:
    caps = request.study.sample_rows
    cap = caps.get(name, 0) if isinstance(caps, dict) else caps
    if not 0 < cap < rows:
        return None
    return Sample(cap, derive_seed(request.study.seed, "sample", name))


def _train_rows(rows: int, n_train: int | None, sample: Sample | None, request: Request) -> int:
    train_rows = n_train or rows - rows // request.study.folds
    return train_rows * sample.size // rows if sample else train_rows
