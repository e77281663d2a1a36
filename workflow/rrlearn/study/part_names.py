"""What the names of learners, binarizations, ensembles and decoders mean in a study."""

from inspect import signature
from typing import Any

from rrlearn.parts import BINARIZATIONS, DECODERS, ENSEMBLES, LEARNERS
from rrlearn.study.names import DEFAULT_DECODER
from rrlearn.study.plugins import errors_of, plugin_part, try_decoder
from rrlearn.study.recipe import Part
from rrlearn.study.request import Request
from rrlearn.study.schema import EnsembleSettings, LearnerSettings, Study
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.references import resolve


def decoder_part(name: str, request: Request) -> Part:
    """Check a decoder that the study lists."""
    with errors_of(f"{request.source}, decoder {name}"):
        own = request.study.plugins.decoders
        if name not in own:
            if name not in DECODERS:
                raise unknown("decoder", name, DECODERS | own)
            return Part(DECODERS[name])
        _refuse_builtin_name("decoder", name, DECODERS)
        part = plugin_part("decoder", own[name], request.source)
        try_decoder(part.load())
    return part


def learner_label(name: str, study: Study) -> str:
    """A learner's name in the report."""
    own_label = resolve(LEARNERS[name]).label if name in LEARNERS else None
    return learner_settings(name, study).label or own_label or name


def ensemble_label(name: str, study: Study) -> str:
    """The name in the report of an entry of `ensembles`."""
    builtin = ENSEMBLES | BINARIZATIONS
    own_label = resolve(builtin[name]).label if name in builtin else name.replace("_", " ")
    return study.ensembles[name].label or own_label


def learner_settings(name: str, study: Study) -> LearnerSettings:
    """What the study sets for a learner."""
    if name not in LEARNERS and name not in study.learners:
        raise unknown("learner", name, [*(LEARNERS | study.learners)])
    return study.learners.get(name, LearnerSettings())


def learner_part(base: str, request: Request) -> Part:
    """A built-in learner, or a plug-in."""
    if base in LEARNERS:
        return Part(LEARNERS[base])
    if not _is_reference(base):
        raise unknown("base learner", base, LEARNERS)
    return plugin_part("learner", base, request.source)


def binarization_fields(name: str, request: Request) -> dict[str, Any]:
    """The recipe's fields for a binarization."""
    study = request.study
    if own := study.plugins.binarizations.get(name):
        _refuse_builtin_name("binarization", name, BINARIZATIONS)
        if name in study.ensembles:
            raise InputError(f"'{name}' is under both plugins and ensembles. Keep one.")
        part = plugin_part("binarization", own.base, request.source)
        decoder = decoder_part(own.decoder, request) if own.decoder else None
        return {"binarization": part, "decoder": decoder}
    base, settings = _resolve(name, "binarization", BINARIZATIONS, study)
    if base not in BINARIZATIONS:
        raise InputError(f"'{name}' is an ensemble, and so the third part of a method.")
    if settings.params:
        raise InputError(f"'{name}' takes a size, and no params.")
    return {"binarization": Part(BINARIZATIONS[base]), "size": settings.size}


def ensemble_fields(name: str, request: Request) -> dict[str, Any]:
    """The recipe's fields for an ensemble."""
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
    """What a binarization's or an ensemble's name stands for, with the study's settings for it."""
    if name not in builtin and name not in study.ensembles:
        own = study.plugins.binarizations if builtin is BINARIZATIONS else ()
        raise unknown(kind, name, dict.fromkeys([*builtin, *own, *study.ensembles]))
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
