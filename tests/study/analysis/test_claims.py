import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean, ttest_1samp

from helpers import recipe
from invented import invent
from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.claims.papers import (
    Family,
    published_errors,
    read_claims,
    read_published,
)
from rrlearn.study.names import RIPPER_DOUBLE as DOUBLE
from rrlearn.study.names import RIPPER_ORDERED as ORDERED
from rrlearn.study.stats.effects import typical_ratio

TUNED_SVM = {
    MethodId("svm", name): recipe(f"svm.{name}.none", search={"C": [1]})
    for name in ("one_vs_all", "native", "dense_code")
}
WEAK = {method: recipe(str(method)) for method in (DOUBLE, MethodId("c45", "round_robin"))}
DATASETS = ["car", "glass", "vowel", "yeast", "thyroid-hyper", "thyroid-hypo"]


def judged(errors, **more):
    return invent(errors, **more).findings.papers.claims.set_index("claim")


def test_the_papers_own_errors_give_its_printed_figures():
    errors = read_published(Family.FUERNKRANZ).reset_index().query("protocol == 'cv'")
    given = {(x.dataset, "cv", x.method): x.error_pct / 100 for x in errors.itertuples()}
    claims = judged(given, rows=10_000)
    checks = [check for claim in read_claims().values() for check in claim.checks]
    is_printed = [not np.isnan(check.printed) for check in checks]
    claims = claims[is_printed].drop("F8").query("published != 0.618")
    assert len(claims) == 20
    ours = claims["geometric_mean"].fillna(claims["measured"])  # or a count, or an r²
    theirs = claims["published_mean"].fillna(claims["published"])
    assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), abs=0.007)


def test_a_few_sets_are_compared_with_the_published_figures_of_those_sets():
    ours = dict(zip(DATASETS, [0.1, 0.12, 0.15, 0.11, 0.05, 0.06], strict=True))
    errors = {(x, "cv", ORDERED): 0.2 for x in DATASETS} | {
        (x, "cv", DOUBLE): ours[x] for x in DATASETS
    }
    claims = judged(errors)
    double, ordered = (published_errors(Family.FUERNKRANZ, method) for method in (DOUBLE, ORDERED))
    theirs = (double / ordered).xs("cv", level=1)
    f1 = claims.loc["F1"].iloc[0]
    assert f1["geometric_mean"] == pytest.approx(
        gmean(1000 * np.array([*ours.values()]) + 0.5) / 200.5
    )
    assert f1["published_mean"] == pytest.approx(gmean(theirs[DATASETS]))
    assert f1["published"] == typical_ratio(theirs[DATASETS].to_numpy()).ratio
    assert (f1["n_datasets"], f1["verdict"]) == (6, "reproduced")
    assert claims.loc["F2", "measured"].tolist() == [6, 0]
    assert set(claims.drop(["F1", "F2", "F6"])["verdict"]) == {"not run"}


def test_opposite_results_refute_the_claims():
    errors = {(x, "cv", ORDERED): 0.1 for x in DATASETS} | {
        (x, "cv", DOUBLE): 0.2 for x in DATASETS
    }
    claims = judged(errors)
    assert claims.loc[["F1", "F2"], "verdict"].tolist().count("not reproduced") == 3


def test_sets_that_share_rows_can_decide_a_verdict():
    ours = dict.fromkeys(["thyroid-hyper", "thyroid-hypo", "thyroid-repl"], 0.05)
    ours |= {"car": 0.1, "glass": 0.12, "vowel": 0.14, "yeast": 0.16, "image": 0.21}
    errors = {(x, "cv", ORDERED): 0.2 for x in ours} | {(x, "cv", DOUBLE): ours[x] for x in ours}
    f1 = judged(errors).loc["F1"].iloc[0]
    assert f1["verdict"] == "reproduced"
    assert f1["sensitivity"].startswith("“undecided” with only one of the data sets that share")


def test_on_the_suite_a_claim_stands_beside_all_of_the_papers_data_sets():
    new = ["iris", "wine", "seeds", "ecoli", "olive", "leaf"]
    errors = {(x, "cv", ORDERED): 0.2 for x in new}
    errors |= {(x, "cv", DOUBLE): y for x, y in zip(new, np.linspace(0.19, 0.21, 6), strict=True)}
    claims = judged(errors)
    f1 = claims.loc["F1"].iloc[0]
    assert f1[["n_datasets", "n_published", "published_mean"]].tolist() == [6, 17, 0.747]
    assert f1["published"] < f1["low"] < 1
    assert f1["verdict"] == "not reproduced"
    assert claims.loc["F2", ["published", "n_published"]].iloc[0].tolist() == [10, 20]


@pytest.mark.parametrize(
    ("settings", "counts"),
    [
        ({}, True),
        ({"params": {"min_rows": 2}}, True),
        ({"params": {"min_rows": 200}}, False),
        ({"balanced": True}, False),
        ({"search": {"confidence": [0.1, 0.5]}}, False),
    ],
)
def test_only_the_papers_settings_get_its_verdicts(settings, counts):
    methods = {"c45.native.none": 0.2, "c45.round_robin.none": 0.1}
    analysis = invent(
        {("car", "cv", method): error for method, error in methods.items()},
        recipes={MethodId.parse(method): recipe(method, **settings) for method in methods},
    )
    assert analysis.findings.papers.claims["measured"].notna().any() == counts
    assert len(analysis.findings.papers.published) == 2 * counts


def test_under_six_data_sets_there_is_no_verdict():
    errors = {(x, "cv", ORDERED): 0.2 for x in DATASETS[:5]}
    errors |= {(x, "cv", DOUBLE): 0.1 for x in DATASETS[:5]}
    assert set(judged(errors)["verdict"]) == {"undecided", "not run"}


def test_the_best_weak_method_is_chosen_without_the_set_that_scores_it():
    errors = {}
    for name, (first, second) in {"car": (0.1, 0.4), "glass": (0.4, 0.1)}.items():
        errors |= {(name, "cv", DOUBLE): first, (name, "cv", "c45.round_robin.none"): second}
        errors[name, "cv", "svm.one_vs_all.none"] = 0.2
    tuned = judged(errors, recipes=TUNED_SVM | WEAK)
    assert tuned.loc["R4", "measured"].iloc[0] == pytest.approx(400.5 / 200.5)
    assert np.isnan(judged(errors).loc["R4", "measured"]).all()  # the SVM is untuned


def test_on_one_data_set_equivalence_rests_on_the_paired_test():
    errors = {("letter", "holdout", f"svm.{name}.none"): 0.01 for name in ("one_vs_all", "native")}
    errors["letter", "holdout", "svm.dense_code.none"] = 0.1
    verdicts = judged(errors, rows=5000, recipes=TUNED_SVM).loc["R1", "verdict"]
    assert verdicts.tolist() == ["not run", "not reproduced", "not run", "not run", "reproduced"]


def test_a_data_set_under_both_protocols_is_counted_once():
    errors = {("vowel", protocol, ORDERED): 0.2 for protocol in ("cv", "holdout")}
    errors |= {("vowel", "cv", DOUBLE): 0.4, ("vowel", "holdout", DOUBLE): 0.1}
    claims = judged(errors)
    assert claims.loc["F2", "measured"].tolist() == [1, 0]
    assert claims.loc["F1", "measured"].iloc[0] == pytest.approx(400.5 / 200.5)


@pytest.mark.parametrize(
    ("svm", "ripper", "expected"),
    [
        ([0.3, 0.2], [0.9, 0.8], ["reproduced", "reproduced"]),
        ([0.3, 0.2], [0.9, 1.1], ["reproduced", "not reproduced"]),
        ([0.9, 0.8], [0.3, 0.2], ["not reproduced", "not reproduced"]),
    ],
)
def test_each_learner_gets_its_own_verdict_on_the_class_penalty(svm, ripper, expected):
    analysis = invent({("glass", "cv", ORDERED): 0.2})
    for learner, ratios in {"svm": svm, "ripper": ripper}.items():
        lines = []
        for classes, ratio in zip((4, 8), ratios, strict=True):
            lines += [(classes, None, 100, 1), (classes, None, 200, 2)]
            lines.append((classes, MethodId(learner, "one_vs_all"), 200, 10))
            lines.append((classes, MethodId(learner, "round_robin"), 200, 10 * ratio))
        analysis.timed.append(pd.DataFrame(lines, columns=["classes", "method", "rows", "seconds"]))
    claims = analysis.findings.papers.claims.set_index("claim")
    assert claims.loc["F9", "verdict"].tolist() == expected


def test_decoders_are_judged_for_each_learner_with_a_correction_for_their_number():
    names = [f"t{number}" for number in range(10)]
    weak = np.linspace(0.16, 0.21, 10)  # significant alone, but not as one of many
    strong = np.linspace(0.1, 0.12, 10)
    errors = {}
    for name, first, second in zip(names, weak, strong, strict=True):
        errors[name, "cv", "c45.round_robin.none"] = 0.2
        errors[name, "cv", "c45.round_robin.none/price"] = first
        errors[name, "cv", "c45.round_robin.none/dynamic"] = second
    q1 = judged(errors).loc["Q1"].set_index("comparison")
    assert set(q1["learner"]) == {"RIPPER", "C4.5", "tuned SVM"}
    assert q1["verdict"][q1["verdict"] != "not run"].to_dict() == {
        "Price's coupling (C4.5)": "undecided",
        "dynamic votes (C4.5)": "better",
    }
    price = q1.loc["Price's coupling (C4.5)"]
    assert typical_ratio(np.array(price["each"])).interval.high < 1
    alone = ttest_1samp(np.log(price["each"]), 0)
    expected = np.exp(alone.confidence_interval(1 - 0.05 / (len(q1) / 3)))
    assert price[["geometric_low", "geometric_high"]].tolist() == pytest.approx(expected)
