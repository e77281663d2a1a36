"""The strategies, on losses that are known in advance."""

from math import log10

import pytest

from rrlearn.methods.tuning.search import (
    Axis,
    grid_search,
    growing_search,
    line_search,
    parameters_at,
)

C = Axis("C", [0.1, 1, 10], roughening=1)
RIDGE = Axis("ridge", [0.1, 1, 10], roughening=-1)


def search(strategy, axes, loss):
    def losses(points):
        return [loss(**parameters_at(axes, point)) for point in points]

    return strategy(axes, losses)


def test_a_line_search_gives_up_after_three_failures():
    tried = set()

    def loss(first, second):
        tried.add(first)
        return abs(first - 6) + abs(second - 3)

    axes = [Axis("first", list(range(21))), Axis("second", list(range(5)))]
    assert search(line_search, axes, loss).parameters == {"first": 6, "second": 3}
    assert tried == set(range(3, 14))


def test_a_tie_goes_to_the_smoother_model_and_then_to_the_first():
    axes = [C._replace(values=[10, 0.1, 1]), RIDGE, Axis("kind", ["b", "a"])]
    choice = search(grid_search, axes, lambda **_: 0.5)
    assert choice.parameters == {"C": 0.1, "ridge": 10, "kind": "b"}
    assert choice.edges == ["C", "ridge"]


def test_a_grid_grows_until_the_best_lies_inside():
    def loss(C, ridge):
        return abs(log10(C) - 3) + abs(log10(ridge) + 2)

    assert search(growing_search, [C, RIDGE], loss) == ({"C": 1000, "ridge": 0.01}, [])
    assert search(grid_search, [C, RIDGE], loss) == ({"C": 10, "ridge": 0.1}, ["C", "ridge"])


def test_growth_has_an_end_which_counts_as_an_edge():
    assert search(growing_search, [C], lambda C: 1 / C) == ({"C": 100_000}, ["C"])


@pytest.mark.parametrize(("plateau_from", "expected"), [(0, 1), (10, 10)])
def test_a_plateau_is_no_reason_to_grow(plateau_from, expected):
    assert search(growing_search, [C], lambda C: plateau_from > C) == ({"C": expected}, [])
