"""Fit the methods of a chosen candidate again on all rows of a table, as the model to save."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np

from rrlearn.automl.blend import FittedBlend
from rrlearn.automl.blending import Blend
from rrlearn.automl.model.card import (
    BlendCard,
    Card,
    Promise,
    conformal_scores,
    group_size,
    histograms_of,
)
from rrlearn.automl.model.fitted import FittedModel, Predictor
from rrlearn.automl.routing import Known, TwoBlends
from rrlearn.automl.run import BLEND, TableRun
from rrlearn.data.dataset import Dataset, stratified_sample
from rrlearn.data.reader.notes import Dependence, ReadingNotes, RoutingColumns
from rrlearn.data.reader.options import Reading
from rrlearn.methods.fit import Fitted, Setup, differences, fit, with_decoder
from rrlearn.methods.multiclass.base import Classifier
from rrlearn.methods.multiclass.coded import Coded
from rrlearn.methods.names import DEFAULT_DECODER, MethodId
from rrlearn.methods.recipe import KINDS, Part, Recipe
from rrlearn.methods.tuning.search import Axis
from rrlearn.methods.tuning.settings import Setting
from rrlearn.study.plain import plain
from rrlearn.study.results.runs import Predicted, Runs
from rrlearn.support.errors import InputError
from rrlearn.support.references import module_of

Choices = dict[MethodId, list[dict[str, Any]]]  # the parameters that each fold's tuning chose
Setups = dict[MethodId, list[Setup]]  # of each fold


class BlendMember(NamedTuple):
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


def counts_votes(member: BlendMember, classifier: Classifier) -> bool:
    """Tell whether a member's probabilities are only the shares of a round robin's vote."""
    method = member.recipe.untuned
    if member.decoder:
        method = method.decoded_by(member.decoder.load())
    is_pairwise = isinstance(method.binarization, Coded) and method.binarization.pairwise
    return is_pairwise and not method.gives_probabilities(classifier)


def members_of(blend: Blend, run: TableRun, choices: Choices) -> list[BlendMember]:
    """List a blend's members with the parameters that the folds chose, so that none tunes again."""
    study = run.study
    members = []
    for name, share in zip(blend.members, blend.mixture.shares, strict=True):
        trained = study.trained(name)
        recipe = study.recipes[trained]
        chosen = typical(choices[trained], recipe)
        decoder = None if name == trained else study.decoders[name.decoder]
        members.append(
            BlendMember(name, share, recipe, chosen, decoder, run.final_rows.get(trained))
        )
    return members


def fit_members(members: list[BlendMember], rows: Dataset, seed: int) -> list[FittedMember]:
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
    """Gather the parameters that tuning chose in all folds, or only in this one."""
    choices = defaultdict(list)
    for origin, predictions in predicted:
        if records := predictions.record["folds"].get(DEFAULT_DECODER):
            for number, record in zip(np.unique(predictions.columns["fold"]), records, strict=True):
                if record["searches"] and fold in (None, number):
                    choices[origin.method].append(record["chosen"])
    return choices


def typical(choices: list[Setting], recipe: Recipe) -> Setting | None:
    """Take each parameter's median over the folds, or else the commonest value or setting."""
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


class TestedBlend(NamedTuple):
    """One blend of a model, before it is fitted on all rows of its case."""

    members: list[BlendMember]
    labels: list[str]  # of the members, as a report names them
    calibrated: Blend
    held_out: Runs  # the members' predictions in one cross-validation
    setups: Setups  # under which the members were tested


def assemble(
    blends: list[TestedBlend],
    notes: ReadingNotes,
    metric: str,
    seed: int,
    sample_rows: int | None,
    promises: list[Promise],
    confident: float | None = None,
) -> FittedModel:
    """Fit each blend on all rows. The headline's comes first, and then any for known rows."""
    members = [_fit_as_tested(blend, seed) for blend in blends]
    fitted = [
        FittedBlend([member.classifier for member in its_members], blend.calibrated.mixture)
        for blend, its_members in zip(blends, members, strict=True)
    ]
    data = blends[-1].held_out.data
    classifier: Predictor = fitted[0]
    served: list[np.ndarray | slice] = [slice(None)]  # the held-out rows that each blend would get
    if routing := notes["telling"]:
        classifier = TwoBlends(Known.of(data.table, routing), fitted[1], fitted[0])
        served.append(_were_known(blends[1].held_out, routing))

    groups = getattr(blends[0].held_out.data.splitter, "groups", np.arange(len(data.labels)))
    card = Card(
        options=notes["options"],
        dependence=Dependence(**notes["dependence"]),
        metric=metric,
        seed=seed,
        class_sizes=np.bincount(data.labels).tolist(),
        sample_rows=sample_rows,
        blends=list(map(_card_of, blends, members, served)),
        promises=promises,
        confident=confident,
        histograms=histograms_of(data.table, groups),
        group_size=group_size(groups),
    )
    parameters = {str(member.name): member.chosen or {} for member in blends[0].members}
    name = next(iter(parameters)) if len(parameters) == 1 else str(BLEND)
    columns = tuple(column.without_texts() for column in data.table.columns)
    reading = Reading(**notes["reading"])
    own_parameters = parameters.get(name, parameters)
    return FittedModel(name, own_parameters, columns, data.classes, reading, classifier, card=card)


def _fit_as_tested(blend: TestedBlend, seed: int) -> list[FittedMember]:
    """Fit the members on all rows, and refuse any that is not what its folds have tested."""
    data = blend.held_out.data
    all_rows = data.take(np.arange(len(data.labels)))  # forgets a given split
    fitted = fit_members(blend.members, all_rows, seed)
    for member, final in zip(blend.members, fitted, strict=True):
        if found := differences(final.setup, blend.setups[member.trained]):
            raise InputError(
                f"No model is saved, since the final fit of {member.name} is not the one that was "
                f"tested: {'; '.join(found)}. That is a fault in the method. Run without it."
            )
    return fitted


def _were_known(held_out: Runs, routing: RoutingColumns) -> np.ndarray:
    """Mark the held-out rows that were known to their fold. Only such rows reach its blend."""
    run = held_out.any_run
    table = held_out.data.table
    is_known = np.zeros(len(run.row), bool)
    for fold in np.unique(run.fold):
        is_test = run.fold == fold
        known = Known.of(table.take(np.delete(np.arange(len(table)), run.row[is_test])), routing)
        is_known[is_test] = known.includes(table.take(run.row[is_test]))
    return is_known


def with_parts(member: BlendMember, change: Callable[[str, Part], Part]) -> BlendMember:
    """Change each of a member's parts, by a function of the recipe's field and the part."""
    parts: dict[str, Any] = {
        kind: change(kind, part) for kind in KINDS if (part := getattr(member.recipe, kind))
    }
    decoder = member.decoder and change("decoder", member.decoder)
    return member._replace(recipe=replace(member.recipe, **parts), decoder=decoder)


def _card_of(
    blend: TestedBlend, fitted: list[FittedMember], served: np.ndarray | slice
) -> BlendCard:
    runs = blend.held_out.by_method
    probabilities = blend.calibrated.apply({name: runs[name][0].probabilities for name in runs})
    return BlendCard(
        labels=blend.labels,
        members=[plain(with_parts(member, _lasting)._asdict()) for member in blend.members],
        scores=conformal_scores(probabilities[served], blend.held_out.any_run.truth[served]),
        rows=[member.rows for member in fitted],
        unconverged=[member.classifier.unconverged() for member in fitted],
        votes=[
            counts_votes(member, final.classifier)
            for member, final in zip(blend.members, fitted, strict=True)
        ],
    )


def _lasting(_: str, part: Part) -> Part:
    """Name a part for a saved model. A plug-in goes by the module that loading makes of it."""
    if part.is_plugin:
        return Part(f"{module_of(part.reference).__name__}:{part.name}")
    return part.portable()
