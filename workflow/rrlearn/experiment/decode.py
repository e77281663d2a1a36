"""The decoding job: other decoders on a training job's stored models."""

from pathlib import Path
from time import process_time

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import load_folds
from rrlearn.experiment.fit import with_decoder
from rrlearn.experiment.names import DEFAULT_DECODER
from rrlearn.experiment.predictions import FoldRecord, PredictionWriter
from rrlearn.experiment.recipe import Part, Recipe
from rrlearn.experiment.warm_up import warm_up
from rrlearn.support import pickles, storage
from rrlearn.support.fingerprint import derive_seed


def decode(
    *,
    table: Path,
    folds: Path,
    trained: Path,
    models: Path,
    predictions: Path,
    decoders: dict[str, Part],
    recipe: Recipe,
    seed: int,
    only_fold: int | None,
) -> None:
    """Predict each fold's test rows again, with each of the decoders.

    Parameters
    ----------
    trained, models
        The two files that the training job wrote.
    predictions
        Where to write the new predictions.
    decoders
        The decoders, by their names in the study.
    table, folds, recipe, seed, only_fold
        As the training job got them.
    """
    data = Dataset.load(table)
    loaded = {name: part.load() for name, part in decoders.items()}
    for decoder in loaded.values():
        warm_up(recipe.build().decoded_by(decoder), data.table)
    _, stored = storage.read(trained)
    records: list[FoldRecord] = stored["folds"].get(DEFAULT_DECODER, [])
    writer = PredictionWriter(data)
    each_fold = zip(load_folds(folds, data, only_fold), pickles.read(models), records, strict=True)
    for fold, fitted, record in each_fold:
        writer.start_fold(fold)
        rows = data.take(fold.train)
        for name, decoder in loaded.items():
            started = process_time()
            classifier = with_decoder(fitted, decoder, recipe, rows, derive_seed(seed, fold.number))
            fit_cpu_s = record["fit_cpu_s"]
            if any(map(decoder.learns_from, fitted.classifier.parts())):
                fit_cpu_s += process_time() - started
            writer.predict(name, classifier, record | FoldRecord(fit_cpu_s=fit_cpu_s))
    writer.save(predictions)
