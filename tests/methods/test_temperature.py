import numpy as np
import pytest
from scipy.optimize import brute
from scipy.special import softmax

from rrlearn.methods.temperature import Scaling, fit_scaling


def drawn(rows=5000, classes=5, seed=0):
    """True probabilities, and a label drawn from each row's."""
    rng = np.random.default_rng(seed)
    probabilities = softmax(2 * rng.normal(size=(rows, classes)), axis=1)
    return probabilities, rng.multinomial(1, probabilities).argmax(axis=1)


def log_loss(probabilities, truth):
    return -np.log(probabilities[np.arange(len(truth)), truth]).mean()


@pytest.mark.parametrize("power", [0.05, 0.3, 1, 2])
def test_it_finds_the_temperature_that_distorted_true_probabilities(power):
    true, truth = drawn()
    distorted = softmax(power * np.log(true), axis=1)
    scaling = fit_scaling(distorted, truth, np.ones(len(truth)))
    assert scaling.temperature == pytest.approx(power, rel=0.06)
    assert np.abs(scaling.apply(distorted) - true).max() < 0.04


def test_no_point_of_a_grid_is_better_where_some_probabilities_are_0():
    true, truth = drawn(rows=1000)
    votes = np.random.default_rng(1).multinomial(10, true) / 10
    found = log_loss(fit_scaling(votes, truth, np.ones(1000)).apply(votes), truth)
    _, lowest, *_ = brute(
        lambda point: log_loss(Scaling(*point).apply(votes), truth),
        [(0.3, 3), (0.002, 0.5)],
        finish=None,
        full_output=True,
    )
    assert found <= lowest + 1e-4


def test_rows_that_are_all_right_do_not_make_it_certain():
    truth = np.arange(50) % 2
    probabilities = np.eye(2)[truth]
    calibrated = fit_scaling(probabilities, truth, np.ones(50)).apply(probabilities)
    assert 0.97 < calibrated.max() < 0.995


def test_it_keeps_each_rows_order_even_on_noise():
    probabilities, truth = drawn(rows=300)
    scaling = fit_scaling(probabilities, np.roll(truth, 1), np.ones(300))
    calibrated = scaling.apply(probabilities)
    assert (calibrated.argmax(axis=1) == probabilities.argmax(axis=1)).all()
    assert np.abs(calibrated - 1 / 5).max() < 0.1


def test_a_weight_counts_like_copies_of_its_row():
    probabilities, truth = drawn(rows=2000)
    counts = 1 + 3 * (probabilities.argmax(axis=1) != truth)
    weighted = fit_scaling(probabilities, truth, counts.astype(float))
    rows = np.repeat(np.arange(2000), counts)
    copied = fit_scaling(probabilities[rows], truth[rows], np.ones(len(rows)))
    assert weighted.apply(probabilities) == pytest.approx(copied.apply(probabilities), abs=0.01)
