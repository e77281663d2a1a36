"""Readable names, and the templates that turn values into text."""

from collections.abc import Callable, Iterable, Mapping
from string import Formatter
from typing import Any

import numpy as np
import pandas as pd

from rrlearn import parts
from rrlearn.metrics.display import load_metric
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import BY_GROUP, HOLD_OUT, MAJORITY, DatasetId, MethodId
from rrlearn.support.references import resolve

UNKNOWN = "–"
SMALLEST_P = 0.001  # that is shown as a number
SPLITS = {HOLD_OUT: "hold-out", BY_GROUP: "by group"}
LEVELS = {"classes": "{} classes", "rows": "{:,} rows", "noise": "noise {:g}", "draw": "draw {}"}


class _UnknownValue(Exception):
    pass


class Words(Formatter):
    """Names a study's parts, and fills templates.

    Beside the usual formats, a template may use those in `formats`, as in "{first:method}". Its
    pieces are split by |, and a piece with an unknown value is left out.
    """

    def __init__(self, study: StudyDescription) -> None:
        self._learners = study.learner_labels
        self._ensembles = study.ensemble_labels
        self.metric = load_metric(study.metric)
        self.loss = self.metric.loss_label or self.metric.label
        self.formats: dict[str, Callable[[Any], str]] = {
            "method": self.method,
            "learner": self.learner_with_ensemble,
            "scheme": self.scheme,
            "protocol": _protocol_suffix,
            "p": p_value,
            "number": _number,
            "yes": _yes_or_no,
        }

    def __call__(self, template: str, values: Mapping[Any, Any]) -> str:
        """Fill a template. If its first piece is unknown, a dash stands for that."""
        pieces = []
        for piece in template.split("|"):
            try:
                pieces.append(self.vformat(piece, (), values))
            except _UnknownValue:
                if not pieces:
                    pieces.append(UNKNOWN)
        return "".join(pieces)

    def format_field(self, value: Any, format_spec: str) -> str:
        """Format one value of a template."""
        if pd.isna(value):
            raise _UnknownValue
        if format_spec in self.formats:
            return self.formats[format_spec](value)
        text = format(value, format_spec)
        return text if isinstance(value, str) else _with_true_minus(text)

    def method(self, method: MethodId) -> str:
        """As in "C4.5 (round robin, bagged)"."""
        if method.learner == MAJORITY.learner:
            return "the majority class"
        if not method.binarization:  # it combines other methods
            return f"the {method.learner}"
        details = [self.binarization(method), self.ensemble(method)]
        if not method.has_default_decoder:
            details.append(decoder_label(method.decoder))
        return f"{self.learner(method.learner)} ({', '.join(filter(None, details))})"

    def pair(self, first: MethodId, second: MethodId) -> str:
        """As in "C4.5: round robin / native". Two learners are both named in full."""
        if first.as_native != second.as_native:
            return f"{self.method(first)} / {self.method(second)}"
        return f"{self.learner_with_ensemble(first)}: {self.scheme(first)} / {self.scheme(second)}"

    def learner(self, name: str) -> str:
        """The study's label. A built-in learner that only a timing job ran has its record's."""
        return self._learners.get(name) or _label(name, parts.LEARNERS)

    def binarization(self, method: MethodId) -> str:
        """The study's label, if it gave one."""
        return self._ensembles.get(method.binarization) or binarization_label(method.binarization)

    def scheme(self, method: MethodId) -> str:
        """The binarization, and any decoder that the method's name has."""
        if method.has_default_decoder:
            return self.binarization(method)
        return f"{self.binarization(method)}, {decoder_label(method.decoder)}"

    def ensemble(self, method: MethodId) -> str:
        """Empty for no ensemble."""
        if method.ensemble in self._ensembles:
            return self._ensembles[method.ensemble]
        return resolve(parts.ENSEMBLES[method.ensemble]).label

    def learner_with_ensemble(self, method: MethodId) -> str:
        """As in "bagged C4.5"."""
        return f"{self.ensemble(method)} {self.learner(method.learner)}".strip()


def binarization_label(name: str) -> str:
    """A binarization's name in the report."""
    return _label(name, parts.BINARIZATIONS)


def decoder_label(name: str) -> str:
    """A decoder's name in the report."""
    return _label(name, parts.DECODERS)


def _label(name: str, builtin: dict[str, str]) -> str:
    label = resolve(builtin[name]).label if name in builtin else ""
    return label or name.replace("_", " ")


def dataset_label(dataset: DatasetId) -> str:
    """As in "abalone (hold-out)"."""
    return dataset.name + _protocol_suffix(dataset.protocol)


def _protocol_suffix(protocol: str) -> str:
    dataset = DatasetId("", protocol)
    details = [SPLITS[dataset.split]] if dataset.split in SPLITS else []
    if dataset.variant:
        details += [LEVELS[name].format(level) for name, level in dataset.variant.levels.items()]
    return f" ({', '.join(details)})" if details else ""


def p_value(p: float) -> str:
    """To three decimals."""
    return f"< {SMALLEST_P}" if p < SMALLEST_P else f"{p:.3f}"


def _number(value: float) -> str:
    """With fewer decimals for a larger one."""
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.{1 if abs(value) >= 10 else 2 if abs(value) >= 1 else 3}f}"


def _yes_or_no(flag: bool) -> str:
    return "yes" if flag else "no"


def _with_true_minus(number: str) -> str:
    if not number.strip("+-0."):
        return number.lstrip("+-")  # rounded to zero
    return f"−{number[1:]}" if number.startswith("-") else number


def whole_percents(shares: Iterable[float]) -> np.ndarray:
    """Round shares by their largest remainders, so that they add up to 100."""
    exact = 100 * np.fromiter(shares, float)
    percents = exact.astype(int)
    largest_remainders = np.argsort(percents - exact, stable=True)
    percents[largest_remainders[: 100 - percents.sum()]] += 1
    return percents


def listed(items: Iterable[str], most: int = 12) -> str:
    """As in "a, b and c". A longer list than `most` ends in a count of the rest."""
    names = list(items)
    if len(names) > most:
        named = names[: most - 1]
        names = [*named, f"{len(names) - len(named)} more"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def counted(count: int, noun: str) -> str:
    """As in "1 row" or "2,000 classes"."""
    if count == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{ending}"


def opening(sentence: str) -> str:
    """A sentence may start with a name, but xgboost's is never capitalized."""
    if sentence.startswith("xgboost"):
        return sentence
    return sentence[:1].upper() + sentence[1:]
