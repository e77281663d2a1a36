"""The table that `rrlearn predict` writes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from rrlearn.automl.model.fitted import FittedModel
from rrlearn.data.reader.columns.features import source_names
from rrlearn.data.reader.options import Names
from rrlearn.data.table import Table
from rrlearn.methods.multiclass.base import MAX_SCORES
from rrlearn.support.errors import InputError
from rrlearn.support.files import as_text


class OutputOptions(BaseModel, frozen=True):
    """Which columns stand beside the prediction. Each field is a flag of `rrlearn predict`."""

    copied: Names = Field((), alias="with")
    confidence: bool = False
    top: int = Field(0, ge=0)
    proba: bool = False
    raw: bool = False
    costs: Path | None = None
    coverage: float | None = Field(None, alias="set")
    explain: bool = False
    min_confidence: float | Literal["auto"] | None = None

    def spelled(self, text: str) -> object:
        """Spell a user's text as it is written out."""
        return text if self.raw else as_text(text)

    @property
    def needs_probabilities(self) -> bool:
        """Whether the labels alone are not enough."""
        wishes = [
            self.confidence,
            self.top,
            self.proba,
            self.costs,
            self.explain,
            self.min_confidence,
        ]
        return any(wishes) or self.coverage is not None


def prediction_frames(
    model: FittedModel, file: Path, file_options: dict[str, Any], wanted: OutputOptions
) -> Iterator[pd.DataFrame]:
    """Yield the output in parts, whose size does not grow with the table."""
    costs = model.costs(wanted.costs) if wanted.costs else None
    explained = source_names(model.columns) if wanted.explain else []
    table, _, texts = model.read(
        file, file_options, list(dict.fromkeys([*wanted.copied, *explained]))
    )
    copied = {name: texts[name] for name in wanted.copied}
    copied_cells = {name: texts.map(wanted.spelled).array for name, texts in copied.items()}
    step = len(table)
    if wanted.needs_probabilities:
        step = max(MAX_SCORES // len(model.classes), 1)
    for begin in range(0, len(table), step):
        rows = slice(begin, begin + step)
        written = {name: texts[name].array[rows] for name in explained}
        ours = _predicted(model, table.take(rows), wanted, costs, written)
        if taken := [name for name in copied if name in ours]:
            raise InputError(
                f"{file}: the output has a column '{taken[0]}' of its own. Rename the one in this "
                "file, or leave it out of --with."
            )
        before = {wanted.spelled(name): cells[rows] for name, cells in copied_cells.items()}
        yield pd.concat([pd.DataFrame(before, ours.index), ours], axis="columns")


def _predicted(
    model: FittedModel,
    table: Table,
    wanted: OutputOptions,
    costs: np.ndarray | None,
    written: dict[str, Any],
) -> pd.DataFrame:
    classes = np.array(list(map(wanted.spelled, model.classes)), object)
    if not wanted.needs_probabilities:
        return pd.DataFrame({"prediction": classes[model.classifier.label(table)]})
    labels, probabilities, _ = model.classifier.predict(table)
    if costs is not None:
        labels = (probabilities @ costs).argmin(axis=1)
    confidences = probabilities[np.arange(len(labels)), labels]
    is_accepted = confidences >= model.min_confidence(wanted.min_confidence)
    columns: dict[str, Any] = {"prediction": np.where(is_accepted, classes[labels], "")}
    if wanted.confidence:
        columns["confidence"] = confidences
    if wanted.explain:
        from rrlearn.automl.model.explanation import explain  # late, since few runs need it

        columns["because"] = list(map(wanted.spelled, explain(model, table, labels, written)))
    if wanted.coverage is not None:
        names = np.array(list(map(_quoted_in_set, model.classes)), object)
        sets = model.sets(table, probabilities, wanted.coverage)
        columns["set"] = [wanted.spelled("|".join(names[labels])) for labels in sets]
    if wanted.top:
        ranked = np.argsort(-probabilities, axis=1, stable=True)[:, : wanted.top]
        for index, at_rank in enumerate(ranked.T, 1):
            columns[f"top{index}"] = classes[at_rank]
            columns[f"top{index}_p"] = probabilities[np.arange(len(at_rank)), at_rank]
    frames = [pd.DataFrame(columns)]
    if wanted.proba:
        frames.append(
            pd.DataFrame(probabilities, columns=[f"p_{label}" for label in model.classes])
        )
    return pd.concat(frames, axis="columns")


def _quoted_in_set(label: str) -> str:
    """Quote a label as CSV would with bars for commas, so that a set can be read in one way."""
    return '"{}"'.format(label.replace('"', '""')) if "|" in label or label[:1] == '"' else label
