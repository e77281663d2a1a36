"""From a method's name to its recipe, refusing what makes no sense."""

from dataclasses import dataclass, replace
from inspect import signature
from typing import Any

from rrlearn.ensembles.method import NO_ENSEMBLE, Method
from rrlearn.experiment.names import MethodId
from rrlearn.experiment.recipe import Part, Recipe, Tuning
from rrlearn.multiclass.coded import Coded
from rrlearn.parts import BINARIZATIONS, DECODERS, ENSEMBLES, LEARNERS, METRICS
from rrlearn.planning.description import LearnerDescription
from rrlearn.planning.plugins import errors_of, plugin_part, try_decoder, try_learner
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
    base: str  # the built-in learner, or "plugin"
    recipe: Recipe
    method: Method

    @property
    def folder_name(self) -> str:
        """Free of the study's own names for its parts, so that studies share their results."""
        binarization = "plugin" if self.recipe.binarization.is_plugin else self.id.binarization
        return str(replace(self.id, learner=self.base, binarization=binarization))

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
            self.method.binarization.workload(source.size.classes)  # builds a plug-in's code
            self.method.learner.check(source.size.train_rows)
            leaves_one_out = self.recipe.tuning and self.recipe.tuning.folds == LEAVE_ONE_OUT
            if leaves_one_out and source.table and (source.table.group or source.table.time):
                raise InputError("Leaving out one row ignores groups and time. Tune with folds.")


def plan_method(name: str, request: Request) -> PlannedMethod:
    """Check the method `learner.binarization.ensemble`, with the study's settings for it."""
    study = request.study
    with errors_of(f"{request.source}, method {name}"):
        if name.count(".") != 2 or "/" in name:
            raise InputError("A method is learner.binarization.ensemble, as in c45.native.none.")
        method_id = MethodId.parse(name)
        settings = _learner_settings(method_id.learner, study)
        base = settings.base or method_id.learner
        own_binarizations = study.plugins.binarizations
        recipe = Recipe(
            learner=_learner_part(base, request),
            binarization=_part(
                "binarization", method_id.binarization, BINARIZATIONS, own_binarizations, request
            ),
            ensemble=_part("ensemble", method_id.ensemble, ENSEMBLES, {}, request),
            params=settings.params,
            tuning=_tuning(settings, study),
        )
        _check_parameters(recipe)
        method = recipe.build()
        method.binarization.check(method.learner, 3)
        _check_leave_one_out(recipe, method)
        if recipe.learner.is_plugin:
            try_learner(method.learner)
    balanced = resolve(METRICS[study.metric]).balanced and method.learner.weighted
    recipe = replace(recipe, balanced=balanced)
    return PlannedMethod(method_id, "plugin" if recipe.learner.is_plugin else base, recipe, method)


def plan_decoder(name: str, request: Request) -> Part:
    """Check a decoder that the study lists."""
    with errors_of(f"{request.source}, decoder {name}"):
        part = _part("decoder", name, DECODERS, request.study.plugins.decoders, request)
        try_decoder(part.load())
    return part


def describe_learner(name: str, study: Study) -> LearnerDescription:
    """What a learner's name means in the study."""
    settings = study.learners.get(name, LearnerSettings())
    own_label = resolve(LEARNERS[name]).label if name in LEARNERS else None
    return LearnerDescription(
        base=settings.base or name,
        label=settings.label or own_label or name,
        is_tuned=settings.tune is not None,
    )


def _learner_settings(name: str, study: Study) -> LearnerSettings:
    if name not in LEARNERS and name not in study.learners:
        raise unknown("learner", name, [*(LEARNERS | study.learners)])
    return study.learners.get(name, LearnerSettings())


def _learner_part(base: str, request: Request) -> Part:
    if base in LEARNERS:
        return Part(LEARNERS[base])
    if "." not in base and ":" not in base:
        raise unknown("base learner", base, LEARNERS)
    return plugin_part("learner", base, request.source)


def _part(
    kind: str, name: str, builtin: dict[str, str], own: dict[str, str], request: Request
) -> Part:
    if name in own:
        if name in builtin or name == "default":
            raise InputError(f"'{name}' is a built-in {kind}. Give the plug-in another name.")
        return plugin_part(kind, own[name], request.source)
    if name not in builtin:
        raise unknown(kind, name, builtin | own)
    return Part(builtin[name])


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


def _check_leave_one_out(recipe: Recipe, method: Method) -> None:
    if recipe.tuning is None or recipe.tuning.folds != LEAVE_ONE_OUT:
        return
    has_formula = hasattr(method.learner, "leaving_one_out")
    is_alone = recipe.ensemble.load() is NO_ENSEMBLE
    if not (has_formula and is_alone and isinstance(method.binarization, Coded)):
        raise InputError("Only rlsc, under a code and with no ensemble, can leave one out.")
