"""How the report was made: a methods paragraph, settings, data, versions and credits."""

import platform
from collections.abc import Iterator
from importlib.metadata import packages_distributions, version

import pandas as pd

from rrlearn import __version__
from rrlearn.analysis.findings import Findings
from rrlearn.data.catalog import catalog
from rrlearn.report.blocks import SET, Block, Caution, File, Folded, Heading, Table
from rrlearn.report.words import METRICS, Words, counted, listed

LIBRARIES = "numba numpy pandas scipy seaborn sklearn snakemake statsmodels xgboost"
PAPERS = {
    "fuernkranz2002": {
        "author": "J. Fürnkranz",
        "title": "Round Robin Classification",
        "volume": 2,
        "year": 2002,
        "pages": "721–747",
    },
    "rifkin2004": {
        "author": "R. Rifkin and A. Klautau",
        "title": "In Defense of One-Vs-All Classification",
        "volume": 5,
        "year": 2004,
        "pages": "101–141",
    },
}
JOURNAL, UCI = "Journal of Machine Learning Research", "UCI Machine Learning Repository"


def section(found: Findings, words: Words) -> Iterator[Block]:
    yield (paragraph := " ".join(_methods(found, words)))
    yield File("methods.txt", "This paragraph, as text", paragraph + "\n")
    yield from _tuning(found, words)
    yield Heading("Data")
    yield from _data(found)
    yield Heading("Software and sources")
    owners = packages_distributions()
    versions = [f"{x} {version(x)}" for name in LIBRARIES.split() for x in owners.get(name, [])[:1]]
    yield f"rrlearn {__version__} on Python {platform.python_version()}, with {listed(versions)}."
    for paper in PAPERS.values():
        yield words(f"{{author}}. {{title}}. {JOURNAL} {{volume}} ({{year}}), {{pages}}.", paper)
    yield File("citations.bib", "The papers and the data sets, as BibTeX", _bibtex(found))


def _methods(found: Findings, words: Words) -> Iterator[str]:
    study, sets = found.study, found.sets
    yield (
        f"We compared {counted(len(study['recipes']), 'method')} on "
        f"{counted(sets['dataset'].nunique(), 'data set')} by {METRICS[study['metric']]}, with "
        f"rrlearn {__version__} and the seed {study['seed']}."
    )
    splits: dict[str, list[str]] = {}
    for source in study["sources"]:
        splits.setdefault(_split(study, source), []).append(source["dataset"])
    for split, names in splits.items():
        yield f"We used {split}{f' for {listed(names, 6)}' * (len(splits) > 1)}."
    yield (
        "All methods had the same folds. Encoding, scaling, imputation and tuning saw only "
        "training rows."
    )
    recipes = study["recipes"]
    if any(recipe["ensemble"] for recipe in recipes.values()):
        yield (
            "Bagging drew 10 samples, of each pair's rows in a round robin, and boosting ran up to "
            "10 rounds."
        )
    if any(recipe["balanced"] for recipe in recipes.values()):
        yield "Training rows were weighted so that all classes weigh the same."
    tuned: dict[str, list[str]] = {}
    for name, recipe in recipes.items():
        if tuning := recipe["tuning"]:
            folds, rows = tuning["folds"], tuning["rows"]
            how = f"{tuning['strategy']} search with "
            how += f"{folds} inner folds" if isinstance(folds, int) else "leave-one-out error"
            how += f", on a stratified sample of up to {rows:,} training rows" if rows else ""
            tuned.setdefault(how, []).append(words.learner(f"{name.rpartition('.')[0]}.none"))
    for how, learners in tuned.items():
        yield (
            f"The parameters of {listed(dict.fromkeys(learners))} came from a {how}, for each "
            "binarization anew."
        )
    if found.recommendation:
        yield (
            "To correct the winner's score, we picked the best method on each of 500 bootstrap "
            "samples of the test predictions, and scored it on the rows left out."
        )
    elif len(sets) > 1:
        yield (
            "Across data sets, we report geometric means of ratios, with t intervals on their "
            "logarithms."
        )


def _split(study: dict, source: dict) -> str:
    split = source["split"] or {}
    if source["protocol"] == "holdout":
        return "the given training and test rows"
    if split.get("time"):
        return (
            f"{study['folds']} folds in the order of “{split['time']}”, each trained on earlier "
            "rows"
        )
    kind = f"grouped by “{split['group']}”" if split.get("group") else "stratified by class"
    repeats = f", repeated {study['repeats']} times" * (study["repeats"] > 1)
    return f"{study['folds']}-fold cross-validation, {kind}{repeats}"


def _tuning(found: Findings, words: Words) -> Iterator[Block]:
    rows = []
    for name, recipe in found.study["recipes"].items():
        learner = words.learner(f"{name.rpartition('.')[0]}.none")
        search = recipe["tuning"]["search"] if recipe["tuning"] else []
        rows += [(learner, key, str(value)) for key, value in recipe["params"].items()]
        rows += [(learner, key, f"one of {', '.join(map(str, values))}") for key, values in search]
    if rows:
        yield Heading("Settings")
        settings = pd.DataFrame(
            list(dict.fromkeys(rows)), columns=["learner", "parameter", "value"]
        )
        caption = "The parameters that were set or tuned. Any other has its default."
        yield Table("settings", caption, settings, {x.title(): f"{{{x}}}" for x in settings})
    if len(table := found.tuning):
        edges = table[table["on_edge"]]
        if len(edges):
            named = (words("{parameter} of {arm:learner}", row) for row in edges.to_dict("records"))
            yield Caution(
                f"{edges['folds'].sum():,} of {table['folds'].sum():,} tuned values lie on the "
                "edge "
                f"of their range: {listed(dict.fromkeys(named))}. A wider range might do better."
            )
        table = table.assign(
            chosen=[f"{x.value}{'†' * x.on_edge} ({x.folds})" for x in table.itertuples()]
        )
        table = table.groupby(["dataset", "protocol", "arm", "parameter"], sort=False)["chosen"]
        caption = (
            "The values that tuning chose, and in how many folds. † is on the edge of the range."
        )
        columns = {
            "Data set": SET,
            "Method": "{arm:method}",
            "Parameter": "{parameter}",
            "Chosen": "{chosen}",
        }
        chosen = Table("tuning", caption, table.agg(", ".join).reset_index(), columns)
        yield Folded("The chosen values", [chosen])


def _data(found: Findings) -> Iterator[Block]:
    sets = found.sets.assign(
        sha256=[" ".join(own.values()) for own in found.sets["sha256"]],
        short=[" ".join(x[:8] for x in own.values()) for own in found.sets["sha256"]],
        rare=found.sets["rare"].map(len),
        credit=[
            None if x.own else f"{catalog()[x.dataset].credit}, doi:{catalog()[x.dataset].doi}"
            for x in found.sets.itertuples()
        ],
    )
    columns = {
        "Data set": SET,
        "Rows": "{rows:,}",
        "Columns": "{columns:,}",
        "Classes": "{classes}",
    }
    columns |= {"Majority's error": "{majority_error_pct:.1f} %", "SHA-256": "{short}"}
    caption = "The data sets, with the start of each file's checksum."
    if not sets["own"].all():
        columns["Credit"] = "{credit}"
        caption += (
            " The credited ones are from the UCI Machine Learning Repository, under CC BY 4.0."
        )
    yield Table("datasets", caption, sets, columns)
    rare = [
        f"{x.dataset} ({', '.join(x.rare)})"
        for x in found.sets.itertuples()
        if x.rare and not x.own
    ]
    if rare:
        yield Caution(
            "Classes with fewer rows than folds stay in, but are missing from some test folds: "
            f"{'; '.join(rare)}."
        )


def _bibtex(found: Findings) -> str:
    def entry(kind: str, key: str, **fields: object) -> str:
        lines = "".join(f",\n  {name} = {{{value}}}" for name, value in fields.items())
        return f"@{kind}{{{key}{lines}\n}}\n".replace("–", "--")

    entries = [entry("article", key, journal=JOURNAL, **paper) for key, paper in PAPERS.items()]
    for name in pd.unique(found.sets.loc[~found.sets["own"], "dataset"]):
        source = {"title": name, "howpublished": UCI, "doi": catalog()[name].doi}
        entries.append(
            entry("misc", f"uci-{name}", author=f"{{{catalog()[name].credit}}}", **source)
        )
    return "\n".join(entries)
