"""The job that refits the recommended method on all rows, and saves it."""

from pathlib import Path
from typing import Any

import numpy as np

from rrlearn.analysis.methods import as_trained
from rrlearn.analysis.recommendation import Recommendation
from rrlearn.analysis.tables import read_table, rows_of
from rrlearn.data.dataset import Dataset
from rrlearn.data.user.reading import Reading
from rrlearn.experiment.fit import fit, with_decoder
from rrlearn.experiment.names import MethodId
from rrlearn.experiment.recipe import Part, Recipe
from rrlearn.models.file import save_model
from rrlearn.models.model import Model


def fit_model(
    *,
    recommendation: Path,
    table: Path,
    model: Path,
    recipes: dict[MethodId, Recipe],
    decoders: dict[str, Part],
    reading: dict[str, Any],
    seed: int,
) -> None:
    """Tune and fit the recommended method.

    Parameters
    ----------
    recommendation, table
        What `recommend` chose, and the prepared table.
    model
        Where to write the model.
    recipes, decoders
        Those of all candidates, by their names in the study.
    reading
        How the table was read, and so how the model reads new rows.
    seed
        The study's seed.
    """
    method = rows_of(read_table(recommendation), Recommendation)[0].method
    recipe = recipes[as_trained(method)]
    data = Dataset.load(table)
    all_rows = data.take(np.arange(len(data.labels)))  # forgets a given split
    fitted = fit(recipe, all_rows, seed)
    classifier = fitted.classifier
    parts = recipe.parts
    if not method.has_default_decoder:
        decoder = decoders[method.decoder]
        classifier = with_decoder(fitted, decoder.load(), recipe, all_rows, seed)
        parts = [*parts, decoder]
    chosen = fitted.searched.shared
    saved = Model(
        str(method), chosen, data.table.columns, data.classes, Reading(**reading), classifier
    )
    save_model(model, saved, [part.reference for part in parts if part.is_plugin])
