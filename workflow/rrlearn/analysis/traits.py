"""What kind of data set each one is, and the subsets of a study that follow from that."""

from enum import StrEnum
from typing import NamedTuple

import pandas as pd

from rrlearn.analysis.results import Results
from rrlearn.datasets.catalog import catalog
from rrlearn.scoring.frames import datasets_of, in_order
from rrlearn.study.names import BY_GROUP, DatasetId

MANY_CLASSES = 10
MOSTLY_REPEATED = 0.5  # the share of rows that have an earlier row's features

Datasets = frozenset[DatasetId]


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
    """Of each unit, from the catalog and from the `Sizes` of its first data set."""
    traits: dict[DatasetId, Traits] = {}
    sizes = in_order(sizes, datasets_of(sizes), results.datasets)
    for dataset, size in zip(datasets_of(sizes), sizes.itertuples(), strict=True):
        own = Traits(size.classes, size.imbalance, size.repeated_share > MOSTLY_REPEATED)
        if dataset not in results.study.user_tables and (entry := catalog().get(dataset.name)):
            splits_groups = entry.groups is not None and dataset.split != BY_GROUP
            own = own._replace(
                has_dependent_rows=own.has_dependent_rows or splits_groups,
                is_ordinal=entry.ordinal,
                holds_features=entry.kind == "features",
                family=entry.family,
            )
        traits.setdefault(results.units[dataset], own)
    return traits


def subsets(traits: dict[DatasetId, Traits]) -> dict[Subset, Datasets]:
    """The data sets of each subset."""
    first_of_family: dict[str | DatasetId, DatasetId] = {}
    for dataset, own in traits.items():
        first_of_family.setdefault(own.family or dataset, dataset)
    members = {
        Subset.INDEPENDENT_ROWS: [x for x, own in traits.items() if not own.has_dependent_rows],
        Subset.FEATURES: [x for x, own in traits.items() if own.holds_features],
        Subset.ONE_PER_FAMILY: list(first_of_family.values()),
        Subset.WITH_EXTRA: list(traits),
        Subset.FEW_CLASSES: [x for x, own in traits.items() if own.classes < MANY_CLASSES],
        Subset.MANY_CLASSES: [x for x, own in traits.items() if own.classes >= MANY_CLASSES],
    }
    return {subset: frozenset(datasets) for subset, datasets in members.items()}
