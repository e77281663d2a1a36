import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from helpers import blobs, dataset, noisy, recipe
from rrlearn import C45Classifier, RipperClassifier, RoundRobinClassifier
from rrlearn.methods.fit import fit
from rrlearn.methods.learners.base import Models
from rrlearn.methods.multiclass.code import Code
from rrlearn.methods.multiclass.coded import BinaryModels
from rrlearn.methods.multiclass.decoders.dynamic import competitors
from rrlearn.parts import DECODERS
from rrlearn.support.references import resolve


class Given(Models):
    """Margins from a table of models × rows."""

    def __init__(self, margins, output="probability"):
        self.margins, self.output = np.asarray(margins, float).reshape(len(margins), -1), output

    def __len__(self):
        return len(self.margins)

    def score(self, view, models, rows):
        return self.margins[models, rows][:, None]

    def join(self, others):
        raise NotImplementedError


def decide(name, models, code, flips=(False,), learnt=None):
    sizes = np.arange(code.n_classes, 0, -1.0)
    fitted = BinaryModels(models, code, flips, sizes, resolve(DECODERS[name]).score, learnt)
    return fitted.decide(None, None, np.arange(models.margins.shape[1]))


# P(first | first or second) for the pairs 01, 02, 03, 12, 13, 23. Classes 0 and 1 win twice.
FIRST_WINS = np.array([0.4, 0.6, 0.9, 0.95, 0.3, 0.8])
EXAMPLE, PAIRS = Given(1 - 2 * FIRST_WINS), Code.all_pairs(4)


@pytest.mark.parametrize(
    ("name", "learnt", "scores"),
    [
        ("vote", None, [2, 2, 1, 1]),
        ("weighted_vote", None, [1.9, 1.85, 1.25, 1.0]),
        ("threshold_vote", None, [1, 1, 1, 0]),
        ("accuracy_vote", np.array([0.9, 0.5, 0.6, 0.7, 0.8, 1.0]), [1.1, 1.6, 1.0, 0.8]),
        ("correcting", Given([1, -1, -1, 0, -1, -1]), [0.4, 1.075, 0.025, 0]),
        # 1 / (Σ 1/r − 2) is 1/3.278, 1/4.053, 1/21.75 and 1/14.43.
        ("price", None, [0.457322, 0.369882, 0.068919, 0.103890]),
        ("dag", None, [3, 4, 2, 1]),  # 0 beats 3, then 2, and loses to 1
        ("knockout", None, [2, 3, 1, 1]),  # 0 beats 3, and 1 beats 2, then 0
        ("swiss", None, [1, 2, 1, 0]),  # 1 beats 0, and 2 beats 3; then 1 beats 2, and 0 beats 3
    ],
)
def test_scores_on_a_worked_example(name, learnt, scores):
    assert decide(name, EXAMPLE, PAIRS, learnt=learnt)[0][0] == pytest.approx(scores, abs=2e-5)


@pytest.mark.parametrize(
    ("name", "winner"),
    [
        ("vote", 0),
        ("vote_smaller", 1),
        ("vote_confidence", 0),
        ("vote_head_to_head", 1),
        ("sonneborn_berger", 1),  # 1 beat classes with 2 + 1 votes, and 0 those with 1 + 1
        ("qweighted", 0),
    ],
)
def test_tie_breaks_on_a_worked_example(name, winner):
    assert decide(name, EXAMPLE, PAIRS)[0].argmax() == winner


@pytest.mark.parametrize(
    ("name", "output", "distances"),
    [
        ("hamming", "hinge", [0.5, 2, 1]),
        ("loss", "hinge", [1.8, 4.2, 1.2]),
        ("loss", "squared", [1.64, 10.44, 2.44]),
    ],
)
def test_distances_on_a_worked_example(name, output, distances):
    code = Code.from_matrix(np.array([[1, 0], [-1, 1], [-1, -1]]), 3)
    scores = decide(name, Given([0.2, -2.0], output), code)[0][0]
    assert np.log(scores / scores[0]) == pytest.approx(distances[0] - np.array(distances))


@pytest.mark.parametrize("name", ["hastie_tibshirani", "wu_lin_weng", "price"])
@pytest.mark.parametrize("n_classes", [2, 3, 12])
def test_coupling_recovers_consistent_probabilities(name, n_classes):
    truth = np.random.default_rng(0).dirichlet(np.ones(n_classes), 20).T
    first, second = (truth[side] for side in np.triu_indices(n_classes, 1))
    scores, _ = decide(name, Given((second - first) / (first + second)), Code.all_pairs(n_classes))
    assert scores == pytest.approx(truth.T, abs=1e-5)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(2, 14), st.sampled_from([(False,), (False, True), (False,) * 4]), st.integers(0, 99)
)
def test_tournaments_on_random_results(n_classes, flips, seed):
    code = Code.all_pairs(n_classes)
    models = Given(np.random.default_rng(seed).integers(-1, 2, (len(flips) * code.n_columns, 50)))
    votes, everything = decide("vote", models, code, flips)
    scores, asked = decide("qweighted", models, code, flips)
    assert (scores.argmax(axis=1) == votes.argmax(axis=1)).all() and asked <= everything
    for name in ("dag", "knockout"):
        assert decide(name, models, code, flips)[1] == 50 * len(flips) * (n_classes - 1)


@pytest.mark.parametrize("name", DECODERS)
@pytest.mark.parametrize("double", [False, True])
def test_every_decoder_finds_a_clear_winner(name, double):
    X, y = blobs(30, 20, 25, 35, 28)
    model = RoundRobinClassifier(C45Classifier(), double, name).fit(X, y)
    assert (model.predict(X) == y).all()
    assert (model.predict_proba(X).argmax(axis=1) == y).all()


@pytest.mark.parametrize("flips", [(False,), (False, True)])
def test_sonneborn_berger_ranks_as_a_chess_table_does(flips):
    n_classes = 6
    code = Code.all_pairs(n_classes)
    margins = np.random.default_rng(0).choice([-1, 1], (len(flips), code.n_columns, 200))
    scores, _ = decide("sonneborn_berger", Given(margins.reshape(-1, 200)), code, flips)
    for row, own in enumerate(scores):
        points = np.zeros((n_classes, n_classes))
        for flip, games in zip(flips, margins[:, :, row], strict=True):
            for pair, margin in zip(combinations(range(n_classes), 2), games, strict=True):
                loser, winner = pair if (margin > 0) != flip else pair[::-1]
                points[winner, loser] += 1
        totals = points.sum(axis=1)
        table = np.lexsort((-(points @ totals), -totals))
        assert np.argsort(-own, stable=True).tolist() == table.tolist()


@pytest.mark.parametrize(
    ("neighbours", "expected"),
    [
        ([0] * 8 + [2] + [1] * 9, [0, 2]),
        ([0] * 12 + [1] + [2] * 5, [0, 1]),  # the nine nearest agree, so the next class joins
        ([0] * 18, [0, 1, 2]),
    ],
)
def test_the_classes_that_compete(neighbours, expected):
    assert np.flatnonzero(competitors(np.array([neighbours]), 3)).tolist() == expected


def test_dynamic_votes_equal_a_plain_implementation():
    X, y = noisy(6, 500)
    learner = LogisticRegression(tol=1e-10)
    model = RoundRobinClassifier(learner, decoder="dynamic").fit(X[:400], y[:400])
    pairs = OneVsOneClassifier(learner).fit(X[:400], y[:400]).estimators_
    scaler = StandardScaler().fit(X[:400])
    search = NearestNeighbors(n_neighbors=36).fit(scaler.transform(X[:400]))
    neighbours = y[search.kneighbors(scaler.transform(X[400:]), return_distance=False)]
    second_wins = np.array([pair.predict_proba(X[400:])[:, 1] for pair in pairs]).T
    sizes = set()
    for labels, wins, found in zip(
        neighbours, second_wins, model.predict_proba(X[400:]), strict=True
    ):
        wider = (set(labels[:k]) for k in range(18, 37))
        classes = next((each for each in wider if len(each) > 1), set(range(6)))
        sizes.add(len(classes))
        votes = np.zeros(6)
        for (first, second), win in zip(combinations(range(6), 2), wins, strict=True):
            if {first, second} <= classes:
                votes[[first, second]] += [1 - win, win]
        assert found == pytest.approx(votes / votes.sum(), abs=1e-4)
    assert len(sizes) > 2


def test_weighted_votes_of_ripper_are_about_as_good_as_plain_ones():
    X, y = noisy(8, 2000)
    plain, weighted = (
        RoundRobinClassifier(RipperClassifier(), decoder=name, random_state=0)
        .fit(X[:1000], y[:1000])
        .score(X[1000:], y[1000:])
        for name in ("vote", "weighted_vote")
    )
    assert weighted > plain - 0.02


def test_rows_times_pairs_is_never_held_whole():
    X, y = blobs(*[6] * 60)
    model = RoundRobinClassifier(C45Classifier()).fit(X, y)
    rows = np.resize(X, (40_000, 1))
    tracemalloc.start()
    model.predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000 * 1770 * 8 / 4


@pytest.mark.parametrize(
    "name", ["ripper.double_round_robin", "c45.round_robin", "linear_svm.round_robin"]
)
def test_votes_in_blocks_add_up_to_the_whole_vote(name, monkeypatch):
    data = dataset(*noisy(n_classes=7))
    classifier, _ = fit(recipe(f"{name}.none"), data, seed=0)
    whole = classifier.predict(data.table)
    monkeypatch.setattr("rrlearn.methods.multiclass.coded.BLOCK_MODELS", 4)
    assert classifier.combiner.models_at_once() == 4
    in_blocks = classifier.predict(data.table)
    np.testing.assert_array_equal(in_blocks.probabilities, whole.probabilities)
    assert in_blocks.evaluations == whole.evaluations
