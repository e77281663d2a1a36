"""The model of causes, on simulated studies whose causes are known."""

import numpy as np
import pandas as pd
import pytest

from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.causes import CAUSES, fit_causes, gains_with_causes
from rrlearn.study.analysis.results import Results, Traits
from rrlearn.study.description import DatasetDescription, StudyDescription
from rrlearn.study.names import DatasetId

N_LEARNERS = 5


def simulated_gains(seed, n_datasets=24, a_doubling=1.0):
    """Each data set has a gain of its own, which all its learners share. Some rows are wild."""
    rng = np.random.default_rng(seed)
    traits = {}
    rows = []
    for number in range(n_datasets):
        dataset = DatasetId(f"set{number}", "cv")
        classes = int(2 ** rng.uniform(1.6, 6))
        traits[dataset] = Traits(classes, rng.uniform(0, 0.5), False, is_ordinal=number % 5 == 0)
        gain = np.log(0.9) + np.log(a_doubling) * np.log2(classes / 10) + rng.normal(0, 0.1)
        level = rng.uniform(-3.5, -2)
        for learner in range(N_LEARNERS):
            for binarization, sign in (("round_robin", 1), ("one_vs_all", -1)):
                noise = 0.1 * rng.standard_t(3)
                loss = np.exp(level + 0.1 * learner + sign * gain / 2 + noise)
                rows.append((*dataset, MethodId(f"l{learner}", binarization), loss))
    table = pd.DataFrame(rows, columns=["dataset", "protocol", "method", "loss"])
    table = table.assign(
        status="done", zeros=0, n_test=2000, mean_rank=1, rules=0, conditions=0, models=1
    )
    table = table.assign(fit_cpu_s=1, predict_cpu_s=1, constant_models=0, error_correlation=0)
    study = StudyDescription(
        name="simulated",
        metric="error",
        seed=seed,
        repeats=1,
        folds=5,
        datasets=tuple(map(DatasetDescription, traits)),
        cells=(),
        recipes={},
    )
    return gains_with_causes(Results(table, study), traits)


@pytest.mark.slow
def test_no_cause_is_found_where_there_is_none():
    studies = [fit_causes(simulated_gains(seed)) for seed in range(60)]
    assert {tuple(cause.cause for cause in study) for study in studies} == {CAUSES}
    covered = np.mean([cause.low <= 1 <= cause.high for study in studies for cause in study])
    assert covered == pytest.approx(0.95, abs=0.035)
    # At a rate of 5 %, more than 7 of 60 have a chance of 1 %.
    assert sum(any(cause.holm_p < 0.05 for cause in study) for study in studies) <= 7


def test_a_true_cause_is_found_with_its_size():
    causes = fit_causes(simulated_gains(0, n_datasets=72, a_doubling=0.9))
    (found,) = [cause for cause in causes if cause.holm_p < 0.05]
    assert found.cause == "log2_classes"
    assert 0.85 < found.low < 0.9 < found.high < 0.95


def test_one_wild_data_set_makes_no_cause():
    gains = simulated_gains(0, n_datasets=72)
    before = fit_causes(gains)[0]
    gains.loc[gains["dataset"] == gains["dataset"][gains["classes"].idxmax()], "ratio"] = 1e-4
    after = fit_causes(gains)[0]
    assert after.factor == pytest.approx(before.factor, abs=0.015)
    assert after.holm_p > 0.05


def test_too_little_evidence_is_not_fitted():
    assert fit_causes(simulated_gains(0, n_datasets=19)) == []
    one_ordinal = simulated_gains(0).assign(
        is_ordinal=lambda table: 1.0 * (table["dataset"] == "set0")
    )
    assert [cause.cause for cause in fit_causes(one_ordinal)] == list(CAUSES[:3])
