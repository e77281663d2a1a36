import numpy as np
import pytest
from scipy.special import softmax

from helpers import dataset
from rrlearn.automl.blend import MAX_MEMBERS, select_shares
from rrlearn.automl.blending import OutOfFoldProbabilities, cross_fitted, fit_blends, parts_of
from rrlearn.automl.choice import Bootstrap, choose, corrected
from rrlearn.automl.run import BLEND
from rrlearn.methods.metrics.labels import BALANCED_ACCURACY, ERROR
from rrlearn.methods.names import MethodId
from rrlearn.methods.temperature import fit_scaling
from rrlearn.study.results.runs import Run, Runs

FOLDS = 4


def method(number):
    return MethodId(f"m{number}", "native")


def predictions(truth, all_probabilities, **more):
    rows = np.arange(len(truth))
    runs = {}
    for number, probabilities in enumerate(all_probabilities):
        fold = rows * FOLDS // len(rows)
        predicted = probabilities.argmax(axis=1)
        run = Run(truth, predicted, probabilities, rows, fold, np.ones(len(rows)), rows, [])
        runs[method(number)] = [run]
    return Runs(dataset(np.zeros((len(rows), 1)), truth, **more), runs, {}, {})


def witnesses(strengths, rows=1200, classes=3, seed=0):
    """Methods that each see the class through noise of their own."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=rows)
    signal = np.eye(classes)[truth]
    return truth, [softmax(each * signal + rng.normal(size=signal.shape), 1) for each in strengths]


def test_selection_finds_the_shares_of_a_mixture():
    rng = np.random.default_rng(0)
    methods = rng.dirichlet(np.full(4, 0.3), size=(3, 20_000))
    truth = rng.multinomial(1, 0.7 * methods[0] + 0.3 * methods[2]).argmax(axis=1)
    shares = select_shares(methods[:, np.arange(20_000), truth].clip(1e-9), np.ones(20_000))
    assert shares == pytest.approx([0.7, 0, 0.3], abs=0.03)


def test_a_blend_beats_its_members_and_leaves_out_a_useless_method():
    stored = predictions(*witnesses([1, 1, 0, 1, 1, 1]))
    blend = fit_blends(OutOfFoldProbabilities.of(stored.by_method, ERROR))[BLEND]
    assert len(blend.members) == MAX_MEMBERS
    assert method(2) not in blend.members
    scores = Bootstrap.of(cross_fitted(stored, ERROR), ERROR)
    assert choose(scores).winner == BLEND
    assert scores.measured[BLEND] < scores.measured.drop(BLEND).min() - 0.1


def test_methods_that_get_all_rows_right_share_the_blend_and_it_is_chosen():
    stored = predictions(*witnesses([8, 9, 10, 0], rows=120))
    blend = fit_blends(OutOfFoldProbabilities.of(stored.by_method, ERROR))[BLEND]
    assert set(blend.members) == {method(0), method(1), method(2)}
    assert choose(Bootstrap.of(cross_fitted(stored, ERROR), ERROR)).winner == BLEND


@pytest.mark.parametrize("in_time", [False, True])
def test_a_folds_probabilities_do_not_depend_on_its_labels_or_on_later_ones(in_time):
    truth, probabilities = witnesses([1, 2], rows=400)
    more = {"times": np.arange(400)} if in_time else {}
    changed = truth.copy()
    changed[100 : 400 if in_time else 200] = 0
    before = cross_fitted(predictions(truth, probabilities, **more), ERROR).by_method
    after = cross_fitted(predictions(changed, probabilities, **more), ERROR).by_method
    for name in before:
        is_same = before[name][0].confidence == after[name][0].confidence
        assert is_same[100:200].all()
        assert not is_same[200:].any()


def test_under_a_balanced_metric_a_blend_does_not_side_with_the_large_class():
    rng = np.random.default_rng(0)
    truth = (np.arange(2000) % 20 == 0).astype(int)
    evidence = softmax(np.eye(2)[truth] + rng.normal(size=(2000, 2)), axis=1)
    stored = predictions(truth, [evidence, np.tile([0.95, 0.05], (2000, 1))])
    (blend,) = cross_fitted(stored, BALANCED_ACCURACY).by_method[BLEND]
    assert blend.loss(BALANCED_ACCURACY) < 0.3


def test_a_tie_in_errors_goes_to_the_better_probabilities():
    truth, (informed,) = witnesses([2])
    labels = informed.argmax(axis=1)
    first_mistake = np.flatnonzero(labels != truth)[0]
    labels[first_mistake] = truth[first_mistake]
    scores = Bootstrap.of(predictions(truth, [np.eye(3)[labels] * 0.7 + 0.1, informed]), ERROR)
    assert scores.measured.idxmin() == method(0)
    assert choose(scores).winner == method(1)


def test_on_noise_the_interval_covers_chance_and_the_expectation_is_unbiased():
    expectations = []
    best_measured = []
    for seed in range(40):
        stored = predictions(*witnesses([0] * 6, rows=160, seed=seed))
        scores = Bootstrap.of(cross_fitted(stored, ERROR), ERROR)
        expectations.append(corrected(scores, choose(scores)))
        best_measured.append(scores.measured.min())
    covered = sum(each.interval.low <= 2 / 3 <= each.interval.high for each in expectations)
    assert covered >= 36  # fewer has a chance of 5 % at the claimed level
    assert np.mean([each.loss for each in expectations]) == pytest.approx(2 / 3, abs=0.015)
    assert np.mean(best_measured) < 2 / 3 - 0.03


def test_one_tested_fold_is_calibrated_on_its_other_rows():
    truth, probabilities = witnesses([2, 0], rows=500)

    def blended(truth):
        stored = predictions(truth, probabilities, groups=np.arange(500) // 5)
        for (run,) in stored.by_method.values():
            run.fold[:] = 0
        return cross_fitted(stored, ERROR).by_method[BLEND][0]

    run = blended(truth)
    assert np.mean(run.predicted == probabilities[0].argmax(axis=1)) > 0.95  # and not half of each
    parts = parts_of(run, dataset(np.zeros((500, 1)), truth, groups=np.arange(500) // 5))
    assert len(set(parts)) == 5
    assert (parts.reshape(100, 5) == parts[::5, None]).all()


@pytest.mark.parametrize("classes", [28, 29, 1000])
def test_calibration_finds_the_temperature_with_any_number_of_classes(classes):
    rng = np.random.default_rng(0)
    logits = rng.normal(scale=2, size=(4000, classes))
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    scaling = fit_scaling(softmax(logits / 2, 1), truth, np.ones(4000))
    assert scaling.temperature == pytest.approx(0.5, abs=0.02)
