import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean

from invented import invent
from rrlearn.analysis.claims import judge_claims, read_claims
from rrlearn.analysis.published import published_errors, read_published

DOUBLE, ORDERED = "ripper.double_round_robin.none", "ripper.ordered.none"
SETS = ["car", "glass", "vowel", "yeast", "thyroid-hyper", "thyroid-hypo"]


def judged(folder, errors, **more):
    claims = judge_claims(invent(folder, errors, **more), pd.DataFrame(), pd.DataFrame())
    return claims.set_index("claim")


def test_the_papers_own_errors_give_its_printed_figures(tmp_path):
    errors = read_published("F").reset_index().query("protocol == 'cv'")
    given = {(x.dataset, "cv", x.method): x.error_pct / 100 for x in errors.itertuples()}
    claims = judged(tmp_path, given, rows=10_000)
    figures = [x for claim in read_claims().values() for x in claim["figures"]]
    claims = claims[["printed" in x for x in figures]].drop("F8").query("published != 0.618")
    assert len(claims) == 20
    assert claims["measured"].to_numpy() == pytest.approx(claims["published"].to_numpy(), abs=0.007)


def test_a_few_sets_are_compared_with_the_published_figures_of_those_sets(tmp_path):
    ours = dict(zip(SETS, [0.1, 0.12, 0.15, 0.11, 0.05, 0.06], strict=True))
    errors = {(x, "cv", ORDERED): 0.2 for x in SETS} | {(x, "cv", DOUBLE): ours[x] for x in SETS}
    claims = judged(tmp_path, errors)
    theirs = (published_errors("F", DOUBLE) / published_errors("F", ORDERED)).xs("cv", level=1)
    f1 = claims.loc["F1"].iloc[0]
    assert f1["measured"] == pytest.approx(gmean(list(ours.values())) / 0.2)
    assert f1["published"] == pytest.approx(gmean(theirs[SETS]))
    assert (f1["sets"], f1["verdict"]) == (6, "reproduced")
    assert claims.loc["F2", "measured"].tolist() == [6, 0]
    assert set(claims.drop(["F1", "F2", "F6"])["verdict"]) == {"not run"}


def test_opposite_results_refute_the_claims(tmp_path):
    errors = {(x, "cv", ORDERED): 0.1 for x in SETS} | {(x, "cv", DOUBLE): 0.2 for x in SETS}
    claims = judged(tmp_path, errors)
    assert claims.loc[["F1", "F2"], "verdict"].tolist().count("not reproduced") == 3


def test_sets_that_share_rows_can_decide_a_verdict(tmp_path):
    ours = {"thyroid-hyper": 0.1, "thyroid-hypo": 0.1, "thyroid-repl": 0.1, "car": 0.13}
    errors = {(x, "cv", ORDERED): 0.2 for x in ours} | {(x, "cv", DOUBLE): ours[x] for x in ours}
    f1 = judged(tmp_path, errors).loc["F1"].iloc[0]
    assert (f1["verdict"], f1["verdict_one_per_family"]) == ("reproduced", "inconclusive")


def test_the_best_weak_method_is_chosen_without_the_set_that_scores_it(tmp_path):
    errors = {}
    for name, (first, second) in {"car": (0.1, 0.4), "glass": (0.4, 0.1)}.items():
        errors |= {(name, "cv", DOUBLE): first, (name, "cv", "c45.round_robin.none"): second}
        errors[name, "cv", "svm.one_vs_all.none"] = 0.2
    tuned = {"svm": {"tune": {"search": {}}}}
    assert judged(tmp_path, errors, learners=tuned).loc["R4", "measured"].iloc[0] == pytest.approx(
        2
    )
    assert np.isnan(judged(tmp_path, errors).loc["R4", "measured"]).all()  # the SVM is untuned
