"""The names of a study's data sets, and the pairs of methods that the papers compare."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from rrlearn.methods.names import MethodId

CROSS_VALIDATION = "cv"
BY_GROUP = "groups"  # a cross-validation of a built-in data set that keeps its groups together
HOLD_OUT = "holdout"
FACTORS = ("classes", "rows", "noise", "imbalance")  # of a sweep


class Variant(NamedTuple):
    """A data set's level of each factor that a sweep changes, and the number of its draw."""

    classes: int | None = None
    rows: int | None = None
    noise: float | None = None
    imbalance: int | None = None
    draw: int | None = None

    @property
    def levels(self) -> dict[str, Any]:
        """The levels that are set, with the draw."""
        return {name: level for name, level in self._asdict().items() if level is not None}


class DatasetId(NamedTuple):
    """A data set under one protocol."""

    name: str
    protocol: str  # its split, and in a sweep its variant, as in "cv_classes-5_draw-1"

    @property
    def split(self) -> str:
        """Its split, which is CROSS_VALIDATION, BY_GROUP or HOLD_OUT."""
        return self.protocol.partition("_")[0]

    @property
    def variant(self) -> Variant | None:
        """Its variant in a sweep, or None for the whole data set."""
        levels = dict(re.findall(r"_([a-z]+)-([^_]+)", self.protocol))
        return Variant(**{name: json.loads(levels[name]) for name in levels}) if levels else None

    @property
    def whole(self) -> "DatasetId":
        """The same data set without its variant."""
        return DatasetId(self.name, self.split)

    @property
    def listed(self) -> str:
        """Its name as a study lists it."""
        return self.name if self.protocol == CROSS_VALIDATION else f"{self.name}:{self.protocol}"

    def varied(self, variant: Variant) -> "DatasetId":
        """Name one variant of the whole data set."""
        levels = "".join(f"_{name}-{level}" for name, level in variant.levels.items())
        return DatasetId(self.name, self.split + levels)


Pair = tuple[MethodId, MethodId]

NO_ENSEMBLE = "none"
ROUND_ROBINS = ("double_round_robin", "round_robin")  # the first stands for both if both ran

RIPPER_DOUBLE = MethodId("ripper", "double_round_robin")
RIPPER_ONE_VS_ALL = MethodId("ripper", "one_vs_all")
RIPPER_ORDERED = MethodId("ripper", "ordered")
RIPPER_STRICT = MethodId("ripper", "ordered_strict")
SVM_ONE_VS_ALL = MethodId("svm", "one_vs_all")
SVM_ROUND_ROBIN = MethodId("svm", "round_robin")


def round_robins_of(method: MethodId, among: list[MethodId]) -> list[MethodId]:
    """List the round robins with the same learner and ensemble as a method."""
    variants = [replace(method, binarization=name) for name in ROUND_ROBINS]
    return [variant for variant in variants if variant in among]


def pair_of_each_learner(methods: list[MethodId]) -> list[Pair]:
    """Round robin and one against all, for each learner and ensemble that has both."""
    pairs = []
    for one_vs_all in one_vs_all_methods(methods):
        round_robins = round_robins_of(one_vs_all, among=methods)
        if round_robins:
            pairs.append((round_robins[0], one_vs_all))
    return pairs


def one_vs_all_methods(methods: Iterable[MethodId]) -> list[MethodId]:
    """List the methods that are one against all, under its default decoder."""
    return [
        method
        for method in methods
        if method.binarization == "one_vs_all" and method.has_default_decoder
    ]
