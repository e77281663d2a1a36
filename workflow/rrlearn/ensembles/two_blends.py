"""A model with one blend for rows like those of its table, and one for new entities or dates."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rrlearn.data.table import Table
from rrlearn.ensembles.blend import Blend
from rrlearn.multiclass.base import Prediction
from rrlearn.support.stored_types import stored


@stored("known_rows")
class Known(NamedTuple):
    """The entities and the times of the training rows. Either feature's name may be None."""

    entity: str | None
    entities: np.ndarray
    time: str | None
    latest: float

    @classmethod
    def of(cls, table: Table, entity: str | None, time: str | None) -> "Known":
        """From the training rows, and the names of the two features."""
        entities = np.unique(table.values_of(entity)) if entity else np.empty(0)
        latest = float(np.nanmax(table.values_of(time))) if time else 0.0
        return cls(entity, entities, time, latest)

    def includes(self, table: Table) -> np.ndarray:
        """Whether each row has a known entity, and a time that is not later."""
        is_known = np.ones(len(table), bool)
        if self.entity:
            is_known &= np.isin(table.values_of(self.entity), self.entities)
        if self.time:
            is_known &= table.values_of(self.time) <= self.latest
        return is_known


@stored("two_blends")
@dataclass(frozen=True)
class TwoBlends:
    """Each blend was tuned, chosen and calibrated on its own kind of rows."""

    known: Known
    for_known: Blend
    for_new: Blend  # which does not see the entity's column

    def predict(self, table: Table) -> Prediction:
        """Predict all rows of a table."""
        parts = list(self._parts(table))
        joined = Prediction.join(blend.predict(own) for blend, _, own in parts)
        order = np.argsort(np.concatenate([rows for _, rows, _ in parts]))
        return joined._replace(
            labels=joined.labels[order], probabilities=joined.probabilities[order]
        )

    def label(self, table: Table) -> np.ndarray:
        """The labels alone."""
        labels = np.empty(len(table), np.int64)
        for blend, rows, own in self._parts(table):
            labels[rows] = blend.label(own)
        return labels

    def _parts(self, table: Table) -> Iterator[tuple[Blend, np.ndarray, Table]]:
        """Each blend that has rows to predict, with their places and their table."""
        is_known = self.known.includes(table)
        if is_known.any():
            yield self.for_known, np.flatnonzero(is_known), table.take(is_known)
        if not is_known.all():
            new = table.take(~is_known)
            seen = new.without(self.known.entity) if self.known.entity else new
            yield self.for_new, np.flatnonzero(~is_known), seen
