"""Other decoders on the binary models that an evaluation has fitted."""

from dataclasses import replace
from time import process_time

from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import Fold
from rrlearn.methods.fit import fit, with_decoder
from rrlearn.methods.names import DEFAULT_DECODER
from rrlearn.methods.recipe import Part, Recipe
from rrlearn.study.evaluation.evaluate import CrossValidation, warm_up
from rrlearn.study.evaluation.predictions import FoldRecord, Predictions, PredictionWriter
from rrlearn.support import storage
from rrlearn.support.fingerprint import derive_seed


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
) -> Predictions:
    """Predict again with each of the decoders. The first four arguments are those of `evaluate`."""
    loaded = {name: part.load() for name, part in decoders.items()}
    methods = {name: recipe.build().decoded_by(decoder) for name, decoder in loaded.items()}
    if folds:
        training_rows = data.table.take(folds[0].train)
        for method in methods.values():
            warm_up(method, training_rows)
    records: list[FoldRecord] = trained.predictions.record["folds"].get(DEFAULT_DECODER, [])
    writer = PredictionWriter(data)
    for index, (fold, record) in enumerate(zip(folds, records, strict=True)):
        writer.start_fold(fold)
        training = (recipe, data.for_training(fold.train), derive_seed(seed, fold.number))
        # Models that were not kept come out the same again.
        fitted = storage.unpack_object(trained.models[index]) if trained.models else fit(*training)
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

        for name, decoder in loaded.items():
            started = process_time()
            classifier = with_decoder(fitted, decoder, *training)
            fit_cpu_s = record["fit_cpu_s"]
            if decoder.learn or decoder.train:
                fit_cpu_s += process_time() - started
            if decoder in calibrating:
                fit_cpu_s += calibration_s
            decoded = FoldRecord(
                fit_cpu_s=fit_cpu_s,
                gives_probabilities=methods[name].gives_probabilities(classifier),
            )
            writer.predict(name, classifier, record | decoded)
    return writer.finish()
