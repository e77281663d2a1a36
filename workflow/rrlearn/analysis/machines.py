"""What ran the methods, and which of their times can be compared."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.scoring.frames import datasets_of, table_of
from rrlearn.scoring.record import DatasetRecord
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import MethodId

TIMES = ["fit_cpu_s", "predict_cpu_s"]


class Environment(NamedTuple):
    """What ran a method on a data set. One whose folds were separate jobs may have several."""

    dataset: str
    protocol: str
    method: MethodId
    versions: dict[str, str]
    commit: str | None
    processor: str
    is_elsewhere: bool  # whether it is a baseline's, from none of the study's own machines


def environments_of(records: list[DatasetRecord], study: StudyDescription) -> pd.DataFrame:
    """Each `Environment`. A study that trains nothing goes by its first baseline's machines."""
    runs = [
        (record.id, method, study.stored.get(study.trained(method)), each)
        for record in records
        for method, own in record.environments.items()
        for each in own
    ]
    home = study.stored.get(study.cells[0].method)
    machines = {each["machine"] for _, _, baseline, each in runs if baseline == home}
    rows = [
        Environment(
            *dataset,
            method=method,
            versions=each["versions"],
            commit=each["commit"],
            processor=each["processor"],
            is_elsewhere=each["machine"] not in machines,
        )
        for dataset, method, _, each in runs
    ]
    return table_of(rows, Environment)


def without_foreign_times(measures: pd.DataFrame, environments: pd.DataFrame) -> pd.DataFrame:
    """With NaN for the times that were taken elsewhere, so that nothing can compare them."""
    elsewhere = environments[environments["is_elsewhere"].astype(bool)]
    cells = set(zip(datasets_of(elsewhere), elsewhere["method"], strict=True))
    is_foreign = [
        each in cells for each in zip(datasets_of(measures), measures["method"], strict=True)
    ]
    measures = measures.copy()
    measures.loc[is_foreign, TIMES] = np.nan
    return measures
