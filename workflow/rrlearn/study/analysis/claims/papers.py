"""The papers' claims, open questions and results, as config/published/ states them."""

from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from inspect import signature
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
import yaml
from pydantic import BaseModel, PlainValidator

from rrlearn.data.builtin.catalog import catalog
from rrlearn.methods.metrics.display import ERROR_PCT
from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import Recipe
from rrlearn.study.analysis.results import Results
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import HOLD_OUT, DatasetId, Pair
from rrlearn.study.results.frames import DATASET, on_datasets, table_of
from rrlearn.study.stats.effects import HALF_A_ROW, geometric_mean, rates_differ
from rrlearn.support.files import CONFIG
from rrlearn.support.references import resolve

PUBLISHED = CONFIG / "published"


class Family(StrEnum):
    """Whose claim it is."""

    FUERNKRANZ = "F"
    RIFKIN = "R"
    QUESTIONS = "Q"


class Rule(StrEnum):
    """How a comparison is judged, as docs/statistics.md explains."""

    OPEN = auto()  # for a question, which claims nothing
    LOWER = auto()
    HIGHER = auto()
    ADDS_NOTHING = auto()
    AS_GOOD = auto()
    ABOUT_TWICE = auto()
    OFTEN_BETTER = auto()
    NEVER_WORSE = auto()
    WEAKLY_RELATED = auto()
    WEAKLY_RELATED_APART = auto()
    CHEAPER = auto()


@dataclass(frozen=True)
class Term:
    """A quantity of one method, which is a column of the results or of the timings."""

    method: MethodId
    quantity: str = ERROR_PCT

    @classmethod
    def parse(cls, text: str) -> "Term":
        """Parse a method's name, which may end in `@quantity`."""
        method, _, quantity = text.partition("@")
        return cls(MethodId.parse(method), quantity or ERROR_PCT)


@dataclass(frozen=True)
class BestOf:
    """The error of the best among the methods whose names match a pattern."""

    patterns: tuple[str, ...]


class Ratio(NamedTuple):
    """One term over another."""

    first: Term | BestOf
    second: Term

    @classmethod
    def parse(cls, terms: list) -> "Ratio":
        """Parse two texts, of which the first may be a list of patterns instead."""
        first, second = terms
        if isinstance(first, list):
            return cls(BestOf(tuple(first)), Term.parse(second))
        return cls(Term.parse(first), Term.parse(second))

    @property
    def is_of_errors(self) -> bool:
        """Whether it sets one named method's error against another's."""
        return all(isinstance(term, Term) and term.quantity == ERROR_PCT for term in self)

    @property
    def methods(self) -> Pair:
        """The two methods, for a rule that needs to know them beforehand."""
        if isinstance(self.first, BestOf):
            raise TypeError(f"The patterns {self.first.patterns} name no single method.")
        return self.first.method, self.second.method


ParsedRatio = Annotated[Ratio, PlainValidator(Ratio.parse)]


class Check(BaseModel, frozen=True, extra="forbid"):
    """One comparison that tests a claim. The head of claims.yaml explains the fields."""

    what: str
    label: str = ""
    says: str = ""
    rule: Rule = Rule.OPEN
    ratio: ParsedRatio
    relative_to: ParsedRatio | None = None
    against: ParsedRatio | None = None
    printed: float = np.nan
    learner: str | None = None  # where a question is asked of several
    n_tests: int = 1  # that its interval is corrected for


class Claim(BaseModel, frozen=True, extra="forbid"):
    """A paper's claim, or an open question."""

    name: str
    family: Family
    text: str
    measure: str | None = None
    prefers_holdout: bool = False
    equal_will_do: bool = False  # for a question to get a yes
    checks: tuple[Check, ...]


@cache
def read_claims() -> dict[str, Claim]:
    """Read all claims, by their names."""
    entries = yaml.safe_load((PUBLISHED / "claims.yaml").read_text(encoding="utf-8"))
    return {name: Claim(name=name, **_crossed(entry)) for name, entry in entries.items()}


def _crossed(entry: dict[str, Any]) -> dict[str, Any]:
    """Turn a question's `decoders` and `methods` into a comparison for each pair of them."""
    if "decoders" not in entry:
        return entry
    decoders = entry.pop("decoders")
    checks = [
        {
            "what": f"{label} ({learner})",
            "label": f"{label} with {learner}",
            "ratio": [f"{method}/{decoder}", method],
            "learner": learner,
            "n_tests": len(decoders),
        }
        for learner, method in entry.pop("methods").items()
        for decoder, label in decoders.items()
    ]
    return entry | {"checks": checks}


def pairs_of_claims() -> list[Pair]:
    """List the pairs of methods whose verdicts may rest on their tests on single data sets."""
    return [
        check.ratio.methods
        for claim in read_claims().values()
        for check in claim.checks
        if check.rule in (Rule.AS_GOOD, Rule.OFTEN_BETTER, Rule.NEVER_WORSE)
    ]


PAPERS = {Family.FUERNKRANZ: "fuernkranz2002", Family.RIFKIN: "rifkin2004"}
TUNED = ("svm", "rlsc")  # the papers' results for these are of tuned learners
EITHER_WAY = ("linear_svm",)  # of which the papers have no results
OWN_PARAMS = {"svm_stiff": {"C": 0.01}}  # the claims' other learners have the defaults
WITHOUT_EFFECT = {"gram_mb"}  # on the predictions


class Fidelity(NamedTuple):
    """The geometric mean of one method's measured over its published error."""

    method: MethodId
    n_datasets: int
    ratio: float
    low: float
    high: float
    beyond_noise: int  # the data sets on which the two differ by more than sampling would


@cache
def read_published(family: Family, what: str = "errors") -> pd.DataFrame:
    """Read a paper's "errors", or Fürnkranz's "mcnemar" or "runtime", indexed by data set."""
    path = PUBLISHED / f"{PAPERS[family]}-{what}.csv"
    return pd.read_csv(path, converters={"method": MethodId.parse}).set_index(DATASET)


def published_errors(family: Family, method: MethodId) -> pd.Series:
    """Look up a method's error in %, with half a row added, wherever the paper has it."""
    errors = read_published(family)
    ours = errors.loc[errors["method"] == method, "error_pct"]
    return ours + [100 * HALF_A_ROW / _test_rows(*dataset) for dataset in ours.index]


def _test_rows(name: str, protocol: str) -> int:
    entry = catalog()[name]
    return entry.rows - entry.n_train if entry.n_train and protocol == HOLD_OUT else entry.rows


def is_the_papers(method: MethodId, study: StudyDescription) -> bool:
    """Tell whether a method's name means in this study what it means in the claims."""
    recipe = study.recipes.get(method.as_trained)
    if (
        recipe is None
        or study.trained(method) != method.as_trained
        or recipe.learner.is_plugin
        or not method.learner.startswith(recipe.learner.name)
    ):
        return False
    if bool(recipe.tuning) != (method.learner in TUNED) and method.learner not in EITHER_WAY:
        return False
    return _has_the_papers_settings(method.learner, recipe)


def _has_the_papers_settings(learner: str, recipe: Recipe) -> bool:
    if recipe.size or recipe.ensemble_params or recipe.balanced:
        return False
    if recipe.metric and recipe.metric.name != "error":
        return False
    parameters = signature(resolve(recipe.learner.reference)).parameters
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    ours = defaults | recipe.params
    theirs = defaults | OWN_PARAMS.get(learner, {})
    return all(ours[name] == theirs.get(name) for name in ours.keys() - WITHOUT_EFFECT)


def builtin_datasets(results: Results) -> list[DatasetId]:
    """List the data sets that a paper may share. A user's table is none, whatever its name."""
    whole = [dataset for dataset in results.datasets if not dataset.variant]
    return [dataset for dataset in whole if dataset not in results.study.user_tables]


def beside_published(results: Results) -> pd.DataFrame:
    """Join each cell with a paper's, if one has it. The later paper's RIPPER comes second."""
    methods = [method for method in results.methods if is_the_papers(method, results.study)]
    ours = on_datasets(results.finished, builtin_datasets(results))
    ours = ours.loc[ours["method"].isin(methods), [*DATASET, "method", "n_test", "error_pct"]]
    papers = [read_published(family).assign(paper=name) for family, name in PAPERS.items()]
    theirs = pd.concat(papers).reset_index().drop_duplicates([*DATASET, "method"])
    cells = ours.merge(theirs.rename(columns={"error_pct": "published_pct"}))
    cells["beyond_noise"] = [
        rates_differ(cell.error_pct / 100, cell.published_pct / 100, cell.n_test)
        for cell in cells.itertuples()
    ]
    return cells


def fidelity_by_method(cells: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Compute the `Fidelity` of each method in `beside_published`."""
    rows = []
    for method, errors in cells.set_index(DATASET).groupby("method", sort=False):
        half_a_row = 100 * HALF_A_ROW / errors["n_test"]
        ratios = (errors["error_pct"] + half_a_row) / (errors["published_pct"] + half_a_row)
        ratios = results.on_main(ratios)
        mean = geometric_mean(ratios.to_numpy())
        row = Fidelity(
            method=method,
            n_datasets=len(ratios),
            ratio=mean.ratio,
            low=mean.interval.low,
            high=mean.interval.high,
            beyond_noise=errors.loc[ratios.index, "beyond_noise"].sum(),
        )
        rows.append(row)
    return table_of(rows, Fidelity)
