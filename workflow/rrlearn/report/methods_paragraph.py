"""The paragraph that says how a study was run, for a paper's section on methods."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rrlearn import __version__
from rrlearn.analysis.findings import Findings
from rrlearn.data.splitters import Unit
from rrlearn.metrics.display import load_metric
from rrlearn.parts import ENSEMBLES, METRICS
from rrlearn.report.sections.cautions import stand_ins
from rrlearn.report.words import Words, counted, listed, opening
from rrlearn.scoring.frames import datasets_of
from rrlearn.study.description import DatasetDescription, StudyDescription
from rrlearn.study.names import HOLD_OUT
from rrlearn.tuning.settings import Tuning

SWEEPS = {
    "classes": "We drew {} classes at random, and kept their rows.",
    "rows": "We drew stratified samples of {} rows.",
    "noise": "We gave another class, at random, to shares of {} of the training rows.",
}


def methods_paragraph(findings: Findings, words: Words) -> str:
    """What was compared, on which folds, with which training and by which statistics."""
    study = findings.study
    results = findings.results
    names = {results.units[dataset] for dataset in results.datasets}
    sentences = [
        f"We compared {counted(len(study.recipes), 'method')} on {counted(len(names), 'data set')} "
        f"by {words.metric.label}, with rrlearn {__version__} and the seed {study.seed}.",
        *_samples(study),
        *_sweep(study),
        *_splits(findings),
        "All methods had the same folds.",
        *_baselines(study),
        "Encoding, scaling, imputation and tuning saw only training rows.",
        *_training(study, words),
        *_weights(study),
        *stand_ins(findings, words),
    ]
    if len(names) > 1:
        sentences.append(
            "On each data set we took the ratio of two methods' losses, with half a row added to "
            "both. Across data sets we report the typical ratio, which is the Hodges–Lehmann "
            "estimate of the logarithms, with the interval of Wilcoxon's signed-rank test."
        )
    return " ".join(sentences)


def _samples(study: StudyDescription) -> Iterator[str]:
    by_size = defaultdict(list)
    for dataset in study.datasets:
        if dataset.sample and not dataset.id.variant:
            by_size[dataset.sample.size].append(dataset.id.name)
    for size, names in by_size.items():
        yield f"We took a stratified sample of {size:,} rows of {listed(dict.fromkeys(names), 6)}."


def _sweep(study: StudyDescription) -> Iterator[str]:
    variants = [variant for dataset in study.datasets if (variant := dataset.id.variant)]
    for factor, sentence in SWEEPS.items():
        if levels := sorted({getattr(each, factor) for each in variants} - {None}):
            yield sentence.format(listed(f"{level:,g}" for level in levels))
    if variants:
        draws = counted(len({variant.draw for variant in variants}), "draw")
        yield f"The sweep had {draws}. All variants of a data set count as one data set."


def _baselines(study: StudyDescription) -> Iterator[str]:
    for name, count in Counter(study.stored.values()).items():
        yield f"We took the results of {counted(count, 'method')} from the study “{name}”."


def _splits(findings: Findings) -> Iterator[str]:
    study = findings.study
    sizes = findings.scores.sizes
    made = dict(
        zip(datasets_of(sizes), zip(sizes["folds"], sizes["unit"], strict=True), strict=True)
    )
    by_split = defaultdict(list)
    for dataset in study.datasets:
        folds, unit = made.get(dataset.id, (study.folds, Unit.ROW))
        by_split[_split(study, dataset, folds, unit)].append(dataset.id.name)
    for split, names in by_split.items():
        if len(by_split) == 1:
            yield f"We used {split}."
        else:
            yield f"We used {split} for {listed(dict.fromkeys(names), 6)}."


def _split(study: StudyDescription, dataset: DatasetDescription, folds: int, unit: str) -> str:
    table = dataset.user_table
    if dataset.id.split == HOLD_OUT:
        return "the given training and test rows"
    kind = "by group" if unit == Unit.GROUP else "stratified by class"
    if table:
        kind = table.headline["folds"]
    if unit == Unit.PERIOD:
        return f"{counted(folds, 'fold')} {kind}"
    split = f"{folds}-fold cross-validation, {kind}"
    if study.repeats > 1:
        split += f", repeated {study.repeats} times"
    return split


def _training(study: StudyDescription, words: Words) -> Iterator[str]:
    yield from dict.fromkeys(_ensembles(study, words))
    if any(recipe.balanced for recipe in study.recipes.values()):
        yield "Training rows were weighted so that all classes weigh the same."
    by_search = defaultdict(list)
    for method, recipe in study.recipes.items():
        if recipe.tuning and recipe.metric:
            by_search[_search(recipe.tuning, recipe.metric.name)].append(
                words.learner(method.learner)
            )
    for search, learners in by_search.items():
        yield f"The parameters of {listed(dict.fromkeys(learners))} came from a {search}."


def _weights(study: StudyDescription) -> Iterator[str]:
    for dataset, table in study.user_tables.items():
        if table.weight:
            yield f"In {dataset.name}, training and scores weighted the rows by “{table.weight}”."


def _ensembles(study: StudyDescription, words: Words) -> Iterator[str]:
    """A sentence for each ensemble of each method, and for each size that the study set."""
    for method, recipe in study.recipes.items():
        if recipe.size:
            label = study.ensemble_labels[method.binarization]
            yield f"The size of “{label}” was {recipe.size}."
        if recipe.ensemble.is_plugin:
            settings = ", ".join(f"{key}={value}" for key, value in recipe.ensemble_params.items())
            yield f"The ensemble “{words.ensemble(method)}” was {recipe.ensemble.name}({settings})."
        elif describe := recipe.ensemble.load().describe:
            clause = describe(**recipe.ensemble_params)
            if method.ensemble not in ENSEMBLES:
                clause = f"under the name “{words.ensemble(method)}”, {clause}"
            yield opening(f"{clause}.")


def _search(tuning: Tuning, metric: str) -> str:
    search = tuning.label
    if tuning.settings:
        search += f" of {counted(tuning.n_candidates, 'setting')}"
    search += f", by {load_metric(metric).label if metric in METRICS else metric}"
    search += f" with {tuning.validation}"
    if tuning.rows:
        search += f", on a stratified sample where there were over {tuning.rows:,} training rows"
    unit = "binary model" if tuning.scope == "each" else "binarization"
    return f"{search}, for each {unit} anew"
