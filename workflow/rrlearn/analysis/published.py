"""The papers' figures, and ours beside them."""

from functools import cache

import pandas as pd

from rrlearn.analysis.results import DONE, KEY, Results
from rrlearn.analysis.statistics import mean_ratio, rates_differ, ratios
from rrlearn.support.files import CONFIG

PUBLISHED = CONFIG / "published"
PAPERS = {"F": "fuernkranz2002", "R": "rifkin2004"}
TUNED = ("svm", "rlsc")  # the papers' figures for these are of tuned learners


@cache
def read_published(family: str, what: str = "errors") -> pd.DataFrame:
    return pd.read_csv(PUBLISHED / f"{PAPERS[family]}-{what}.csv", index_col=KEY)


def published_errors(family: str, method: str) -> pd.Series:
    errors = read_published(family)
    return errors.loc[errors["method"] == method, "error_pct"]


def is_the_papers(arm: str, results: Results) -> bool:
    """Whether a learner's name means in this study what it means in the claims."""
    learner = arm.partition(".")[0]
    settings = results.study["learners"].get(learner, {})
    if learner in TUNED and not settings.get("tune"):
        return False
    return learner.startswith(settings.get("base") or learner)


def beside_published(results: Results) -> pd.DataFrame:
    """Each cell that a paper also has. The later paper's rerun of RIPPER comes second."""
    own = {x["dataset"] for x in results.study["sources"] if x["notes"]}
    done = results.table[(results.table["status"] == DONE) & ~results.table["dataset"].isin(own)]
    done = done[[is_the_papers(arm, results) for arm in done["arm"]]] if len(done) else done
    papers = [read_published(x).reset_index().assign(paper=name) for x, name in PAPERS.items()]
    theirs = pd.concat(papers).rename(columns={"method": "arm", "error_pct": "published_pct"})
    cells = done[[*KEY, "arm", "n_test", "error_pct"]].merge(theirs.drop_duplicates([*KEY, "arm"]))
    cells["beyond_noise"] = [
        rates_differ(x.error_pct / 100, x.published_pct / 100, x.n_test) for x in cells.itertuples()
    ]
    return cells


def fidelity(cells: pd.DataFrame, results: Results) -> pd.DataFrame:
    """For each method, the geometric mean of measured over published error."""
    rows = []
    for arm, own in cells.set_index(KEY).groupby("arm", sort=False):
        each = results.on_main(ratios(own["error_pct"], own["published_pct"]))
        mean, beyond = mean_ratio(each), own.loc[each.index, "beyond_noise"].sum()
        rows.append((arm, len(each) - len(mean.left_out), mean.ratio, *mean.interval, beyond))
    return pd.DataFrame(rows, columns=["arm", "sets", "ratio", "low", "high", "beyond_noise"])
