"""The methods of a chosen candidate, and how they are fitted again on other rows."""

import json
from collections import Counter, defaultdict
from dataclasses import replace
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np

from rrlearn.automl.run import TableRun
from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import stratified_sample
from rrlearn.evaluation.fit import Fitted, fit, with_decoder
from rrlearn.evaluation.setup import Setup
from rrlearn.multiclass.base import Classifier
from rrlearn.multiclass.coded import Coded
from rrlearn.recommend.blending import Formula
from rrlearn.scoring.runs import Predicted
from rrlearn.study.names import DEFAULT_DECODER, MethodId
from rrlearn.study.recipe import Part, Recipe
from rrlearn.tuning.search import Axis
from rrlearn.tuning.settings import Setting

Choices = dict[MethodId, list[dict[str, Any]]]  # the parameters that each fold's tuning chose
Setups = dict[MethodId, list[Setup]]  # of each fold


class Member(NamedTuple):
    """One method of a model, with all that it takes to fit it again."""

    name: MethodId
    share: float  # of the blend
    recipe: Recipe
    chosen: Setting | None = None  # by the folds' tuning
    decoder: Part | None = None  # for the recipe's binary models, in place of its own
    most_rows: int | None = None  # that there is time to learn from

    @property
    def trained(self) -> MethodId:
        """The method whose binary models it uses."""
        return self.name.as_trained if self.decoder else self.name

    @property
    def settled_recipe(self) -> Recipe:
        """Its recipe with the chosen parameters in place of a search for them."""
        tuning = self.recipe.tuning
        return replace(
            self.recipe,
            params=self.recipe.params | (self.chosen or {}),
            tuning=tuning if tuning and tuning.scope == "each" else None,
        )

    @property
    def parts(self) -> list[Part]:
        """Each part whose code runs when it is fitted."""
        return [*self.recipe.parts, *filter(None, [self.decoder])]


class FittedMember(NamedTuple):
    """A member's classifier, and how it came about."""

    classifier: Classifier
    setup: Setup
    rows: int  # that it has learnt from


def counts_votes(member: Member, classifier: Classifier) -> bool:
    """Tell whether a member's probabilities are only the shares of a round robin's vote."""
    method = member.recipe.untuned
    if member.decoder:
        method = method.decoded_by(member.decoder.load())
    is_pairwise = isinstance(method.binarization, Coded) and method.binarization.pairwise
    return is_pairwise and not method.gives_probabilities(classifier)


def members_of(formula: Formula, run: TableRun, choices: Choices) -> list[Member]:
    """With the parameters that the folds chose, so that nothing is tuned again."""
    study = run.study
    members = []
    for name, share in zip(formula.members, formula.mixture.shares, strict=True):
        trained = study.trained(name)
        recipe = study.recipes[trained]
        chosen = typical(choices[trained], recipe)
        decoder = None if name == trained else study.decoders[name.decoder]
        members.append(Member(name, share, recipe, chosen, decoder, run.final_rows.get(trained)))
    return members


def fit_members(members: list[Member], rows: Dataset, seed: int) -> list[FittedMember]:
    """Fit each member without tuning it again. Two decoders of one method share its models."""
    by_method: dict[MethodId, Fitted] = {}
    fitted_members = []
    for member in members:
        recipe = member.settled_recipe
        sample = _at_most(member.most_rows, rows, seed)
        if member.trained not in by_method:
            by_method[member.trained] = fit(recipe, sample, seed)
        fitted = by_method[member.trained]
        classifier = fitted.classifier
        if member.decoder:
            classifier = with_decoder(fitted, member.decoder.load(), recipe, sample, seed)
        setup = fitted.setup(recipe, sample)
        fitted_members.append(FittedMember(classifier, setup, len(sample.labels)))
    return fitted_members


def setups_in(predicted: Predicted) -> Setups:
    """Gather the setup of each fold of each method."""
    setups = defaultdict(list)
    for origin, predictions in predicted:
        for record in predictions.record["folds"].get(DEFAULT_DECODER, []):
            setups[origin.method].append(record["setup"])
    return setups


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
    """Draw exactly so many rows. Each class has one, and the rest are in proportion."""
    if size is None or size >= len(rows.labels):
        return rows
    one_of_each = stratified_sample(rows.labels, 1, seed, at_least=1)
    others = np.delete(np.arange(len(rows.labels)), one_of_each)
    further = stratified_sample(rows.labels[others], max(size - len(one_of_each), 1), seed)
    return rows.take(np.union1d(one_of_each, others[further]))
