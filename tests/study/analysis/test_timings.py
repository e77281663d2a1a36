import pandas as pd
import pytest

from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.findings import class_penalties, mean_timings
from rrlearn.study.names import DatasetId
from rrlearn.study.results.frames import with_dataset

METHOD = MethodId("c45", "round_robin")
CAR = DatasetId("car", "cv")


def test_a_quadratic_learner_follows_the_cost_theory():
    lines = [(c, None, n, c * n**2) for c in (4, 8) for n in (100, 400)]
    lines += [(c, METHOD, 400, c * (c - 1) / 2 * c * (800 / c) ** 2) for c in (4, 8)]
    table = class_penalties([pd.DataFrame(lines, columns=["classes", "method", "rows", "seconds"])])
    assert table["exponent"].tolist() == pytest.approx([2, 2])
    assert table["penalty"].tolist() == table["theory"].round(9).tolist() == [1.5, 1.75]


def test_training_times_are_averaged_and_joined_with_those_of_threads():
    training = pd.DataFrame({"method": METHOD, "training_s": [1, 3], "prepare_s": [4, 6]})
    threads = pd.DataFrame({"method": [METHOD], "two_threads_s": [7]})
    table = mean_timings([with_dataset(lines, CAR) for lines in (training, threads)])
    assert table.to_numpy().tolist() == [["car", "cv", METHOD, 2, 5, 7]]
