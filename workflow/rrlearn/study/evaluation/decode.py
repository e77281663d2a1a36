"""Other decoders on the binary models that an evaluation has fitted."""

from dataclasses import replace
from time import process_time

from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import Fold
from rrlearn.methods.fit import Fitted, fit, with_decoder
from rrlearn.methods.names import DEFAULT_DECODER
from rrlearn.methods.recipe import Part, Recipe
from rrlearn.study.evaluation.evaluate import CrossValidation, warm_up
from rrlearn.study.evaluation.predictions import (
    FoldPrediction,
    FoldRecord,
    Predictions,
    PredictionWriter,
)
from rrlearn.support import storage
from rrlearn.support.fingerprint import derive_seed

Decoded = dict[str, FoldPrediction]  # of one fold, by the decoder's name


def decoder_groups(decoders: dict[str, Part]) -> list[dict[str, Part]]:
    """Group the decoders into jobs. Plain ones run together, so that their timings compare."""
    groups = []
    plain = {}
    for name, part in decoders.items():
        decoder = part.load()
        if decoder.train or decoder.calibrates == "all" or decoder.learn or part.is_plugin:
            groups.append({name: part})
        else:
            plain[name] = part
    return [*groups, plain] if plain else groups


def decode(
    data: Dataset,
    folds: list[Fold],
    recipe: Recipe,
    seed: int,
    trained: CrossValidation,
    decoders: dict[str, Part],
    key: str = "",
) -> Predictions:
    """Predict again with each of the decoders. The first four arguments are those of `evaluate`.

    Where `decode_ahead` has already done so under this `key`, its predictions are taken.
    """
    if folds:
        _warm_up(data, folds[0], recipe, decoders)
    records: list[FoldRecord] = trained.predictions.record["folds"].get(DEFAULT_DECODER, [])
    models = trained.models or [b""] * len(folds)
    writer = PredictionWriter(data)
    for fold, record, packed in zip(folds, records, models, strict=True):
        kept = storage.unpack_object(packed) if packed else {}
        if isinstance(kept, Fitted):
            decoded = _decode_fold(data, fold, recipe, seed, kept, decoders)
        else:
            decoded = kept.get(key) or _decode_fold(data, fold, recipe, seed, None, decoders)
        writer.add(fold, {name: _after(record, one) for name, one in decoded.items()})
    return writer.finish()


def decode_ahead(
    data: Dataset,
    recipe: Recipe,
    seed: int,
    jobs: dict[str, dict[str, Part]],
    fold: Fold,
    fitted: Fitted,
) -> dict[str, Decoded]:
    """Do the work of some decoding jobs, by their keys, while a fold's models are in memory."""
    done = {}
    for key, decoders in jobs.items():
        # A plug-in may need another environment, and its failure must not undo the training.
        if not any(part.is_plugin for part in decoders.values()):
            _warm_up(data, fold, recipe, decoders)
            done[key] = _decode_fold(data, fold, recipe, seed, fitted, decoders)
    return done


def _warm_up(data: Dataset, fold: Fold, recipe: Recipe, decoders: dict[str, Part]) -> None:
    training_rows = data.table.take(fold.train)
    method = recipe.build()
    for part in decoders.values():
        warm_up(method.decoded_by(part.load()), training_rows)


def _decode_fold(
    data: Dataset,
    fold: Fold,
    recipe: Recipe,
    seed: int,
    fitted: Fitted | None,
    decoders: dict[str, Part],
) -> Decoded:
    """Predict one fold. Each record has only the seconds that its decoder adds to the fit."""
    training = (recipe, data.for_training(fold.train), derive_seed(seed, fold.number))
    fitted = fitted or fit(*training)  # models that were not kept come out the same again
    loaded = {name: part.load() for name, part in decoders.items()}
    parts = fitted.classifier.parts()
    calibrating = [
        decoder
        for decoder in loaded.values()
        if any(map(decoder.needs_sigmoids, parts)) and not decoder.train
    ]
    # The decoders share their sigmoids, and each is charged for them.
    started = process_time()
    if calibrating:
        only_sigmoids = replace(calibrating[0], learn=None)
        fitted = fitted._replace(classifier=with_decoder(fitted, only_sigmoids, *training))
    calibration_s = process_time() - started

    method = recipe.build()
    test = data.table.take(fold.test)
    decoded = {}
    for name, decoder in loaded.items():
        started = process_time()
        classifier = with_decoder(fitted, decoder, *training)
        fit_cpu_s = process_time() - started if decoder.learn or decoder.train else 0.0
        if decoder in calibrating:
            fit_cpu_s += calibration_s
        record = FoldRecord(
            fit_cpu_s=fit_cpu_s,
            gives_probabilities=method.decoded_by(decoder).gives_probabilities(classifier),
        )
        decoded[name] = FoldPrediction.of(classifier, test, record)
    return decoded


def _after(training: FoldRecord, decoded: FoldPrediction) -> FoldPrediction:
    """Complete a decoder's record with that of the training."""
    both = FoldRecord(fit_cpu_s=training["fit_cpu_s"] + decoded.record["fit_cpu_s"])
    return decoded._replace(record=training | decoded.record | both)
