"""The methods of a chosen candidate, and how they are fitted again on other rows."""

import json
from collections import Counter, defaultdict
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import stratified_sample
from rrlearn.evaluation.fit import Fitted, fit, with_decoder
from rrlearn.multiclass.base import Classifier
from rrlearn.recommend.blending import Formula
from rrlearn.scoring.runs import Predicted
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import DEFAULT_DECODER, MethodId
from rrlearn.study.recipe import Part, Recipe
from rrlearn.tuning.search import Axis
from rrlearn.tuning.settings import Setting

Choices = dict[MethodId, list[dict[str, Any]]]  # the parameters that each fold's tuning chose


class Member(NamedTuple):
    """One method of a model, with all that it takes to fit it again."""

    name: MethodId
    share: float  # of the blend
    recipe: Recipe
    chosen: Setting | None = None  # by tuning, unless that is left to the fit
    decoder: Part | None = None  # for the recipe's binary models, in place of its own
    most_rows: int | None = None  # that there is time to learn from

    @property
    def parts(self) -> list[Part]:
        """Each part whose code runs when it is fitted."""
        return [*self.recipe.parts, *filter(None, [self.decoder])]


def members_of(formula: Formula, study: StudyDescription, choices: Choices) -> list[Member]:
    """With the parameters that the folds chose, so that nothing is tuned again."""
    members = []
    for name, share in zip(formula.members, formula.mixture.shares, strict=True):
        trained = study.trained(name)
        recipe = study.recipes[trained]
        chosen = typical(choices[trained], recipe)
        decoder = None if name == trained else study.decoders[name.decoder]
        members.append(Member(name, share, recipe, chosen, decoder, study.final_rows.get(trained)))
    return members


def fit_members(members: list[Member], rows: Dataset, seed: int) -> list[Classifier]:
    """Two decoders of one method share its binary models."""
    fitted: dict[MethodId, Fitted] = {}
    classifiers = []
    for member in members:
        sample = _at_most(member.most_rows, rows, seed)
        trained = member.name.as_trained if member.decoder else member.name
        if trained not in fitted:
            fitted[trained] = fit(member.recipe, sample, seed, member.chosen)
        classifier = fitted[trained].classifier
        if member.decoder:
            decoder = member.decoder.load()
            classifier = with_decoder(fitted[trained], decoder, member.recipe, sample, seed)
        classifiers.append(classifier)
    return classifiers


def choices_in(predicted: Predicted, fold: int | None = None) -> Choices:
    """Those of all folds, or only those of the fold with this number."""
    choices = defaultdict(list)
    for origin, predictions in predicted:
        if records := predictions.record["folds"].get(DEFAULT_DECODER):
            for number, record in zip(np.unique(predictions.columns["fold"]), records, strict=True):
                if record["searches"] and fold in (None, number):
                    choices[origin.method].append(record["chosen"])
    return choices


def typical(choices: list[Setting], recipe: Recipe) -> Setting | None:
    """Each parameter's median over some folds, or else the commonest value or whole setting."""
    if not (recipe.tuning and recipe.tuning.scope == "shared" and choices):
        return None
    if settings := recipe.tuning.settings:
        return _commonest(choices, settings)
    parameters = {}
    for name, offered in recipe.tuning.grid.items():
        values = [choice[name] for choice in choices]
        is_range = Axis(name, offered).is_range
        parameters[name] = median_low(values) if is_range else _commonest(values, offered)
    return parameters


def _commonest(chosen: list[Any], offered: list[Any]) -> Any:
    counts = Counter(map(json.dumps, chosen))  # as they were stored
    return max(offered, key=lambda value: counts[json.dumps(value)])


def _at_most(size: int | None, rows: Dataset, seed: int) -> Dataset:
    if size is None or size >= len(rows.labels):
        return rows
    return rows.take(stratified_sample(rows.labels, size, seed, at_least=1))
