"""What ran the methods: the libraries, the commit and the processor."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

import pandas as pd

from rrlearn import __version__
from rrlearn.analysis.findings import Findings
from rrlearn.evaluation.provenance import commit
from rrlearn.report.words import Words, listed, opening

REPORTING = ("numpy", "pandas", "scipy", "statsmodels", "matplotlib", "seaborn")


def sentences(findings: Findings) -> Iterator[str]:
    """On the study's own methods, on each baseline's, and on the analysis."""
    study = findings.study
    runs = findings.environments
    origins = [study.stored.get(study.trained(method), "") for method in runs["method"]]
    for baseline, own in runs.groupby(pd.Series(origins, dtype=str), sort=False):
        subject = f"The stored methods of “{baseline}”" if baseline else "The methods"
        yield f"{subject} ran on {listed(own['processor'].unique())}, with {_libraries(own)}."
    libraries = listed(f"{name} {version(name)}" for name in REPORTING)
    yield (
        f"This report was made by {_rrlearn(__version__, commit())} on Python "
        f"{platform.python_version()}, with {libraries}."
    )


def foreign_times(findings: Findings, words: Words) -> Iterator[str]:
    """Says whose times are left out."""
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
