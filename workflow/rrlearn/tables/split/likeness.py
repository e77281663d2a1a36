"""Whether related rows are more alike than others. Only then is a split worth a trial."""

import numpy as np

from rrlearn.data.splitters import places_in_runs
from rrlearn.data.table import Table
from rrlearn.tables.split.entities import Entity
from rrlearn.tables.split.trial import ROWS, SEED, some_columns

MAX_COLUMNS = 40
MIN_STANDARD_ERRORS = 4  # strict, since each column of a table gets its chance


class Likeness:
    """Measures how far apart two rows of a table are, in their features and in their class."""

    def __init__(self, table: Table, labels: np.ndarray) -> None:
        places = some_columns(table.values, MAX_COLUMNS)
        self.sources = np.array([table.columns[place].source for place in places])
        self.values = table.values[:, places]
        self.labels = labels
        spread = np.ma.masked_invalid(self.values[:: 1 + len(labels) // ROWS]).std(axis=0)
        # Any two categories are as far apart as two numbers can be.
        is_number = ~table.categorical[places] & (spread.filled(0) > 0)
        self.reach = np.where(is_number, 2 * spread.filled(0), 1)

    def within(self, entity: Entity, among: np.ndarray) -> float:
        """How much more alike an entity's rows are than any two of these, or 0 if not clearly.

        Under a measurement, the rows of neighbouring values are nearly as alike as those of one
        value. So where the column may be one, only a jump between the two counts.
        """
        groups = entity.groups
        column = entity.column
        rng = np.random.default_rng(SEED)
        order = among[np.argsort(groups[among] + rng.random(len(among)))]
        sizes = np.bincount(groups[among])
        if sizes.max() == 1:
            return 0.0
        has_mate = np.diff(groups[order], append=-1) == 0
        # One common value, such as 0, must not speak for a whole column.
        is_typical = places_in_runs(groups[order]) < np.median(sizes[sizes > 1])
        places = rng.permutation(np.flatnonzero(has_mate & is_typical))[:ROWS]
        rows = order[places]
        far = self._distances(rows, rng.choice(among, len(rows)), column)
        same = self._distances(rows, order[places + 1], column)
        if entity.may_be_category:  # whose rows are always alike in their class, or it is useless
            return _clear_share((far - same)[:1], far[:1])
        if not entity.may_be_measured:
            return _clear_share(far - same, far)
        next_group = np.searchsorted(groups[order], groups[rows], side="right")
        next_group %= len(order)
        in_next_group = next_group + rng.integers(sizes[groups[order[next_group]]])
        near = self._distances(rows, order[in_next_group], column)
        return _clear_share((near - same) - (far - near), far)

    def of_neighbours(self) -> float:
        """As `within`, for a row and the next one of its class in the file."""
        rng = np.random.default_rng(SEED)
        in_file_order = np.argsort(self.labels, stable=True)
        shuffled = np.argsort(self.labels + rng.random(len(self.labels)))
        places = rng.permutation(np.flatnonzero(np.diff(self.labels[in_file_order]) == 0))[:ROWS]
        far = self._distances(shuffled[places], shuffled[places + 1])
        near = self._distances(in_file_order[places], in_file_order[places + 1])
        return _clear_share(far - near, far)

    def _distances(self, first: np.ndarray, second: np.ndarray, without: str = "") -> np.ndarray:
        """Between 0 and 1, with a line for the features and one for the class."""
        gaps = np.abs(self.values[first] - self.values[second]) / self.reach
        gaps[:, self.sources == without] = 0
        features = np.nan_to_num(gaps).clip(max=1).mean(axis=1)
        return np.array([features, self.labels[first] != self.labels[second]])


def _clear_share(gains: np.ndarray, distances: np.ndarray) -> float:
    """The clear gains as shares of the distances, summed over the features and the class."""
    n_pairs = gains.shape[1]
    if n_pairs < 2:
        return 0.0
    gain = gains.mean(axis=1)
    is_clear = gain > MIN_STANDARD_ERRORS * gains.std(axis=1) / np.sqrt(n_pairs)
    return float((gain[is_clear] / distances.mean(axis=1)[is_clear].clip(gain[is_clear])).sum())
