"""A study's stored results: all that its report is made of, in one archive."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from zipfile import ZIP_BZIP2

import numpy as np
import pandas as pd

from rrlearn.methods.names import MethodId
from rrlearn.parts import METRICS
from rrlearn.study.description import (
    SOURCES,
    STUDY,
    DatasetDescription,
    StudyDescription,
    read_description,
    reading,
    write_description,
)
from rrlearn.study.results.frames import frame_from_bytes, frame_to_bytes
from rrlearn.study.results.record import DatasetRecord, from_stored, to_stored
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.files import Files, pack_archive, unpack_archive
from rrlearn.support.storage import Columns

COARSE_STEP = 8  # in the steps of a stored loss


@dataclass(frozen=True)
class StoredResults:
    """They are a record, and need neither the data nor the cache."""

    study: StudyDescription
    records: list[DatasetRecord]
    timed: list[pd.DataFrame] = field(default_factory=list)  # by each job of a study's `probes`

    def to_files(self) -> Files:
        """Give the members of its archive. Rules are left out, since they quote features."""
        files = {STUDY: write_description(self.study)}
        files |= {SOURCES + name: text.encode() for name, text in self.study.sources.items()}
        for number, record in enumerate(self.records):
            columns, about = to_stored(replace(record, rules={}))
            files[f"datasets/{number}.json"] = json.dumps(about).encode()
            files[f"datasets/{number}.npz"] = _to_npz(columns)
        for number, lines in enumerate(self.timed):
            files[f"timings/{number}.parquet"] = frame_to_bytes(lines)
        return files

    @classmethod
    def load(cls, path: Path) -> "StoredResults":
        """Read a file that holds what `pack_results` gave."""
        study = read_description(path)
        with reading(path):
            files = unpack_archive(path)
            records = []
            for name in filter(lambda name: fnmatchcase(name, "datasets/*.npz"), files):
                about = json.loads(files[name.removesuffix(".npz") + ".json"])
                records.append(from_stored(dict(np.load(io.BytesIO(files[name]))), about))
            timed = [frame_from_bytes(files[name]) for name in files if name.startswith("timings/")]
            sources = {
                name.removeprefix(SOURCES): content.decode()
                for name, content in files.items()
                if name.startswith(SOURCES)
            }
        return cls(replace(study, sources=sources), records, timed)

    @cached_property
    def is_calibrated(self) -> bool:
        """Whether all methods have calibrated losses. If not, all are compared by raw ones."""
        return all(record.is_calibrated for record in self.records)

    def only(self, patterns: Sequence[str], names: Sequence[str]) -> "StoredResults":
        """Keep the methods that match and the data sets of these names. Without any, all stay."""
        study = self.study
        methods = _matching(patterns, self.records, study)
        datasets = _named(names, study)
        ids = {dataset.id for dataset in datasets}
        records = [
            record.only(kept)
            for record in self.records
            if record.id in ids
            and (
                kept := [method for method in record.by_method if study.trained(method) in methods]
            )
        ]
        if not records:
            raise InputError("None of these methods ran on these data sets. Choose others.")
        ids = {record.id for record in records}
        cells = [cell for cell in study.cells if cell.dataset in ids and cell.method in methods]
        methods = {cell.method for cell in cells}
        narrowed = replace(
            study,
            datasets=tuple(dataset for dataset in datasets if dataset.id in ids),
            cells=tuple(cells),
            recipes={name: recipe for name, recipe in study.recipes.items() if name in methods},
            stored={name: origin for name, origin in study.stored.items() if name in methods},
            notes=(),  # which speak of the whole study, like the next
            see_also={},
            chosen_from=study.chosen_from
            or (len(study.recipes), len({dataset.counts_as for dataset in study.datasets})),
        )
        return StoredResults(narrowed, records)

    def under(self, metric: str) -> "StoredResults":
        """Give the same results, to be compared by another metric."""
        return replace(self, study=replace(self.study, metric=metric))

    def with_baseline(self, path: Path) -> "StoredResults":
        """Add a baseline's records of the methods that the study takes from stored results."""
        baseline = StoredResults.load(path)
        cells = {(cell.dataset, cell.method) for cell in self.study.cells}
        records = {record.id: record for record in self.records}
        for theirs in baseline.records:
            methods = [
                method
                for method in theirs.by_method
                if (trained := baseline.study.trained(method)) in self.study.stored
                and (theirs.id, trained) in cells
                and self.study.trained(method) == trained
            ]
            if not methods:
                continue
            taken = theirs.only(methods)
            try:
                records[theirs.id] = records.get(theirs.id, taken).joined(taken)
            except InputError as error:
                raise InputError(f"The baseline {path} cannot be compared with: {error}.") from None
        return replace(self, records=list(records.values()))


def _matching(
    patterns: Sequence[str], records: list[DatasetRecord], study: StudyDescription
) -> set[MethodId]:
    """Find the trained methods that the patterns name, also through one of their decoders."""
    known = {str(method): method for record in records for method in record.by_method}
    methods: set[MethodId] = set()
    for pattern in patterns or ["*"]:
        found = [study.trained(known[name]) for name in known if fnmatchcase(name, pattern)]
        if not found:
            raise unknown("method in these results", pattern, known)
        methods.update(found)
    return methods


def _named(names: Sequence[str], study: StudyDescription) -> list[DatasetDescription]:
    """Find the data sets of these names. One that was only an extra becomes a main one."""
    datasets = [] if names else list(study.datasets)
    for name in names:
        found = [one for one in study.datasets if name in (one.id.name, one.id.whole.listed)]
        if not found:
            raise unknown(
                "data set in these results", name, {one.id.name for one in study.datasets}
            )
        if not any(dataset.is_main for dataset in found):
            found = [replace(dataset, is_main=True) for dataset in found]
        datasets += found
    return list({dataset.id: dataset for dataset in datasets}.values())


def pack_results(files: Files) -> bytes:
    """Pack the members of stored results into their archive."""
    return pack_archive(files, ZIP_BZIP2)


def coarsened(archive: Path) -> bytes:
    """Pack stored results again with coarser losses of rows, which saves a third of the room."""
    files = unpack_archive(archive)
    for name in filter(lambda name: fnmatchcase(name, "datasets/*.npz"), files):
        columns = dict(np.load(io.BytesIO(files[name])))
        for column, steps in columns.items():
            if column.partition(":")[0] in METRICS:
                columns[column] = COARSE_STEP * np.rint(steps / COARSE_STEP).astype(steps.dtype)
        files[name] = _to_npz(columns)
    return pack_results(files)


def _to_npz(columns: Columns) -> bytes:
    arrays = io.BytesIO()
    np.savez(arrays, allow_pickle=False, **columns)
    return arrays.getvalue()
