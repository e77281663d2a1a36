import pytest

from rrlearn.study.budget import FIXED_SECONDS
from rrlearn.support.errors import InputError
from workdir import table


@pytest.fixture
def planned(plan, tmp_path):
    table([f"c{number}" for number in range(12)], 6000).to_csv(tmp_path / "t.csv", index=False)
    return lambda **config: plan(data="t.csv", target="species", **config)


def names(plan):
    return [str(method) for method in plan.study.recipes]


def training_keys(plan):
    return {job.key for job in plan.jobs if job.rule in ("train", "decode")}


@pytest.mark.parametrize("budget", [40, 80, 300])
@pytest.mark.parametrize("split", [{}, {"folds": 10}, {"repeats": 3}])
def test_the_estimated_training_fits_the_budget(planned, budget, split):
    plan = planned(budget=budget, **split)
    seconds = sum(job.seconds for job in plan.jobs if job.rule == "train")
    assert 0 < seconds <= budget - FIXED_SECONDS


def test_each_method_runs_or_is_named_as_left_out(planned):
    small, large = planned(budget=40), planned(budget=10_000)
    assert not large.study.too_costly
    assert small.study.too_costly
    assert {*names(small), *map(str, small.study.too_costly)} == set(names(large))


def test_more_repeats_leave_less_for_methods(planned):
    assert len(names(planned(budget=100, repeats=5))) < len(names(planned(budget=100)))


@pytest.mark.parametrize("budget", [30, 50, 100, 200])
def test_a_learners_binarizations_run_together_and_tune_alike(planned, budget):
    recipes = planned(budget=budget).study.recipes
    for learner in ("svm", "logistic"):
        own = [method for method in recipes if method.learner == learner]
        assert sum(not method.is_native for method in own) in (0, 2)
        assert len({recipes[method].tuning.rows for method in own}) <= 1


def test_time_to_spare_goes_to_tuning(planned):
    def rows(budget):
        recipes = planned(budget=budget, methods="svm.*").study.recipes
        return next(iter(recipes.values())).tuning.rows

    assert rows(1) == 600
    assert rows(10_000) is None


def test_even_a_tiny_budget_runs_a_method_that_learns_and_says_so(planned):
    def warns(plan):
        return any("more than the budget" in line for line in plan.doubts())

    tiny = planned(budget=1)
    assert len(names(tiny)) >= 2
    assert warns(tiny)
    assert not warns(planned(budget=80))


def test_naming_methods_or_a_model_keeps_the_results_of_the_default_run(planned):
    default = planned()
    assert training_keys(planned(methods=names(default)[1])) <= training_keys(default)
    assert training_keys(planned(model=names(default)[1])) == training_keys(default)


def test_a_model_that_the_budget_left_out_runs_too(planned):
    small = planned(budget=40)
    wanted = str(small.study.too_costly[-1])
    with_it = planned(budget=40, model=wanted)
    assert set(names(with_it)) == {*names(small), wanted}
    assert training_keys(small) < training_keys(with_it)


def test_bad_options_are_refused(planned, plan):
    with pytest.raises(InputError, match=r"Did you mean 'svm\.round_robin\.none'"):
        planned(model="svm.round_robin.non")
    with pytest.raises(InputError, match="budget"):
        planned(budget=0)
    with pytest.raises(InputError, match="'budget' is for a table"):
        plan("quick", budget=60)
    with pytest.raises(InputError, match="one table of your own"):
        plan("quick", model="blend")
