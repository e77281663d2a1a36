"""The methods that the papers give a role of their own."""

from collections.abc import Iterable
from dataclasses import replace

from rrlearn.study.names import MethodId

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
    """The round robins with the same learner and ensemble as a method."""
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
    """Those that are one against all, under its default decoder."""
    return [
        method
        for method in methods
        if method.binarization == "one_vs_all" and method.has_default_decoder
    ]
