"""A sweep: the same data sets with other numbers of classes or rows, or with wrong labels."""

from dataclasses import replace
from itertools import product

from rrlearn.data.folds import Sample
from rrlearn.study.names import FACTORS, DatasetId, Variant
from rrlearn.study.schema import Sweep
from rrlearn.study.sources import Source
from rrlearn.support.fingerprint import derive_seed


class Variants:
    """Makes each variant of a data set once, however many of a study's blocks ask for it."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._made: dict[DatasetId, Source | None] = {}

    def of(self, sources: list[Source], sweep: Sweep | None) -> list[Source]:
        """At each combination of levels and for each draw, or whole if there is no sweep."""
        if sweep is None:
            return sources
        levels = [sorted(set(getattr(sweep, factor))) or [None] for factor in FACTORS]
        variants = [Variant(*each) for each in product(*levels, range(1, sweep.draws + 1))]
        made = [
            self._made.setdefault(whole.id.varied(variant), _vary(whole, variant, self._seed))
            for whole, variant in product(sources, variants)
        ]
        return [source for source in made if source]

    @property
    def unreached(self) -> tuple[DatasetId, ...]:
        """Those for which their data set is too small."""
        return tuple(dataset for dataset, source in self._made.items() if source is None)


def _vary(whole: Source, variant: Variant, seed: int) -> Source | None:
    """None if the data set has too few classes or rows. A level of rows replaces any cap."""
    size = whole.size
    sample = whole.sample
    if variant.rows or sample is None:
        size = size.sampled(size.rows)
        sample = Sample(size.rows, derive_seed(seed, "sample", whole.id.name))
    if variant.classes:
        if variant.classes > size.classes:
            return None
        size = size.sampled(size.used_rows * variant.classes // size.classes)
        size = size._replace(classes=variant.classes)
    if variant.rows:
        if variant.rows > size.used_rows:
            return None
        size = size.sampled(variant.rows)
    draw = derive_seed(seed, "draw", whole.id.name, variant.draw)
    sample = sample._replace(n_classes=variant.classes, n_rows=variant.rows, draw=draw)
    return replace(whole, id=whole.id.varied(variant), size=size, sample=sample)
