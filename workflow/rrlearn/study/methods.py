"""Turn a method's name into its recipe, and refuse what makes no sense."""

import re
from collections.abc import Mapping
from dataclasses import replace
from inspect import signature
from itertools import chain
from typing import Any

from rrlearn.data.reader.notes import INDEPENDENT_CASES
from rrlearn.methods.ensembles.method import NO_ENSEMBLE, Method
from rrlearn.methods.learners.base import Learner
from rrlearn.methods.learners.libraries.base import LibraryLearner
from rrlearn.methods.learners.plugin import PluginLearner
from rrlearn.methods.multiclass.coded import Predefined
from rrlearn.methods.names import DEFAULT_DECODER, MethodId
from rrlearn.methods.recipe import Part, Recipe, Recipes
from rrlearn.methods.tuning.settings import LEAVE_ONE_OUT, Tuning
from rrlearn.parts import BINARIZATIONS, DECODERS, ENSEMBLES, LEARNERS, METRICS
from rrlearn.study.plugins import (
    errors_of,
    plugin_part,
    try_binarization,
    try_decoder,
    try_ensemble,
    try_learner,
)
from rrlearn.study.request import Request
from rrlearn.study.schema import EnsembleSettings, LearnerSettings, Study
from rrlearn.study.sources import Source
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.messages import option_name
from rrlearn.support.references import resolve


def decoder_part(name: str, request: Request) -> Part:
    """Check a decoder that the study lists."""
    with errors_of(f"{request.source}, decoder {name}"):
        plugins = request.study.plugins.decoders
        if name not in plugins:
            if name not in DECODERS:
                raise unknown("decoder", name, DECODERS | plugins)
            return Part(DECODERS[name])
        _refuse_builtin_name("decoder", name, DECODERS)
        part = plugin_part("decoder", plugins[name], request.source)
        try_decoder(part.load())
    return part


def learner_label(name: str, study: Study) -> str:
    """Return a learner's name in the report."""
    own_label = resolve(LEARNERS[name]).label if name in LEARNERS else None
    return learner_settings(name, study).label or own_label or name


def ensemble_label(name: str, study: Study) -> str:
    """Return the name in the report of an entry of `ensembles`."""
    builtin = ENSEMBLES | BINARIZATIONS
    own_label = resolve(builtin[name]).label if name in builtin else name.replace("_", " ")
    return study.ensembles[name].label or own_label


def learner_settings(name: str, study: Study) -> LearnerSettings:
    """Return what the study sets for a learner."""
    if name not in LEARNERS and name not in study.learners:
        raise unknown("learner", name, [*(LEARNERS | study.learners)])
    return study.learners.get(name, LearnerSettings())


def learner_part(base: str, request: Request) -> Part:
    """Find a built-in learner, or a plug-in."""
    if base in LEARNERS:
        return Part(LEARNERS[base])
    if not _is_reference(base):
        raise unknown("base learner", base, LEARNERS)
    return plugin_part("learner", base, request.source)


def binarization_fields(name: str, request: Request) -> dict[str, Any]:
    """Return the recipe's fields for a binarization."""
    study = request.study
    if plugin := study.plugins.binarizations.get(name):
        _refuse_builtin_name("binarization", name, BINARIZATIONS)
        if name in study.ensembles:
            raise InputError(f"'{name}' is under both plugins and ensembles. Keep one.")
        part = plugin_part("binarization", plugin.base, request.source)
        decoder = decoder_part(plugin.decoder, request) if plugin.decoder else None
        return {"binarization": part, "decoder": decoder}
    base, settings = _resolve(name, "binarization", BINARIZATIONS, study)
    if base not in BINARIZATIONS:
        raise InputError(f"'{name}' is an ensemble, and so the third part of a method.")
    if settings.params:
        raise InputError(f"'{name}' takes a size, and no params.")
    return {"binarization": Part(BINARIZATIONS[base]), "size": settings.size}


def ensemble_fields(name: str, request: Request) -> dict[str, Any]:
    """Return the recipe's fields for an ensemble."""
    base, settings = _resolve(name, "ensemble", ENSEMBLES, request.study)
    params = settings.params | settings.model_dump(include={"size"}, exclude_none=True)
    if base in BINARIZATIONS:
        raise InputError(f"'{name}' is a binarization, and so the second part of a method.")
    if base not in ENSEMBLES:
        part = plugin_part("ensemble", base, request.source)
        return {"ensemble": part, "ensemble_params": params}
    _, *valid = signature(resolve(ENSEMBLES[base]).apply).parameters
    for parameter in params:
        if not valid:
            raise InputError(f"The ensemble '{base}' has no settings.")
        if parameter not in valid:
            raise unknown(f"parameter of {base}", parameter, valid)
    return {"ensemble": Part(ENSEMBLES[base]), "ensemble_params": params}


def _resolve(
    name: str, kind: str, builtin: dict[str, str], study: Study
) -> tuple[str, EnsembleSettings]:
    """Find what a binarization's or an ensemble's name stands for, with the study's settings."""
    if name not in builtin and name not in study.ensembles:
        plugins = study.plugins.binarizations if builtin is BINARIZATIONS else ()
        raise unknown(kind, name, dict.fromkeys([*builtin, *plugins, *study.ensembles]))
    settings = study.ensembles.get(name, EnsembleSettings())
    return settings.base or name, settings


def check_ensembles(request: Request) -> None:
    """Refuse an entry of `ensembles` that stands for nothing, as a misspelt name does."""
    builtin = ENSEMBLES | BINARIZATIONS
    with errors_of(f"{request.source}, ensembles"):
        for name, settings in request.study.ensembles.items():
            base = settings.base or name
            if base not in builtin and not _is_reference(base):
                raise unknown("base", base, builtin)
            if base != name:
                _refuse_builtin_name("name", name, builtin)


def _refuse_builtin_name(kind: str, name: str, builtin: dict[str, str]) -> None:
    if name in builtin or name == DEFAULT_DECODER:
        raise InputError(f"'{name}' is a built-in {kind}. Give yours another name.")


def _is_reference(base: str) -> bool:
    return "." in base or ":" in base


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
        balanced = metric.balanced and method.learner.weighted
        if recipe.ensemble.is_plugin:
            try_ensemble(method, balanced)
        return replace(recipe, balanced=balanced, scale=_is_scaled(settings, method.learner))


def _is_scaled(settings: LearnerSettings, learner: Learner) -> bool:
    if isinstance(learner, PluginLearner):
        return learner.takes_negatives() if settings.scale is None else settings.scale
    if settings.scale is not None:
        raise InputError("Only a plug-in takes 'scale'. A built-in learner scales if it needs to.")
    return False


def try_learners(recipes: Recipes, request: Request) -> None:
    """Fit each plug-in once, and each library's learner whose parameters the study sets."""
    for name, recipe in {method.learner: recipe for method, recipe in recipes.items()}.items():
        if recipe.learner.is_plugin or (recipe.params and not request.is_generated):
            with errors_of(f"{request.source}, learner {name}"):
                try_learner(recipe.untuned.learner)


def _seeded(tuning: Tuning | None, seed: int) -> Tuning | None:
    if tuning and tuning.strategy == "random" and tuning.seed is None:
        return tuning.model_copy(update={"seed": seed})
    return tuning


def _tunes_by_folds_as_a_whole(tuning: Tuning | None) -> bool:
    """Tell whether a decoder that learns from the rows can take part in the tuning."""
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
