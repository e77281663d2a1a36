"""How the report was made: a paragraph on the methods, and the settings, data and software."""

import ast
import json
import platform
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from rrlearn import __version__
from rrlearn.data.splitters import Unit
from rrlearn.methods.metrics.display import load_metric
from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import Part
from rrlearn.methods.tuning.settings import Range, Tuning
from rrlearn.parts import ENSEMBLES, METRICS
from rrlearn.study.analysis.findings import Findings
from rrlearn.study.analysis.results import in_study_order
from rrlearn.study.description import DatasetDescription, StudyDescription
from rrlearn.study.evaluation.provenance import commit
from rrlearn.study.names import HOLD_OUT
from rrlearn.study.report import citations
from rrlearn.study.report.blocks import METHOD_NAME, Block, Caution, File, Folded, ReportTable
from rrlearn.study.report.sections import coverage
from rrlearn.study.report.sections.data import dataset_blocks, reading_blocks
from rrlearn.study.report.words import Words, counted, dataset_label, listed, opening
from rrlearn.study.results.frames import datasets_of

SWEEPS = {
    "classes": "We drew {} classes at random, and kept their rows.",
    "rows": "We drew stratified samples of {} rows.",
    "noise": "We gave another class, at random, to shares of {} of the training rows.",
    "imbalance": "We thinned the training rows, evenly on a logarithmic scale, until the largest "
    "class had {} times the rows of the smallest.",
}

REPORTING = ("numpy", "pandas", "scipy", "statsmodels", "matplotlib", "seaborn")


def section(findings: Findings, words: Words, further: Iterable[str] = ()) -> Iterator[Block]:
    """Yield all that a paper needs to describe and to cite the study.

    The `further` sentences end the paragraph on its methods.
    """
    study = findings.study
    paragraph = " ".join([methods_paragraph(findings, words), *further])
    yield paragraph
    yield File("methods.txt", "This paragraph, as text", paragraph + "\n")
    yield from study.notes
    if study.excluded:
        yield f"Not run: {listed(map(dataset_label, study.excluded))}."
    settings = [*_settings(study, words)]
    if len(findings.scores.tuning):
        settings += _chosen_values(in_study_order(findings.scores.tuning, study), words)
    if len(findings.scores.skipped):
        yield Caution("Tuning skipped candidates that could not be fitted. The settings list them.")
        settings.append(_skipped_candidates(in_study_order(findings.scores.skipped, study)))
    if settings:
        yield Folded("The settings", settings)
    yield Folded("The data, and its credits", [*dataset_blocks(findings)])
    yield from reading_blocks(findings)
    yield " ".join(software_sentences(findings))
    yield " ".join(["The papers:", *citations.papers()])
    datasets = findings.results.datasets
    builtin = dict.fromkeys(
        dataset.name for dataset in datasets if dataset not in study.user_tables
    )
    bibtex = citations.bibtex(list(builtin))
    yield File("citations.bib", "The papers, rrlearn and the data sets, as BibTeX", bibtex)


def _settings(study: StudyDescription, words: Words) -> Iterator[Block]:
    rows = []
    for method, recipe in study.recipes.items():
        learner = words.learner(method.learner)
        for parameter, value in recipe.params.items():
            rows.append((learner, parameter, str(value)))
        if recipe.tuning:
            rows += [(learner, *offer) for offer in _offers(recipe.tuning)]
    if not rows:
        return
    table = pd.DataFrame(rows, columns=["learner", "parameter", "value"]).drop_duplicates()
    caption = "The parameters that were set or tuned. Any other has its default."
    columns = {"Learner": "{learner}", "Parameter": "{parameter}", "Value": "{value}"}
    yield ReportTable("settings", caption, table, columns)


def _offers(tuning: Tuning) -> Iterator[tuple[str, str]]:
    """Yield what tuning chose from, for each parameter and for each whole setting."""
    for parameter, values in tuning.search.items() if isinstance(tuning.search, dict) else ():
        offer = (
            str(values) if isinstance(values, Range) else f"one of {', '.join(map(str, values))}"
        )
        if tuning.strategy == "growing":
            offer += ", or beyond if the best lies on an edge"
        yield parameter, offer
    for number, setting in enumerate(tuning.settings, 1):
        named = ", ".join(f"{name} = {value}" for name, value in setting.items())
        yield f"setting {number}", named or "the defaults"


def _chosen_values(tuning: pd.DataFrame, words: Words) -> Iterator[Block]:
    on_edge = tuning[tuning["on_edge"]]
    if len(on_edge):
        parameters = dict.fromkeys(
            f"{row.parameter} of {words.learner_with_ensemble(row.method)}"
            for row in on_edge.itertuples()
        )
        yield Caution(
            f"{on_edge['folds'].sum():,} of {tuning['folds'].sum():,} tuned values lie on the edge "
            f"of their range: {listed(parameters)}. A wider range might do better."
        )
    counts = tuning.groupby(["method", "parameter", "value"], sort=False)["folds"].sum()
    table = counts.sort_values(ascending=False, kind="stable").reset_index()
    table["chosen"] = [f"{json.loads(row.value)} ({row.folds})" for row in table.itertuples()]
    table = table.groupby(["method", "parameter"])["chosen"].agg(listed).reset_index()
    caption = "The values that tuning chose most often, and in how many searches."
    columns = {"Method": METHOD_NAME, "Parameter": "{parameter}", "Chosen": "{chosen}"}
    yield ReportTable("tuning", caption, table, columns)


def _skipped_candidates(skipped: pd.DataFrame) -> ReportTable:
    caption = "The candidates that could not be fitted, and in how many folds."
    columns = {
        "Data set": "{dataset}",
        "Method": METHOD_NAME,
        "Candidate and reason": "{note}",
        "Folds": "{folds}",
    }
    return ReportTable("skipped", caption, skipped, columns)


def methods_paragraph(findings: Findings, words: Words) -> str:
    """Say what was compared, on which folds, with which training and by which statistics."""
    study = findings.study
    results = findings.results
    main = [dataset for dataset in results.datasets if dataset in study.main_datasets]
    names = {results.units[dataset] for dataset in main or results.datasets}
    methods = coverage.compared_methods(findings)
    sentences = [
        f"We compared {counted(len(methods), 'method')} on {counted(len(names), 'data set')} "
        f"by {words.metric.label}, with rrlearn {__version__} and the seed {study.seed}.",
        *_beyond(study, n_further=len({results.units[one] for one in results.datasets} - names)),
        *coverage.too_costly(findings),
        *coverage.unranked(findings, words),
        *coverage.untested(findings, words),
        *_samples(study),
        *_sweep(study),
        *_splits(findings),
        "All methods had the same folds.",
        *_baselines(study, methods),
        *dict.fromkeys(_own_parts(study, words)),
        "Encoding, scaling, imputation and tuning saw only training rows.",
        *_training(study, words),
        *_weights(study),
        *coverage.on_probabilities(findings, words),
    ]
    if len(names) > 1:
        sentences.append(
            "On each data set we took the ratio of two methods' losses, with half a row added to "
            "both. Across data sets we report the typical ratio, which is the Hodges–Lehmann "
            "estimate of the logarithms, with the interval of Wilcoxon's signed-rank test."
        )
    if findings.leaderboard.ranking:
        sentences.append(
            "We tested the mean ranks by Friedman's test, and then each pair of methods by "
            "Wilcoxon's, with Holm's correction."
        )
    return " ".join(sentences)


def _beyond(study: StudyDescription, n_further: int) -> Iterator[str]:
    if n_further:
        yield f"The ranking does not count {counted(n_further, 'further data set')}."
    if study.chosen_from:
        methods, datasets = map(counted, study.chosen_from, ("method", "data set"))
        yield f"We chose these among the stored results of {methods} on {datasets}."


def _own_parts(study: StudyDescription, words: Words) -> Iterator[str]:
    """Describe the plug-ins, and beside a baseline each learner that the study has set itself."""
    for method, recipe in study.recipes.items():
        if method in study.stored:
            continue
        if recipe.learner.is_plugin or (words.is_own(method) and recipe.params):
            settings = listed((f"{key}={value}" for key, value in recipe.params.items()), 99)
            details = f", with {settings}" if settings else ""
            if recipe.learner.is_plugin:
                details += f", on {'scaled' if recipe.scale else 'unscaled'} numbers"
            yield _described(
                "learner", words.learner(method.learner), recipe.learner, study, details
            )
        if recipe.binarization.is_plugin:
            yield _described("binarization", words.binarization(method), recipe.binarization, study)
        if recipe.decoder and recipe.decoder.is_plugin:
            yield _described("decoder", recipe.decoder.name, recipe.decoder, study)
    for name, part in study.decoders.items():
        if part.is_plugin:
            yield _described("decoder", name, part, study)


def _described(
    kind: str, label: str, part: Part, study: StudyDescription, details: str = ""
) -> str:
    """Say what a part is, and quote the start of its docstring. Its source is parsed, not run."""
    reference = part.portable().reference
    sentence = f"The {kind} “{label}” was {reference}{details}."
    for name, source in study.sources.items():
        if reference == f"{Path(name).name}:{part.name}":
            with suppress(SyntaxError, ValueError):
                for node in ast.parse(source).body:
                    if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == part.name:
                        summary = (ast.get_docstring(node) or "").partition("\n\n")[0]
                        sentence += f" {' '.join(summary.split())}".rstrip()
    return sentence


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
        if levels := sorted({getattr(variant, factor) for variant in variants} - {None}):
            yield sentence.format(listed(f"{level:,g}" for level in levels))
    if variants:
        draws = counted(len({variant.draw for variant in variants}), "draw")
        yield f"The sweep had {draws}. All variants of a data set count as one data set."


def _baselines(study: StudyDescription, methods: list[MethodId]) -> Iterator[str]:
    for name, count in Counter(filter(None, map(study.stored.get, methods))).items():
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
    if study.tested_rows and folds < study.folds:
        split = f"only {counted(folds, 'fold')} of a cross-validation, {kind}"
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
    """Write a sentence for each ensemble of each method, and each size that the study set."""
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


def software_sentences(findings: Findings) -> Iterator[str]:
    """Say what ran the study's own methods, each baseline's, and the analysis."""
    study = findings.study
    runs = findings.environments
    origins = [study.stored.get(study.trained(method), "") for method in runs["method"]]
    for baseline, group in runs.groupby(pd.Series(origins, dtype=str), sort=False):
        subject = f"The stored methods of “{baseline}”" if baseline else "The methods"
        yield f"{subject} ran on {listed(group['processor'].unique())}, with {_libraries(group)}."
    libraries = listed(f"{name} {version(name)}" for name in REPORTING)
    yield (
        f"This report was made by {_rrlearn(__version__, commit())} on Python "
        f"{platform.python_version()}, with {libraries}."
    )


def foreign_times(findings: Findings, words: Words) -> Iterator[str]:
    """Say whose times are left out."""
    runs = findings.environments
    elsewhere = runs[runs["is_elsewhere"].astype(bool)]
    if len(elsewhere):
        methods = dict.fromkeys(map(findings.study.trained, elsewhere["method"]))
        yield opening(
            f"{listed(map(words.method, methods), 3)} ran on another machine "
            f"({listed(elsewhere['processor'].unique())}), so this report leaves their times out."
        )


def _libraries(runs: pd.DataFrame) -> str:
    names = []
    for versions, own_commit in zip(runs["versions"], runs["commit"], strict=True):
        names += [_rrlearn(versions["rrlearn"], own_commit), f"Python {versions['python']}"]
        others = (name for name in versions if name not in ("rrlearn", "python"))
        names += [f"{name} {versions[name]}" for name in others]
    return listed(dict.fromkeys(names), len(names))


def _rrlearn(own_version: str, own_commit: str | None) -> str:
    if pd.isna(own_commit):
        return f"rrlearn {own_version}"
    return f"rrlearn {own_version} (commit {str(own_commit).replace('-dirty', ', with changes')})"
