"""A batch of models that were fitted under different settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rrlearn.data.table import Column, Table
from rrlearn.learners.base import Models, by_model, offsets
from rrlearn.support.stored_types import stored


@stored("mixed_models")
@dataclass(frozen=True)
class MixedModels(Models):
    """Models of one learner under several settings. Each part views a table in its own way."""

    parts: list[Models]  # the models of each setting
    places: np.ndarray  # each model's place among those of all parts, laid end to end

    @property
    def output(self) -> str:  # type: ignore[override]
        return self.parts[0].output

    @property
    def abstains(self) -> bool:  # type: ignore[override]
        return self.parts[0].abstains

    @property
    def gives_probabilities(self) -> bool:
        return self.parts[0].gives_probabilities

    def __len__(self) -> int:
        return len(self.places)

    def view(self, table: Table) -> Table:
        return table

    def score(self, view: Table, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        part_of_query, model_in_part = self._locate(models)
        queries = []
        scores = []
        for index, own in by_model(part_of_query):
            part = self.parts[index]
            distinct, row_places = np.unique(rows[own], return_inverse=True)
            chunk_of_query, row_in_chunk = np.divmod(row_places, part.chunk_rows)
            for chunk, asked in by_model(chunk_of_query):
                first = chunk * part.chunk_rows
                chunk_view = part.view(view.take(distinct[first : first + part.chunk_rows]))
                queries.append(own[asked])
                scores.append(
                    part.score(chunk_view, model_in_part[own[asked]], row_in_chunk[asked])
                )
        return np.concatenate(scores)[np.argsort(np.concatenate(queries))]

    def join(self, others: Sequence[Self]) -> Self:
        batches = [self, *others]
        firsts = offsets([len(batch) for batch in batches])[:-1]
        places = [batch.places + first for batch, first in zip(batches, firsts, strict=True)]
        return type(self)(
            [part for batch in batches for part in batch.parts], np.concatenate(places)
        )

    def sizes(self) -> np.ndarray | None:
        sizes = [size for part in self.parts if (size := part.sizes()) is not None]
        return np.vstack(sizes)[self.places] if sizes else None

    def unconverged(self) -> int:
        return sum(part.unconverged() for part in self.parts)

    def describe(self, model: int, columns: Sequence[Column], classes: Sequence[str]) -> list[str]:
        (part,), (model_in_part,) = self._locate(np.array([model]))
        return self.parts[part].describe(model_in_part, columns, classes)

    def _locate(self, models: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The part of each model, and its number there."""
        firsts = offsets([len(part) for part in self.parts])
        places = self.places[models]
        parts = np.searchsorted(firsts, places, side="right") - 1
        return parts, places - firsts[parts]
