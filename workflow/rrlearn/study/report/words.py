"""The report's words: readable names, values as text, and what the technical terms mean."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from string import Formatter
from typing import Any

import numpy as np
import pandas as pd

from rrlearn import parts
from rrlearn.methods.metrics.display import load_metric
from rrlearn.methods.names import MAJORITY, MethodId
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import BY_GROUP, HOLD_OUT, DatasetId
from rrlearn.support.references import resolve

UNKNOWN = "–"
SMALLEST_P = 0.001  # that is shown as a number
SPLITS = {HOLD_OUT: "hold-out", BY_GROUP: "by group"}
LEVELS = {
    "classes": "{} classes",
    "rows": "{:,} rows",
    "noise": "noise {:g}",
    "imbalance": "imbalance {}",
    "draw": "draw {}",
}

SCHEMES = (
    "A learner makes a model from examples of each class. Round robin has it learn each pair of "
    "classes, and one against all has it learn each class against the rest."
)

# What each term means, by a pattern that finds it. Of the learners', the first that fits counts.
LEARNERS = {
    r"boosted C4\.5": "many trees, learnt in turn",
    r"bagged C4\.5": "many trees vote",
    "RIPPER": "if-then rules",
    "SLIPPER": "weighted if-then rules",
    r"C4\.5": "a decision tree",
    "linear SVM": "flat boundaries",
    "SVM": "a support vector machine",
    "RLSC": "a weighted sum of similar rows",
    "RFM": "learns which rows are similar",
    "xgboost": "many small trees",
    "logistic regression": "a linear model",
    "nearest neighbours": "similar rows vote",
    "MLP": "a small neural network",
    "random forest|extra trees": "many random trees vote",
}
TERMS = LEARNERS | {
    "methods?": "a learner, with a scheme for splitting the classes",
    "blend": "the mean of several methods' probabilities",
    "mean ranks?": "a method's place among all, averaged over the data sets",
    "tuned": "tries several settings on its training rows, and keeps the best",
    "bagged|bagging": "models vote, and each is trained on a random resample of the rows",
    "boosted|boosting": "each model in turn attends to the rows that the earlier ones got wrong",
    "native": "the classes are not split, and one model takes them all",
    "one against all": "a model for each class, also called one-vs-rest",
    "round robin": "a model for each pair of classes, also called one-vs-one",
    "double round robin": "two models for each pair, since rules describe only one class",
    "ordered(?! classes)": "each class in turn, the rarest first, against those that are left",
    "(complete|dense|sparse) code": "each model has its own split of the classes into two groups",
    "(nested )?dichotom(y|ies)": "the classes are split into two groups, and each group again",
    "single machine": "Crammer and Singer's SVM, which takes all classes at once",
    "decoders?": "turns the binary models' answers into a class, as a vote does",
    "coupling|Wu–Lin–Weng": "combines the pairs' probabilities, in place of a vote",
    "tournaments?|decision DAG|knock-out|Swiss": "a play-off, which asks only some pairs",
    "QWeighted": "finds the winner of the full vote, but skips the pairs that cannot change it",
    "(?<=its |low )confidence": "the probability that a model gives its own answer",
    "folds?": "a part of the rows that is held out of training, to test the model",
    "log loss|Brier score": "a measure of how good probabilities are, where lower is better",
    "calibrat(ed|ion)": "of the predictions with a probability of 80 %, about 80 % are right",
    "corrected p": "the chance of so large a gap by luck, raised for the number of comparisons",
}


class _UnknownValue(Exception):
    pass


class Words(Formatter):
    """Names a study's parts, and fills templates.

    Beside the usual formats, a template may use those in `formats`, as in "{first:method}". Its
    pieces are split by |, and a piece with an unknown value is left out.
    """

    def __init__(self, study: StudyDescription) -> None:
        self.study = study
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
        return plain(text) if isinstance(value, str) else _with_true_minus(text)

    def method(self, method: MethodId) -> str:
        """Name a method, as in "C4.5 (round robin, bagged)"."""
        if method.learner == MAJORITY.learner:
            return "the majority class"
        if not method.binarization:  # it combines other methods
            return f"the {method.learner}"
        details = [self.binarization(method), self.ensemble(method)]
        if not method.has_default_decoder:
            details.append(decoder_label(method.decoder))
        return f"{self.learner(method.learner)} ({', '.join(filter(None, details))})"

    def is_own(self, method: MethodId) -> bool:
        """Tell whether the study trained a method itself, and set it beside stored ones."""
        return bool(self.study.stored) and self.study.trained(method) not in self.study.stored

    def pair(self, first: MethodId, second: MethodId) -> str:
        """Name a pair, as in "C4.5: round robin / native". Two learners are named in full."""
        if first.as_native != second.as_native:
            return f"{self.method(first)} / {self.method(second)}"
        return f"{self.learner_with_ensemble(first)}: {self.scheme(first)} / {self.scheme(second)}"

    def learner(self, name: str) -> str:
        """Name a learner by the study's label, or else by its own."""
        return self._learners.get(name) or _label(name, parts.LEARNERS)

    def binarization(self, method: MethodId) -> str:
        """Name a binarization by the study's label, or else by its own."""
        return self._ensembles.get(method.binarization) or binarization_label(method.binarization)

    def scheme(self, method: MethodId) -> str:
        """Name the binarization, and any decoder that the method's name has."""
        if method.has_default_decoder:
            return self.binarization(method)
        return f"{self.binarization(method)}, {decoder_label(method.decoder)}"

    def ensemble(self, method: MethodId) -> str:
        """Name the ensemble, or give nothing if the method has none."""
        if method.ensemble in self._ensembles:
            return self._ensembles[method.ensemble]
        return resolve(parts.ENSEMBLES[method.ensemble]).label

    def learner_with_ensemble(self, method: MethodId) -> str:
        """Name the learner with its ensemble, as in "bagged C4.5"."""
        return f"{self.ensemble(method)} {self.learner(method.learner)}".strip()


def plain(text: str) -> str:
    """Shorten the verdicts that the tables for programs spell out."""
    return re.sub("(better|worse), but by under a tenth", r"slightly \1", text)


def explained(label: str) -> str:
    """Add what a learner is to its name, as in "C4.5: a decision tree"."""
    meanings = (meaning for term, meaning in LEARNERS.items() if re.search(term, label))
    return ": ".join([label, *islice(meanings, 1)])


def binarization_label(name: str) -> str:
    """Return a binarization's name in the report."""
    return _label(name, parts.BINARIZATIONS)


def decoder_label(name: str) -> str:
    """Return a decoder's name in the report."""
    return _label(name, parts.DECODERS)


def _label(name: str, builtin: dict[str, str]) -> str:
    label = resolve(builtin[name]).label if name in builtin else ""
    return label or name.replace("_", " ")


def dataset_label(dataset: DatasetId) -> str:
    """Name a data set, as in "abalone (hold-out)"."""
    return dataset.name + _protocol_suffix(dataset.protocol)


def _protocol_suffix(protocol: str) -> str:
    dataset = DatasetId("", protocol)
    details = [SPLITS[dataset.split]] if dataset.split in SPLITS else []
    if dataset.variant:
        details += [LEVELS[name].format(level) for name, level in dataset.variant.levels.items()]
    return f" ({', '.join(details)})" if details else ""


def p_value(p: float) -> str:
    """Write a p-value to three decimals."""
    return f"< {SMALLEST_P}" if p < SMALLEST_P else f"{p:.3f}"


def _number(value: float) -> str:
    """Write a number, with fewer decimals for a larger one."""
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.{1 if abs(value) >= 10 else 2 if abs(value) >= 1 else 3}f}"


def _yes_or_no(flag: bool) -> str:
    return "yes" if flag else "no"


def _with_true_minus(number: str) -> str:
    if not number.strip("+-0."):
        return number.lstrip("+-")  # rounded to zero
    return f"−{number[1:]}" if number.startswith("-") else number


def percent(value: float) -> str:
    """Write a whole percentage, but with a decimal where that would round it to 0 or 100."""
    is_near_an_end = 0 < value < 1 or 99 < value < 100
    return f"{value:.{int(is_near_an_end)}f} %"


def whole_percents(shares: Iterable[float]) -> np.ndarray:
    """Round shares by their largest remainders, so that they add up to 100."""
    exact = 100 * np.fromiter(shares, float)
    percents = exact.astype(int)
    largest_remainders = np.argsort(percents - exact, stable=True)
    percents[largest_remainders[: 100 - percents.sum()]] += 1
    return percents


def listed(items: Iterable[str], most: int = 12) -> str:
    """Join items as in "a, b and c". A longer list than `most` ends in a count of the rest."""
    names = list(items)
    if len(names) > most:
        named = names[: most - 1]
        names = [*named, f"{len(names) - len(named)} more"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, as in "1 row" or "2,000 classes"."""
    if count == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{ending}"


def opening(sentence: str) -> str:
    """Capitalize a sentence, unless it starts with xgboost."""
    if sentence.startswith("xgboost"):
        return sentence
    return sentence[:1].upper() + sentence[1:]


@dataclass
class Glossary:
    """Remembers which terms a page has yet to explain."""

    terms: dict[str, str] = field(default_factory=TERMS.copy)

    def copy(self) -> "Glossary":
        """Give a glossary that goes on by itself."""
        return Glossary(self.terms.copy())

    def new_in(self, text: str) -> dict[str, str]:
        """Explain the terms that this text is the first to use."""
        uses = {term: re.search(rf"(?i)\b({term})\b", text) for term in self.terms}
        return {opening(use[0]): self.terms.pop(term) for term, use in uses.items() if use}
