"""Fit the chosen candidate again, on all rows, as the model to save."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.dataset import Dataset
from rrlearn.ensembles.blend import Blend
from rrlearn.ensembles.two_blends import Known, TwoBlends
from rrlearn.evaluation.fit import fit, with_decoder
from rrlearn.models.model import Model
from rrlearn.recommend.blending import Formula
from rrlearn.recommend.recommend import Advice
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import BLEND
from rrlearn.study.recipe import Part
from rrlearn.tables.reading import Reading


class Refitted(NamedTuple):
    """A candidate, fitted on some rows."""

    blend: Blend
    parameters: dict[str, dict[str, Any]]  # that tuning chose, by member
    parts: list[Part]


def refit(formula: Formula, rows: Dataset, study: StudyDescription) -> Refitted:
    """Tune and fit a formula's members. Two decoders of one method share its models."""
    trained = dict.fromkeys(member.as_trained for member in formula.members)
    fitted = {method: fit(study.recipes[method], rows, study.seed) for method in trained}
    classifiers = []
    parameters = {}
    parts = []
    for member in formula.members:
        recipe = study.recipes[member.as_trained]
        own = fitted[member.as_trained]
        classifier = own.classifier
        parts += recipe.parts
        if not member.has_default_decoder:
            decoder = study.decoders[member.decoder]
            classifier = with_decoder(own, decoder.load(), recipe, rows, study.seed)
            parts.append(decoder)
        classifiers.append(classifier)
        parameters[str(member)] = own.searched.shared
    return Refitted(Blend(classifiers, formula.mixture), parameters, list(dict.fromkeys(parts)))


def fit_model(
    cases: list[Dataset], advice: Advice, study: StudyDescription
) -> tuple[Model, list[str]]:
    """The model, and the references of the plug-ins in it."""

    def refit_on_all(members: pd.DataFrame, data: Dataset) -> Refitted:
        all_rows = data.take(np.arange(len(data.labels)))  # forgets a given split
        return refit(Formula.from_table(members), all_rows, study)

    data = cases[0]
    refitted = refit_on_all(advice.members, data)
    classifier: Blend | TwoBlends = refitted.blend
    parts = refitted.parts
    if telling := study.table.notes["telling"]:
        data = cases[-1]
        for_known = refit_on_all(advice.known_members, data)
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
