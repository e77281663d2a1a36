"""From a method's name to its recipe, refusing what makes no sense."""

import re
from collections.abc import Mapping
from dataclasses import replace
from inspect import signature
from itertools import chain
from typing import Any

from rrlearn.ensembles.method import NO_ENSEMBLE, Method
from rrlearn.learners.libraries.base import LibraryLearner
from rrlearn.multiclass.coded import Predefined
from rrlearn.parts import METRICS
from rrlearn.study.names import MethodId
from rrlearn.study.part_names import (
    binarization_fields,
    decoder_part,
    ensemble_fields,
    learner_part,
    learner_settings,
)
from rrlearn.study.plugins import (
    errors_of,
    try_binarization,
    try_ensemble,
    try_learner,
)
from rrlearn.study.recipe import Part, Recipe
from rrlearn.study.request import Request
from rrlearn.study.sources import Source
from rrlearn.support.callers import option_name
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.references import resolve
from rrlearn.tables.notes import INDEPENDENT_CASES
from rrlearn.tuning.settings import LEAVE_ONE_OUT, Tuning


def recipe_of(name: str, request: Request) -> Recipe:
    """Check a method's name, and give it the study's settings."""
    study = request.study
    with errors_of(f"{request.source}, method {name}"):
        if not re.fullmatch(r"[^./]+\.[^./]+\.[^./]+(/[^./]+)?", name):
            raise InputError(
                "A method is learner.binarization.ensemble, as in c45.native.none. It may end in "
                "/decoder."
            )
        method_id = MethodId.parse(name)
        settings = learner_settings(method_id.learner, study)
        recipe = Recipe(
            learner=learner_part(settings.base or method_id.learner, request),
            params=settings.params,
            tuning=_seeded(settings.tune, study.seed),
            metric=Part(METRICS[study.metric]) if settings.tune else None,
            **binarization_fields(method_id.binarization, request),
            **ensemble_fields(method_id.ensemble, request),
        )
        if not method_id.has_default_decoder:
            recipe = replace(recipe, decoder=decoder_part(method_id.decoder, request))
        metric = resolve(METRICS[study.metric])
        if not request.is_generated:  # the check may import scikit-learn, which takes a second
            _check_parameters(recipe)
        method = recipe.build()
        method.binarization.check(method.learner, 3)
        _check_tuning(recipe, method)
        if metric.needs_probabilities and _tunes_by_folds_as_a_whole(recipe.tuning):
            recipe = replace(recipe, tuning_decoder=recipe.probability_decoder())
        if recipe.learner.is_plugin:
            try_learner(method.learner)
        balanced = metric.balanced and method.learner.weighted
        if recipe.ensemble.is_plugin:
            try_ensemble(method, balanced)
    return replace(recipe, balanced=balanced)


def _seeded(tuning: Tuning | None, seed: int) -> Tuning | None:
    if tuning and tuning.strategy == "random" and tuning.seed is None:
        return tuning.model_copy(update={"seed": seed})
    return tuning


def _tunes_by_folds_as_a_whole(tuning: Tuning | None) -> bool:
    """Only then can a decoder that learns from the rows take part."""
    return tuning is not None and tuning.scope == "shared" and tuning.folds != LEAVE_ONE_OUT


def check_on(source: Source, method_id: MethodId, recipe: Recipe) -> None:
    """Refuse a data set that the method cannot run on."""
    method = recipe.untuned
    table = source.user_table
    with errors_of(f"{method_id} on {source.id.name}"):
        method.binarization.check(method.learner, source.size.classes)
        try_binarization(recipe, source.size)
        method.binarization.workload(source.size.classes)  # builds a fixed code
        method.learner.check(source.size.train_rows)
        if table and table.weight and not method.learner.weighted:
            weights = option_name("weight")
            raise InputError(
                f"The learner takes no weights. Leave it out, or the option '{weights}'."
            )
        leaves_one_out = recipe.tuning and recipe.tuning.folds == LEAVE_ONE_OUT
        if leaves_one_out and table and table.headline["rows"] not in INDEPENDENT_CASES:
            raise InputError(
                f"The folds are {table.headline['folds']}, which leaving out one row would "
                "ignore. Tune with folds, or give the table 'split: random' and no other split."
            )


def _check_parameters(recipe: Recipe) -> None:
    """Refuse an unknown parameter, and each candidate value that the learner refuses."""
    tried = []
    if tuning := recipe.tuning:
        tried = [{name: value} for name, values in tuning.grid.items() for value in values]
        tried += tuning.settings
    definition = resolve(recipe.learner.reference)
    valid: Mapping[str, Any] = signature(definition).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in valid.values())
    if isinstance(definition, type) and issubclass(definition, LibraryLearner):
        valid = definition().estimator_class()().get_params()
        takes_any = False
    for name in chain(recipe.params, *tried):
        if name not in valid and not takes_any:
            raise unknown("parameter", name, valid)
    for setting in tried:
        recipe.build(setting)


def _check_tuning(recipe: Recipe, method: Method) -> None:
    if recipe.tuning is None:
        return
    if recipe.tuning.scope == "each" and recipe.ensemble.is_plugin:
        raise InputError("An ensemble of your own is tuned as a whole. Leave out 'scope: each'.")
    if recipe.tuning.folds != LEAVE_ONE_OUT:
        return
    has_formula = hasattr(method.learner, "leaving_one_out")
    is_alone = recipe.ensemble.load() is NO_ENSEMBLE
    # A code or a decoder that learns from the rows would have seen the one that is left out.
    is_blind = isinstance(method.binarization, Predefined) and recipe.decoder is None
    if not (has_formula and is_alone and is_blind):
        raise InputError("Only rlsc, under a fixed code and with no ensemble, can leave one out.")
