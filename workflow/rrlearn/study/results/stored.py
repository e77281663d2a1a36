"""A study's stored results: all that its report is made of, in one archive."""

import io
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from zipfile import ZIP_BZIP2

import numpy as np
import pandas as pd

from rrlearn.study.description import (
    STUDY,
    StudyDescription,
    read_description,
    reading,
    write_description,
)
from rrlearn.study.results.frames import frame_from_bytes, frame_to_bytes
from rrlearn.study.results.record import DatasetRecord, from_stored, to_stored
from rrlearn.support.errors import InputError
from rrlearn.support.files import Files, pack_archive, unpack_archive


@dataclass(frozen=True)
class StoredResults:
    """They are a record, and need neither the data nor the cache."""

    study: StudyDescription
    records: list[DatasetRecord]
    timed: list[pd.DataFrame] = field(default_factory=list)  # by each job of a study's `probes`

    def to_files(self) -> Files:
        """Give the members of its archive. Rules are left out, since they quote features."""
        files = {STUDY: write_description(self.study)}
        for number, record in enumerate(self.records):
            columns, about = to_stored(replace(record, rules={}))
            arrays = io.BytesIO()
            np.savez(arrays, allow_pickle=False, **columns)
            files[f"datasets/{number}.json"] = json.dumps(about).encode()
            files[f"datasets/{number}.npz"] = arrays.getvalue()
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
            for name in filter(lambda name: name.endswith(".npz"), files):
                about = json.loads(files[name.removesuffix(".npz") + ".json"])
                records.append(from_stored(dict(np.load(io.BytesIO(files[name]))), about))
            timed = [frame_from_bytes(files[name]) for name in files if name.startswith("timings/")]
        return cls(study, records, timed)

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


def pack_results(files: Files) -> bytes:
    """Pack the members of stored results into their archive."""
    return pack_archive(files, ZIP_BZIP2)
