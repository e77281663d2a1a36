"""Readable names, and the templates that turn values into text."""

from collections.abc import Iterable, Mapping
from string import Formatter
from typing import Any

import pandas as pd

LEARNERS = {
    "ripper": "RIPPER",
    "slipper": "SLIPPER",
    "c45": "C4.5",
    "random_forest": "random forest",
    "logistic": "logistic regression",
    "svm": "SVM",
    "linear_svm": "linear SVM",
    "rlsc": "RLSC",
}
PARTS = {
    "one_vs_all": "one against all",
    "ordered_strict": "strictly ordered",
    "none": "",
    "bagging": "bagged",
    "boosting": "boosted",
    "bagged_boosting": "bagged and boosted",
    "vote": "votes",
    "vote_smaller": "ties to the smaller class",
    "vote_confidence": "ties by confidence",
    "vote_head_to_head": "ties head to head",
    "weighted_vote": "weighted votes",
    "accuracy_vote": "votes by accuracy",
    "threshold_vote": "votes above a threshold",
    "correcting": "correcting classifiers",
    "hastie_tibshirani": "Hastie–Tibshirani",
    "wu_lin_weng": "Wu–Lin–Weng",
    "dag": "decision DAG",
    "knockout": "knock-out",
    "swiss": "Swiss system",
    "qweighted": "QWeighted",
    "hamming": "Hamming decoding",
    "loss": "loss decoding",
}
METRICS = {
    "error": "error",
    "balanced_accuracy": "balanced accuracy",
    "macro_f1": "macro-F1",
    "log_loss": "log loss",
}
LOSSES = METRICS | {"balanced_accuracy": "balanced error", "macro_f1": "1 − macro-F1"}
UNKNOWN = "–"


class _Unknown(Exception):
    pass


class Words(Formatter):
    """Fills templates. Beside the usual formats, each public method here is one.

    A template's parts are split by |, and a part with an unknown value is left out.
    """

    def __init__(self, study: dict[str, Any]) -> None:
        labels = {name: x["label"] for name, x in study["learners"].items() if x["label"]}
        self._learners, self.loss = LEARNERS | labels, LOSSES[study["metric"]]

    def __call__(self, template: str, values: Mapping[Any, Any]) -> str:
        parts = []
        for part in template.split("|"):
            try:
                parts.append(self.vformat(part, (), values))
            except _Unknown:
                parts.append("" if parts else UNKNOWN)
        return "".join(parts)

    def format_field(self, value: Any, spec: str) -> str:
        if pd.isna(value):
            raise _Unknown
        if spec in ("method", "learner", "part", "protocol", "p", "figure", "yes"):
            return getattr(self, spec)(value)
        return format(value, spec) if isinstance(value, str) else _minus(format(value, spec))

    def method(self, arm: str) -> str:
        learner, *parts = arm.replace("/", ".").split(".")
        if learner == "majority":
            return "the majority class"
        details = ", ".join(filter(None, map(self.part, parts)))
        return f"{self._learners.get(learner, learner)} ({details})"

    def learner(self, arm: str) -> str:
        """With its ensemble."""
        learner, _, ensemble = arm.partition("/")[0].split(".")
        return f"{self.part(ensemble)} {self._learners.get(learner, learner)}".strip()

    @staticmethod
    def part(name: str) -> str:
        return PARTS.get(name, name.replace("_", " "))

    @staticmethod
    def protocol(protocol: str) -> str:
        return " (hold-out)" if protocol == "holdout" else ""

    @staticmethod
    def p(value: float) -> str:
        return "< 0.001" if value < 0.001 else f"{value:.3f}"

    @staticmethod
    def figure(value: float) -> str:
        """Fewer decimals for a large number, and none for a count."""
        if value == round(value, 0) or abs(value) >= 100:
            return _minus(f"{value:,.0f}")
        return _minus(f"{value:.{1 if abs(value) >= 10 else 3}f}")

    @staticmethod
    def yes(flag: bool) -> str:
        return "yes" if flag else "no"


def _minus(number: str) -> str:
    if not number.strip("+-0."):
        return number.lstrip("+-")  # rounded to zero
    return f"−{number[1:]}" if number.startswith("-") else number


def listed(items: Iterable[str], most: int = 12) -> str:
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def opening(sentence: str) -> str:
    """A sentence may start with a name, but xgboost's is never capitalized."""
    return sentence if sentence.startswith("xgboost") else sentence[:1].upper() + sentence[1:]
