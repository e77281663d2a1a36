from functools import cache

import pytest

from rrlearn.automl.request import read_request
from rrlearn.pipeline.plan import make_plan
from rrlearn.study.cost import START_SECONDS
from rrlearn.support.errors import InputError
from workdir import table

BASELINES = {"logistic.native.none", "extra_trees.native.none", "xgboost.native.none"}


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("budget")

    @cache
    def make(rows=6000, **config):
        file = folder / f"{rows}.csv"
        if not file.exists():
            table([f"c{number}" for number in range(12)], rows).to_csv(file, index=False)
        usual = {"data": file.name, "target": "species", "split": "random"}
        return make_plan(read_request(usual | config, folder))

    return make


def names(plan):
    return [str(method) for method in plan.study.recipes]


def training_keys(plan):
    return {job.key for job in plan.jobs if job.rule in ("train", "decode")}


@pytest.mark.parametrize("budget", [15, 40, 300])
@pytest.mark.parametrize("more", [{}, {"folds": 10}, {"repeats": 3}, {"rows": 300}])
def test_the_estimated_run_keeps_to_the_budget(planned, budget, more):
    seconds = START_SECONDS + sum(job.seconds for job in planned(budget=budget, **more).jobs)
    assert seconds <= 1.5 * budget


def test_the_baselines_run_on_a_sample_if_need_be_and_the_model_has_all_rows(planned):
    small = planned(budget=15, rows=12_000).study
    assert set(map(str, small.recipes)) >= BASELINES
    assert small.datasets[0].sample.size < 12_000
    assert not planned(budget=15, rows=12_000).run.final_rows
    assert planned(rows=12_000).study.datasets[0].sample is None
    assert planned(budget=15, rows=12_000, sample_rows=0).study.datasets[0].sample is None


def test_each_method_runs_or_is_named_as_left_out(planned):
    small, large = planned(budget=15), planned(budget=10_000)
    assert not large.run.too_costly
    assert small.run.too_costly
    assert {*names(small), *map(str, small.run.too_costly)} == set(names(large))


def test_a_budget_runs_the_head_of_the_list_on_all_folds(planned):
    listed = names(planned(methods="*"))
    counts = []
    for budget in (30, 60, 120, 10_000):
        plan = planned(budget=budget)
        counts.append(len(names(plan)))
        assert names(plan) == listed[: counts[-1]]
        assert {cell.method for cell in plan.study.cells} == set(plan.study.recipes)
    assert counts == sorted(counts)
    assert counts[0] < counts[-1] == len(listed)


@pytest.mark.parametrize("budget", [40, 300])
def test_a_learners_binarizations_tune_alike(planned, budget):
    recipes = planned(budget=budget).study.recipes
    for learner in ("svm", "logistic"):
        assert len({recipes[each].tuning.rows for each in recipes if each.learner == learner}) == 1


def test_time_to_spare_goes_to_tuning(planned):
    def rows(budget):
        recipes = planned(budget=budget, methods="svm.*").study.recipes
        return next(iter(recipes.values())).tuning.rows

    assert rows(1) == 600
    assert rows(10_000) is None


def test_even_a_tiny_budget_runs_a_baseline_and_says_so(planned):
    def warns(plan):
        return any("more than the budget" in line for line in plan.warnings())

    _, learning = names(planned(budget=1, repeats=50))
    assert learning in BASELINES
    assert warns(planned(budget=1))
    assert not warns(planned(budget=40))


def test_naming_methods_or_a_model_keeps_the_results_of_the_default_run(planned):
    default = planned()
    assert training_keys(planned(methods=names(default)[1])) <= training_keys(default)
    assert training_keys(planned(model=names(default)[1])) == training_keys(default)


def test_a_model_that_the_budget_left_out_runs_too(planned):
    small = planned(budget=15)
    wanted = str(small.run.too_costly[-1])
    with_it = planned(budget=15, model=wanted)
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
