"""From a method's name to its recipe, refusing what makes no sense."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import signature
from typing import Any

from rrlearn.data.notes import INDEPENDENT_CASES
from rrlearn.ensembles.method import NO_ENSEMBLE, Method
from rrlearn.experiment.names import MethodId
from rrlearn.experiment.recipe import Part, Recipe, Tuning
from rrlearn.multiclass.coded import Coded, Predefined
from rrlearn.parts import METRICS
from rrlearn.planning.jobs import path_safe
from rrlearn.planning.part_names import (
    binarization_fields,
    ensemble_fields,
    learner_part,
    learner_settings,
    part_name,
)
from rrlearn.planning.plugins import (
    errors_of,
    try_binarization,
    try_ensemble,
    try_learner,
)
from rrlearn.planning.request import Request
from rrlearn.planning.schema import LearnerSettings, Study
from rrlearn.planning.sources import Source
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.references import resolve
from rrlearn.tuning.shared import LEAVE_ONE_OUT


@dataclass(frozen=True)
class PlannedMethod:
    """One of a study's methods, checked and ready to size."""

    id: MethodId
    base: MethodId  # without the study's own names, so that studies share their results
    recipe: Recipe
    method: Method

    @property
    def folder_name(self) -> str:
        """The value of the wildcard `method`."""
        return path_safe(str(self.base))

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The recipe as JSON, with no path and no name of an inner module."""
        settings = dict(vars(self.recipe))
        if tuning := self.recipe.tuning:
            settings["tuning"] = vars(tuning)

        def as_text(value: object) -> str:
            return part_name(value) if isinstance(value, Part) else str(value)

        return json.loads(json.dumps(settings, default=as_text))

    def takes(self, decoder: Part) -> bool:
        """Whether the decoder suits the binarization."""
        binarization = self.method.binarization
        if not isinstance(binarization, Coded):
            return False
        return binarization.pairwise or not decoder.load().pairwise

    def check(self, source: Source) -> None:
        """Refuse a data set that the method cannot run on."""
        with errors_of(f"{self.id} on {source.id.name}"):
            self.method.binarization.check(self.method.learner, source.size.classes)
            try_binarization(self.recipe, source.size)
            self.method.binarization.workload(source.size.classes)  # builds a fixed code
            self.method.learner.check(source.size.train_rows)
            if source.table and source.table.weight and not self.method.learner.weighted:
                raise InputError(
                    "The learner takes no weights. Leave it out, or the option 'weight'."
                )
            leaves_one_out = self.recipe.tuning and self.recipe.tuning.folds == LEAVE_ONE_OUT
            table = source.user_table
            if leaves_one_out and table and table.headline["rows"] not in INDEPENDENT_CASES:
                raise InputError(
                    f"The folds are {table.headline['folds']}, which leaving out one row would "
                    "ignore. Tune with folds, or give the table 'split: random' and no other split."
                )


def plan_method(name: str, request: Request) -> PlannedMethod:
    """Check the method `learner.binarization.ensemble`, with the study's settings for it."""
    study = request.study
    with errors_of(f"{request.source}, method {name}"):
        if name.count(".") != 2 or "/" in name:
            raise InputError("A method is learner.binarization.ensemble, as in c45.native.none.")
        method_id = MethodId.parse(name)
        settings = learner_settings(method_id.learner, study)
        recipe = Recipe(
            learner=learner_part(settings.base or method_id.learner, request),
            params=settings.params,
            tuning=_tuning(settings, study),
            **binarization_fields(method_id.binarization, request),
            **ensemble_fields(method_id.ensemble, request),
        )
        _check_parameters(recipe)
        method = recipe.build()
        method.binarization.check(method.learner, 3)
        _check_tuning(recipe, method)
        if recipe.learner.is_plugin:
            try_learner(method.learner)
        balanced = resolve(METRICS[study.metric]).balanced and method.learner.weighted
        if recipe.ensemble.is_plugin:
            try_ensemble(method, balanced)
    parts = (recipe.learner, recipe.binarization, recipe.ensemble)
    base = MethodId(*(part.name if part.is_plugin else part_name(part) for part in parts))
    return PlannedMethod(method_id, base, replace(recipe, balanced=balanced), method)


def _tuning(settings: LearnerSettings, study: Study) -> Tuning | None:
    if settings.tune is None:
        return None
    return Tuning(metric=Part(METRICS[study.metric]), **settings.tune.model_dump())


def _check_parameters(recipe: Recipe) -> None:
    """Refuse an unknown parameter, and each candidate value that the learner refuses."""
    search: dict[str, list[Any]] = recipe.tuning.search if recipe.tuning else {}
    valid = signature(resolve(recipe.learner.reference)).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in valid.values())
    for name in [*recipe.params, *search]:
        if name not in valid and not takes_any:
            raise unknown("parameter", name, valid)
    for name, values in search.items():
        for value in values:
            recipe.build({name: value})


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
