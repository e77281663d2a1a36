"""A model of two blends: one for rows like the table's own, and one for the headline's case."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rrlearn.automl.blend import FittedBlend
from rrlearn.data.reader.notes import RoutingColumns
from rrlearn.data.table import Table
from rrlearn.methods.multiclass.base import Prediction
from rrlearn.support.stored_types import stored

MAX_COLUMNS = 100
LEAST_SPREAD = 0.01  # within an entity, as a share of that in the table
ALIKE_SHARE = 0.995  # of an entity's own rows, that count as like it
ROUNDING = 1e-6


@stored("entity_centres")
@dataclass(frozen=True)
class Centres:
    """Where the rows of each entity lie, in units of their spread within an entity."""

    columns: np.ndarray
    means: np.ndarray  # which stand for missing values
    spreads: np.ndarray
    centres: np.ndarray  # (entities, columns)
    radius: float

    @classmethod
    def of(cls, table: Table, groups: np.ndarray, columns: np.ndarray) -> "Centres":
        """Measure the groups. The radius comes from each row's distance to its group's others."""
        values = np.ma.masked_invalid(table.values[:, columns])
        means = values.mean(axis=0).filled(0)
        points = np.ma.filled(values - means, 0)
        sizes = np.bincount(groups)
        centres = np.column_stack([np.bincount(groups, column) / sizes for column in points.T])
        has_mates = sizes[groups] > 1
        size = sizes[groups[has_mates], None]
        gaps = (points - centres[groups])[has_mates] * size / (size - 1)
        spreads = np.sqrt((gaps**2).sum(axis=0) / max(len(gaps), 1))
        spreads = np.maximum(spreads, LEAST_SPREAD * points.std(axis=0))
        spreads[spreads == 0] = np.inf
        distances = np.linalg.norm(gaps / spreads, axis=1)
        radius = np.quantile(distances, ALIKE_SHARE, method="higher") if len(gaps) else 0
        return cls(columns, means, spreads, centres / spreads, float(radius) + ROUNDING)

    def are_near(self, table: Table, entities: np.ndarray | None = None) -> np.ndarray:
        """Tell whether each row is like its own entity, or without `entities` like any."""
        points = np.nan_to_num(table.values[:, self.columns] - self.means) / self.spreads
        if entities is None:
            return np.isfinite(self._tree.query(points, distance_upper_bound=self.radius)[0])
        return np.linalg.norm(points - self.centres[entities], axis=1) <= self.radius

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree  # late, since few models need it

        return KDTree(self.centres)


@stored("known_rows")
class Known(NamedTuple):
    """The entities and the times of the training rows. See `RoutingColumns` for the names."""

    entity: str | None
    entities: np.ndarray
    time: str | None
    latest: float
    by: str | None = None
    centres: Centres | None = None
    counts_hours: bool = False  # as models before format 5 do not

    @classmethod
    def of(cls, table: Table, routing: RoutingColumns) -> "Known":
        """Note the entities of the training rows, what they are like, and the latest time."""
        entity, time, by = routing["entity"], routing["time"], routing.get("by")
        latest = float(np.nanmax(table.instants(time), initial=-np.inf)) if time else 0.0
        known = cls(entity, np.empty(0), time, latest, by, counts_hours=True)
        if not (entity or by):
            return known
        entities, groups = np.unique(known._ids(table), return_inverse=True)
        # An entity's later rows have other dates, and a copy has the same.
        columns = np.flatnonzero(
            [
                not (column.is_text or column.name == entity or (column.date and by != "copies"))
                for column in table.columns
            ]
        )
        centres = Centres.of(table, groups, columns[:MAX_COLUMNS]) if len(columns) else None
        return known._replace(entities=entities, centres=centres)

    def includes(self, table: Table) -> np.ndarray:
        """Tell whether each row is of a known entity and like its rows, and is not later."""
        is_known = np.ones(len(table), bool)
        if self.by == "copies" and self.centres:
            is_known = self.centres.are_near(table)
        elif self.entity or self.by:
            ids = self._ids(table)
            places = np.searchsorted(self.entities, ids).clip(max=len(self.entities) - 1)
            is_known = self.entities[places] == ids
            if self.centres:  # a new patient may have been given an old code
                is_known &= self.centres.are_near(table, places)
        if self.time:
            times = table.instants(self.time) if self.counts_hours else table.values_of(self.time)
            is_known &= times <= self.latest
        return is_known

    def _ids(self, table: Table) -> np.ndarray:
        if self.entity and not self.by:
            return table.values_of(self.entity)
        return np.full(len(table), np.nan) if table.keys is None else table.keys


@stored("two_blends")
@dataclass(frozen=True)
class TwoBlends:
    """Each blend was tuned, chosen and calibrated on its own kind of rows."""

    known: Known
    for_known: FittedBlend
    for_new: FittedBlend  # which does not see the entity's column

    def predict(self, table: Table) -> Prediction:
        """Predict all rows of a table."""
        parts = list(self.parts(table))
        joined = Prediction.join(blend.predict(part) for blend, _, part in parts)
        order = np.argsort(np.concatenate([rows for _, rows, _ in parts]))
        return joined._replace(
            labels=joined.labels[order], probabilities=joined.probabilities[order]
        )

    def label(self, table: Table) -> np.ndarray:
        """Predict the labels alone."""
        labels = np.empty(len(table), np.int64)
        for blend, rows, part in self.parts(table):
            labels[rows] = blend.label(part)
        return labels

    def parts(self, table: Table) -> Iterator[tuple[FittedBlend, np.ndarray, Table]]:
        """Yield each blend that has rows to predict, with their indices and their table."""
        is_known = self.known.includes(table)
        if is_known.any():
            yield self.for_known, np.flatnonzero(is_known), table.take(is_known)
        if not is_known.all():
            new = table.take(~is_known)
            seen = new.without(self.known.entity) if self.known.entity else new
            yield self.for_new, np.flatnonzero(~is_known), seen
