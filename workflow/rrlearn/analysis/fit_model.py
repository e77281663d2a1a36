"""The job that refits the chosen candidate on all rows, and saves it."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rrlearn.analysis.blending import Formula
from rrlearn.analysis.methods import as_trained
from rrlearn.analysis.tables import read_table
from rrlearn.data.dataset import Dataset
from rrlearn.data.user.reading import Reading
from rrlearn.ensembles.blend import Blend
from rrlearn.ensembles.two_blends import Known, TwoBlends
from rrlearn.experiment.fit import fit, with_decoder
from rrlearn.experiment.names import BLEND, MethodId
from rrlearn.experiment.recipe import Part, Recipe
from rrlearn.models.file import save_model
from rrlearn.models.model import Model


class Refitted(NamedTuple):
    """A candidate, fitted on some rows."""

    blend: Blend
    parameters: dict[str, dict[str, Any]]  # that tuning chose, by member
    parts: list[Part]


def refit(
    formula: Formula,
    rows: Dataset,
    recipes: dict[MethodId, Recipe],
    decoders: dict[str, Part],
    seed: int,
) -> Refitted:
    """Tune and fit a formula's members. Two decoders of one method share its models."""
    trained = dict.fromkeys(map(as_trained, formula.members))
    fitted = {method: fit(recipes[method], rows, seed) for method in trained}
    classifiers = []
    parameters = {}
    parts = []
    for member in formula.members:
        recipe = recipes[as_trained(member)]
        own = fitted[as_trained(member)]
        classifier = own.classifier
        parts += recipe.parts
        if not member.has_default_decoder:
            decoder = decoders[member.decoder]
            classifier = with_decoder(own, decoder.load(), recipe, rows, seed)
            parts.append(decoder)
        classifiers.append(classifier)
        parameters[str(member)] = own.searched.shared
    return Refitted(Blend(classifiers, formula.mixture), parameters, list(dict.fromkeys(parts)))


def fit_model(
    *,
    members: Path,
    table: Path,
    known_members: Path,
    known_table: Path,
    model: Path,
    recipes: dict[MethodId, Recipe],
    decoders: dict[str, Part],
    reading: dict[str, Any],
    seed: int,
) -> None:
    """Tune and fit the chosen method, or the members of the blend.

    Parameters
    ----------
    members, table
        What `recommend` chose, and the prepared table.
    known_members, known_table
        The same for the model's part for rows like the table's own. Without one, no members.
    model
        Where to write the model.
    recipes, decoders
        Those of all methods, by their names in the study.
    reading
        How the table was read, and so how the model reads new rows.
    seed
        The study's seed.
    """

    def refit_on_all(members: pd.DataFrame, data: Dataset) -> Refitted:
        all_rows = data.take(np.arange(len(data.labels)))  # forgets a given split
        return refit(Formula.from_table(members), all_rows, recipes, decoders, seed)

    chosen = read_table(members)
    data = Dataset.load(table)
    refitted = refit_on_all(chosen, data)
    classifier: Blend | TwoBlends = refitted.blend
    parts = refitted.parts
    if len(chosen_for_known := read_table(known_members)):
        data = Dataset.load(known_table)
        for_known = refit_on_all(chosen_for_known, data)
        known = Known.of(data.table, **data.notes["telling"])
        classifier = TwoBlends(known, for_known.blend, refitted.blend)
        parts = list(dict.fromkeys([*parts, *for_known.parts]))

    name = str(chosen["method"][0] if len(chosen) == 1 else BLEND)
    saved = Model(
        name,
        refitted.parameters.get(name, refitted.parameters),
        tuple(column.without_texts() for column in data.table.columns),
        data.classes,
        Reading(**reading),
        classifier,
    )
    save_model(model, saved, [part.reference for part in parts if part.is_plugin])
