"""The encoding and the settings of one fit. A saved model must have those of its folds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

import numpy as np

from rrlearn.data.table import Table
from rrlearn.multiclass.base import Classifier
from rrlearn.support.stored_types import find


class Setup(TypedDict):
    """How a fit was set up, in short phrases. Nothing that it has learnt is among them."""

    encoding: list[str]  # empty if the rows had one class, so that nothing was fitted
    settings: list[str]


def setup_of(classifier: Classifier, table: Table, parameters: dict[str, Any]) -> Setup:
    """Read the setup off a classifier that was fitted on this table with these parameters."""
    encoding = set(_encoding(classifier, table)) if classifier.combiner else set()
    settings = [f"{name} = {value!r}" for name, value in parameters.items()]
    return Setup(encoding=sorted(encoding), settings=settings)


def differences(final: Setup, folds: Sequence[Setup]) -> list[str]:
    """List what sets the final fit apart from the folds that tested it.

    All of them must have one encoding. Tuning may choose otherwise in each fold, so a setting need
    only be that of one fold.
    """
    encoding = set(final["encoding"])
    found = set()
    for fold in folds:
        if fold["encoding"]:
            found |= {f"it has {each}" for each in encoding.difference(fold["encoding"])}
            found |= {f"a fold had {each}" for each in set(fold["encoding"]) - encoding}
    if folds:
        tested = {setting for fold in folds for setting in fold["settings"]}
        found |= {f"no fold had {each}" for each in set(final["settings"]) - tested}
    return sorted(found)


def _encoding(classifier: Classifier, table: Table) -> Iterator[str]:
    counts = Counter(map(table.encoding_of, range(len(table.columns))))
    for encoding, count in counts.items():
        yield f"{encoding} in {count:,} of its columns"
    for encoder in find("encoder", classifier):
        yield "a sparse matrix" if encoder.is_sparse else "a dense matrix"
        if not np.isnan(encoder.fill).all():
            yield "missing values filled in"
    for block in find("indicators", classifier):
        yield f"all categories of '{table.columns[block.source].name}'"
    for block in find("tf_idf", classifier):
        yield f"{block.analyzer} terms of '{table.columns[block.source].name}'"
