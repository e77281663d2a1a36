"""Fit the chosen candidate again, on all rows, as the model to save."""

import json
from collections import Counter, defaultdict
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import stratified_sample
from rrlearn.ensembles.blend import Blend
from rrlearn.ensembles.two_blends import Known, TwoBlends
from rrlearn.evaluation.fit import fit, with_decoder
from rrlearn.models.model import Model
from rrlearn.recommend.blending import Formula
from rrlearn.recommend.recommend import Advice
from rrlearn.scoring.runs import Predicted
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import BLEND, DEFAULT_DECODER, MethodId
from rrlearn.study.recipe import Part, Recipe
from rrlearn.tables.reading import Reading
from rrlearn.tuning.search import Axis
from rrlearn.tuning.settings import Setting

Choices = dict[MethodId, list[dict[str, Any]]]  # the parameters that each fold's tuning chose


class Refitted(NamedTuple):
    """A candidate, fitted on some rows."""

    blend: Blend
    parameters: dict[str, dict[str, Any]]  # that tuning chose, by member
    parts: list[Part]


def refit(formula: Formula, rows: Dataset, study: StudyDescription, choices: Choices) -> Refitted:
    """Fit a formula's members, without tuning again. Two decoders of a method share its models."""
    samples = {}
    fitted = {}
    for method in dict.fromkeys(map(study.trained, formula.members)):
        recipe = study.recipes[method]
        samples[method] = _at_most(study.final_rows.get(method), rows, study.seed)
        fitted[method] = fit(recipe, samples[method], study.seed, typical(choices[method], recipe))
    classifiers = []
    parameters = {}
    parts = []
    for member in formula.members:
        trained = study.trained(member)
        recipe = study.recipes[trained]
        own = fitted[trained]
        classifier = own.classifier
        parts += recipe.parts
        if member != trained:
            decoder = study.decoders[member.decoder]
            classifier = with_decoder(own, decoder.load(), recipe, samples[trained], study.seed)
            parts.append(decoder)
        classifiers.append(classifier)
        parameters[str(member)] = own.searched.shared
    return Refitted(Blend(classifiers, formula.mixture), parameters, list(dict.fromkeys(parts)))


def fit_model(
    cases: list[Dataset], predicted: Predicted, advice: Advice, study: StudyDescription
) -> tuple[Model, list[str]]:
    """The model, and the references of the plug-ins in it."""

    def refit_on_all(members: pd.DataFrame, case: int) -> Refitted:
        all_rows = cases[case].take(np.arange(len(cases[case].labels)))  # forgets a given split
        choices = choices_in([each for each in predicted if each[0].case == case])
        return refit(Formula.from_table(members), all_rows, study, choices)

    data = cases[0]
    refitted = refit_on_all(advice.members, 0)
    classifier: Blend | TwoBlends = refitted.blend
    parts = refitted.parts
    if telling := study.table.notes["telling"]:
        data = cases[-1]
        for_known = refit_on_all(advice.known_members, len(cases) - 1)
        classifier = TwoBlends(Known.of(data.table, **telling), for_known.blend, refitted.blend)
        parts = list(dict.fromkeys([*parts, *for_known.parts]))

    name = str(advice.members["method"][0] if len(advice.members) == 1 else BLEND)
    model = Model(
        name,
        refitted.parameters.get(name, refitted.parameters),
        tuple(column.without_texts() for column in data.table.columns),
        data.classes,
        Reading(**study.table.notes["reading"]),
        classifier,
    )
    return model, [part.reference for part in parts if part.is_plugin]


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
