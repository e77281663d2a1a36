"""A study's results as the analysis looks them up, with the machines and data sets behind them."""

from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.builtin.catalog import catalog
from rrlearn.methods.metrics.display import ERROR_PCT, column_of, load_metric, unit_factor
from rrlearn.methods.names import MethodId
from rrlearn.study.description import Status, StudyDescription
from rrlearn.study.names import BY_GROUP, DatasetId, Pair
from rrlearn.study.results.frames import DATASET, datasets_of, in_order, table_of
from rrlearn.study.results.record import DatasetRecord
from rrlearn.study.stats.effects import HALF_A_ROW, ratios

# For each quantity that is a mean over rows: the column that counts those, and the quantity's unit.
PER_ROW = {
    "loss": ("n_test", 1),
    "ranked_above": ("n_test", 1),
    ERROR_PCT: ("n_test", 100),
    "small_class_error_pct": ("small_class_rows", 100),
}

TIMES = ["fit_cpu_s", "predict_cpu_s"]

MANY_CLASSES = 10
MOSTLY_REPEATED = 0.5  # the share of rows that have an earlier row's features

Datasets = frozenset[DatasetId]


def in_study_order(table: pd.DataFrame, study: StudyDescription) -> pd.DataFrame:
    """Sort the finished cells' rows as the study lists them. A decoder follows its method."""
    trained = map(study.trained, table["method"])
    cells = zip(datasets_of(table), trained, strict=True)
    finished = [(cell.dataset, cell.method) for cell in study.cells if cell.status == Status.DONE]
    return in_order(table, cells, finished)


def ratios_on_repeat(losses: pd.DataFrame, pair: Pair, repeat: int, column: str) -> pd.Series:
    """Divide two methods' "error" or "loss", on each data set that has this repeat."""
    rows = losses[losses["repeat"] == repeat].set_index(DATASET)
    smoothed = rows[column] + HALF_A_ROW / rows["n_test"]
    return ratios(*(smoothed[rows["method"] == method] for method in pair))


@dataclass(frozen=True)
class Results:
    """A row for each method on each data set, with the study."""

    table: pd.DataFrame
    study: StudyDescription

    @classmethod
    def of(cls, measures: pd.DataFrame, study: StudyDescription) -> "Results":
        """Put the data sets' measures in the study's order, followed by the unfinished cells."""
        rows = in_study_order(measures, study).assign(status=Status.DONE).to_dict("records")
        for cell in study.cells:
            if cell.status != Status.DONE:
                dataset = dict(zip(DATASET, cell.dataset, strict=True))
                rows.append({**dataset, "method": cell.method, "status": cell.status})
        table = pd.DataFrame(rows)
        parts = pd.DataFrame([asdict(method) for method in table["method"]])
        return cls(pd.concat([table[DATASET], parts, table.drop(columns=DATASET)], axis=1), study)

    def under(self, name: str) -> "Results":
        """Give the same results, with another metric's losses."""
        if name == self.study.metric:
            return self
        metric = load_metric(name)
        value = self.table[column_of(name)] / unit_factor(metric)
        table = self.table.assign(loss=1 - value if metric.higher_is_better else value)
        return Results(table, replace(self.study, metric=name))

    @cached_property
    def finished(self) -> pd.DataFrame:
        """The rows that hold results, with the quantities that follow from the stored ones."""
        rows = self.table[self.table["status"] == Status.DONE].copy()
        withheld = ["log_loss", "loss"] if self.study.metric == "log_loss" else ["log_loss"]
        rows.loc[rows["method"].isin(self.on_the_floor), withheld] = np.nan
        return rows.assign(
            ranked_above=rows["mean_rank"] - 1,
            cpu_s=rows["fit_cpu_s"] + rows["predict_cpu_s"],
            constant_share=rows["constant_models"] / rows["models"],
            # A correlation may be 0 or less, and then has no ratio to another.
            one_plus_correlation=1 + rows["error_correlation"],
            rules_per_model=rows["rules"] / rows["models"],
            conditions_per_model=rows["conditions"] / rows["models"],
        )

    @cached_property
    def on_the_floor(self) -> list[MethodId]:
        """The methods whose log loss is not used, since an arbitrary floor decides part of it."""
        return list(self.table.loc[self.table["zeros"] > 0, "method"].unique())

    @cached_property
    def methods(self) -> list[MethodId]:
        """The methods that have a result, in the study's order."""
        return list(self.finished["method"].unique())

    @cached_property
    def datasets(self) -> list[DatasetId]:
        """The data sets that have a result, in the study's order."""
        scored = set(datasets_of(self.finished))
        return [dataset.id for dataset in self.study.datasets if dataset.id in scored]

    def column(self, method: MethodId, quantity: str) -> pd.Series:
        """Look up a quantity on each data set where the method has it."""
        rows = self._by_method.get(method)
        if rows is None or quantity not in rows:
            return no_values()
        return rows[quantity].dropna().astype(float)

    def smoothed(self, method: MethodId, quantity: str) -> pd.Series:
        """Give the `column`, with half a row's worth added if it is a mean over rows."""
        values = self.column(method, quantity)
        if quantity not in PER_ROW or values.empty:
            return values
        rows, unit = PER_ROW[quantity]
        return values + unit * HALF_A_ROW / self.column(method, rows).loc[values.index]

    def ratios(self, first: MethodId, second: MethodId) -> pd.Series:
        """Divide the first method's loss by the second's, on each data set that has both."""
        return ratios(self.smoothed(first, "loss"), self.smoothed(second, "loss"))

    def n_constant(self, pair: Pair, datasets: pd.Index) -> int:
        """Count the data sets on which either method is no better than a constant classifier."""
        first, second = (self.column(method, "constant").loc[datasets] for method in pair)
        return int((self.by_unit((first + second).clip(upper=1)) > 0.5).sum())

    def on_main(self, values: pd.Series) -> pd.Series:
        """Leave out the extra data sets, which may repeat a main one under another protocol."""
        main = values[values.index.isin(self.study.main_datasets)]
        return main if len(main) else values

    def by_unit(self, values: pd.Series) -> pd.Series:
        """Average over all variants of a data set, and over all tables of a family."""
        units = [self.units[dataset] for dataset in values.index]
        index = pd.MultiIndex.from_tuples(units, names=DATASET)
        return values.set_axis(index).groupby(level=DATASET, sort=False).mean()

    def independent(self, ratios: pd.Series) -> pd.Series:
        """Keep the main data sets' ratios, and take their geometric mean within each unit."""
        return np.exp(self.by_unit(np.log(self.on_main(ratios))))

    def beyond_main(self, ratios: pd.Series) -> pd.Series:
        """Give the ratios of the units that have only extra sets, which `independent` omits."""
        everywhere = np.exp(self.by_unit(np.log(ratios)))
        return everywhere.drop(self.independent(ratios).index)

    def main_table(self, methods: list[MethodId], quantity: str) -> pd.DataFrame:
        """Tabulate the methods `by_unit`. A unit is NaN unless all its main sets have a value."""
        main = pd.MultiIndex.from_tuples(self.study.main_datasets, names=DATASET)
        main = main[main.isin(self.datasets)]
        columns = {}
        for method in methods:
            values = self.column(method, quantity).reindex(main)
            columns[method] = self.by_unit(values).where(self.by_unit(values.isna()) == 0)
        return pd.DataFrame(columns)

    @cached_property
    def units(self) -> dict[DatasetId, DatasetId]:
        """What each data set counts as: its family or its name, under the first one's split."""
        firsts: dict[str, DatasetId] = {}
        return {
            dataset.id: firsts.setdefault(
                dataset.counts_as, DatasetId(dataset.counts_as, dataset.id.split)
            )
            for dataset in self.study.datasets
        }

    @cached_property
    def _by_method(self) -> dict[MethodId, pd.DataFrame]:
        groups = self.finished.set_index(DATASET).groupby("method", sort=False)
        return dict(list(groups))


def no_values() -> pd.Series:
    """Return a quantity that is known on no data set."""
    return pd.Series(index=pd.MultiIndex.from_tuples([], names=DATASET), dtype=float)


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
    """List what ran each method. A study that trains nothing counts its first baseline's as own."""
    runs = [
        (record.id, method, study.stored.get(study.trained(method)), environment)
        for record in records
        for method, environments in record.environments.items()
        for environment in environments
    ]
    home = study.stored.get(study.cells[0].method)
    machines = {environment["machine"] for _, _, baseline, environment in runs if baseline == home}
    rows = [
        Environment(
            *dataset,
            method=method,
            versions=environment["versions"],
            commit=environment["commit"],
            processor=environment["processor"],
            is_elsewhere=environment["machine"] not in machines,
        )
        for dataset, method, _, environment in runs
    ]
    return table_of(rows, Environment)


def without_foreign_times(measures: pd.DataFrame, environments: pd.DataFrame) -> pd.DataFrame:
    """Set the times that were taken elsewhere to NaN, so that nothing can compare them."""
    elsewhere = environments[environments["is_elsewhere"].astype(bool)]
    cells = set(zip(datasets_of(elsewhere), elsewhere["method"], strict=True))
    is_foreign = [
        cell in cells for cell in zip(datasets_of(measures), measures["method"], strict=True)
    ]
    measures = measures.copy()
    measures.loc[is_foreign, TIMES] = np.nan
    return measures


class Traits(NamedTuple):
    """Of one data set. The defaults are for a user's table, of which no more is known."""

    classes: int
    imbalance: float
    has_dependent_rows: bool
    is_ordinal: bool = False
    holds_features: bool = True  # and not pixels, words or the like
    family: str | None = None


class Subset(StrEnum):
    """Each reads as the end of a sentence on a verdict."""

    INDEPENDENT_ROWS = "without the data sets that have groups or mostly repeated rows"
    FEATURES = "without the data sets of pixels, words, signals or games"
    ONE_PER_FAMILY = "with only one of the data sets that share their rows"
    WITH_EXTRA = "with the extra data sets too"
    FEW_CLASSES = f"below {MANY_CLASSES} classes"
    MANY_CLASSES = f"from {MANY_CLASSES} classes on"


def traits_of(sizes: pd.DataFrame, results: Results) -> dict[DatasetId, Traits]:
    """Describe each unit, from the catalog and from the `Sizes` of its first data set."""
    traits: dict[DatasetId, Traits] = {}
    sizes = in_order(sizes, datasets_of(sizes), results.datasets)
    for dataset, size in zip(datasets_of(sizes), sizes.itertuples(), strict=True):
        found = Traits(size.classes, size.imbalance, size.repeated_share > MOSTLY_REPEATED)
        if dataset not in results.study.user_tables and (entry := catalog().get(dataset.name)):
            splits_groups = entry.groups is not None and dataset.split != BY_GROUP
            found = found._replace(
                has_dependent_rows=found.has_dependent_rows or splits_groups,
                is_ordinal=entry.ordinal,
                holds_features=entry.kind == "features",
                family=entry.family,
            )
        traits.setdefault(results.units[dataset], found)
    return traits


def subsets(traits: dict[DatasetId, Traits]) -> dict[Subset, Datasets]:
    """List the data sets of each subset."""
    first_of_family: dict[str | DatasetId, DatasetId] = {}
    for dataset, trait in traits.items():
        first_of_family.setdefault(trait.family or dataset, dataset)
    members = {
        Subset.INDEPENDENT_ROWS: [x for x, trait in traits.items() if not trait.has_dependent_rows],
        Subset.FEATURES: [x for x, trait in traits.items() if trait.holds_features],
        Subset.ONE_PER_FAMILY: list(first_of_family.values()),
        Subset.WITH_EXTRA: list(traits),
        Subset.FEW_CLASSES: [x for x, trait in traits.items() if trait.classes < MANY_CLASSES],
        Subset.MANY_CLASSES: [x for x, trait in traits.items() if trait.classes >= MANY_CLASSES],
    }
    return {subset: frozenset(datasets) for subset, datasets in members.items()}
