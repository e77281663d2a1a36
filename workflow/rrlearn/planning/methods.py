"""From a method's name to its recipe, refusing what makes no sense."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from inspect import signature
from typing import Any

from rrlearn.ensembles.method import Method
from rrlearn.experiment.fit import LEAVE_ONE_OUT
from rrlearn.experiment.metrics import BALANCED
from rrlearn.experiment.recipe import Part, Recipe, build, load
from rrlearn.multiclass.coded import Coded
from rrlearn.parts import BINARIZATIONS, DECODERS, ENSEMBLES, LEARNERS
from rrlearn.planning.plugins import blamed, plugin_part, try_decoder, try_learner
from rrlearn.planning.request import Request
from rrlearn.planning.schema import LearnerSettings
from rrlearn.planning.sources import Source
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.references import resolve


@dataclass(frozen=True)
class Planned:
    name: str
    base: str  # the built-in learner, or "plugin"
    recipe: Recipe
    method: Method

    @property
    def label(self) -> str:
        """Free of the study's own names for a learner, so that studies share the results."""
        return f"{self.base}.{self.name.partition('.')[2]}"

    @property
    def code(self) -> list[str]:
        return [
            *references(self.recipe["learner"], self.recipe["binarization"]),
            *self.recipe["ensemble"],
        ]

    @property
    def versions(self) -> list[str | None]:
        return [installed(library) for library in self.method.learner.libraries]

    def takes(self, decoder: Part) -> bool:
        binarization = self.method.binarization
        return isinstance(binarization, Coded) and binarization.pairwise >= load(decoder).pairwise

    def check(self, source: Source) -> None:
        tuning, table = self.recipe["tuning"], source.table
        with blamed(f"{self.name} on {source.name}"):
            self.method.binarization.check(self.method.learner, source.classes)
            self.method.binarization.count(source.classes)
            self.method.learner.working_mb(source.train_rows)
            if (
                tuning
                and tuning["folds"] == LEAVE_ONE_OUT
                and table
                and (table.group or table.time)
            ):
                raise InputError("Leaving out one row ignores groups and time. Tune with folds.")


def references(*parts: Part) -> list[str]:
    return [part.get("adapter", part["reference"]) for part in parts]


@cache
def installed(library: str) -> str | None:
    try:
        return version(library)
    except PackageNotFoundError:
        return None


def plan_method(name: str, request: Request) -> Planned:
    study = request.study
    with blamed(f"{request.source}, method {name}"):
        if name.count(".") != 2:
            raise InputError("A method is learner.binarization.ensemble, as in c45.native.none.")
        learner, binarization, ensemble = name.split(".")
        if learner not in LEARNERS | study.learners:
            raise unknown("learner", learner, LEARNERS | study.learners)
        if ensemble not in ENSEMBLES:
            raise unknown("ensemble", ensemble, ENSEMBLES)
        settings = study.learners.get(learner, LearnerSettings())
        base, tune = settings.base or learner, settings.tune
        if base not in LEARNERS and not {".", ":"} & set(base):
            raise unknown("base learner", base, LEARNERS)
        own = {} if base in LEARNERS else {base: base}
        recipe: Recipe = {
            "learner": _part("learner", base, LEARNERS, own, request),
            "params": settings.params,
            "tuning": None,
            "binarization": _part(
                "binarization", binarization, BINARIZATIONS, study.plugins.binarizations, request
            ),
            "ensemble": list(ENSEMBLES[ensemble]),
            "balanced": False,
        }
        search = list(tune.search.items()) if tune else []
        _check_parameters(recipe, search)
        method = build(recipe)
        method.binarization.check(method.learner, 3)
        recipe["balanced"] = study.metric in BALANCED and method.learner.weighted
        if tune:
            if tune.folds == LEAVE_ONE_OUT and not (
                base == "rlsc" and ensemble == "none" and isinstance(method.binarization, Coded)
            ):
                raise InputError("Only rlsc, under a code and with no ensemble, can leave one out.")
            recipe["tuning"] = {
                "search": search,
                "strategy": tune.strategy,
                "folds": tune.folds,
                "rows": tune.rows,
                "metric": study.metric,
            }
        if own:
            try_learner(method.learner)
    return Planned(name, "plugin" if own else base, recipe, method)


def plan_decoder(name: str, request: Request) -> Part:
    with blamed(f"{request.source}, decoder {name}"):
        part = _part("decoder", name, DECODERS, request.study.plugins.decoders, request)
        try_decoder(part)
    return part


def _part(kind: str, name: str, builtin: dict, own: dict[str, str], request: Request) -> Part:
    if name in own:
        if name in builtin or name == "default":
            raise InputError(f"'{name}' is a built-in {kind}. Give the plug-in another name.")
        return plugin_part(kind, own[name], request.source)
    if name not in builtin:
        raise unknown(kind, name, builtin | own)
    return {"reference": builtin[name]}


def _check_parameters(recipe: Recipe, search: list[tuple[str, list[Any]]]) -> None:
    valid = signature(resolve(recipe["learner"]["reference"])).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in valid.values())
    for name in [*recipe["params"], *dict(search)]:
        if name not in valid and not takes_any:
            raise unknown("parameter", name, valid)
    for name, values in search:
        for value in values:
            build(recipe, {name: value})
