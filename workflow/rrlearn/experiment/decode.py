"""The decoding job: other decoders on a training job's stored models."""

from dataclasses import replace
from pathlib import Path
from time import process_time

from rrlearn.data.dataset import Dataset
from rrlearn.experiment.fit import make_task, warm_up
from rrlearn.experiment.predictions import DEFAULT, Collector
from rrlearn.experiment.recipe import Part, Recipe, build, load
from rrlearn.experiment.train import MODELS, own_folds
from rrlearn.multiclass.base import Classifier
from rrlearn.multiclass.coded import Decoder, Panel
from rrlearn.support import pickles, storage


def decode(
    output: Path,
    *,
    dataset: str,
    folds: str,
    only: int | None,
    seed: int,
    recipe: Recipe,
    trained: str,
    decoders: dict[str, Part],
) -> None:
    data, method = Dataset.load(Path(dataset)), build(recipe)
    records = storage.read(Path(trained))[1]["folds"].get(DEFAULT, [])
    models = pickles.read(Path(trained).with_suffix(MODELS))
    collector, ready = Collector(data), {name: load(part) for name, part in decoders.items()}
    for decoder in ready.values():
        warm_up(method.decoded_by(decoder), data)
    stored = zip(own_folds(data, folds, only, seed), models, records, strict=True)
    for fold, classifier, record in stored:
        collector.start_fold(fold.number, fold.test)
        rows = data.take(fold.train)
        for name, decoder in ready.items():
            started = process_time()
            decoded = redecode(classifier, decoder, recipe, record["chosen"], rows, fold.seed)
            fit_cpu_s = record["fit_cpu_s"] + bool(decoder.learn) * (process_time() - started)
            collector.predict(name, decoded, **record | {"fit_cpu_s": fit_cpu_s})
    collector.save(output)


def redecode(
    classifier: Classifier, decoder: Decoder, recipe: Recipe, chosen: dict, rows: Dataset, seed: int
) -> Classifier:
    """The classifier with another decoder, which may learn from the training rows."""
    panel = classifier.combiner
    if not isinstance(panel, Panel):  # the rows had one class
        return classifier
    if not decoder.learn:
        return replace(classifier, combiner=replace(panel, decode=decoder.score))
    method = build(recipe, chosen)
    task = method.wrap(make_task(recipe, method.learner.prepare(rows.table), rows, seed))
    return replace(classifier, combiner=panel.decoded_by(decoder, task.ranked()[0]))
