from functools import cache

import pytest

from rrlearn.automl.request import read_request
from rrlearn.pipeline.plan import make_plan
from rrlearn.study.cost import START_SECONDS
from rrlearn.support.errors import InputError
from workdir import table

RFM = "rfm.native.none"


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("budget")

    @cache
    def make(rows=6000, classes=12, columns="length width colour", **config):
        file = folder / f"{rows}-{classes}-{len(columns)}.csv"
        if not file.exists():
            frame = table([f"c{number}" for number in range(classes)], rows)
            frame["note"] = [f"word {row % 97} of {row % 89}" for row in range(rows)]
            frame["shop"] = [f"shop{row % 300}" for row in range(rows)]
            frame["site"] = [f"site{row % 7}" for row in range(rows)]
            frame[[*columns.split(), "species"]].to_csv(file, index=False)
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


def foldings(plan):
    return [job.settings["folding"] for job in plan.jobs if job.rule == "build_folds"]


@pytest.mark.parametrize(
    ("kind", "core"),
    [
        ({"classes": 199}, [RFM, "extra_trees.native.none"]),
        ({"classes": 200}, [RFM, "few_trees.native.none"]),
        ({"columns": "note"}, ["linear_svm.one_vs_all.none", "svm.one_vs_all.none"]),
        ({"columns": "length note"}, ["linear_svm.one_vs_all.none", RFM]),
        ({"columns": "width shop"}, ["linear_svm.one_vs_all.none", RFM]),
    ],
)
def test_the_kind_of_table_chooses_the_list(planned, kind, core):
    assert names(planned(rows=1200, **kind))[:3] == ["majority.native.none", *core]


@pytest.mark.parametrize(
    ("rows", "n_folds", "n_fits"), [(3000, 5, 5), (6000, 5, 2), (15_000, 5, 1), (40_000, 10, 1)]
)
def test_a_large_table_tests_fewer_folds_and_trains_on_all_rows(planned, rows, n_folds, n_fits):
    plan = planned(rows=rows)
    assert [(one.n_folds, one.n_fits) for one in foldings(plan)] == [(n_folds, n_fits)]
    assert plan.study.datasets[0].sample is None
    assert not plan.run.final_rows


@pytest.mark.parametrize(
    "config",
    [
        {"folds": 5},
        {"budget": 10_000},
        {"methods": RFM},
        {"columns": "length width site", "group": "site"},
        {"columns": "length width", "time": "length"},
    ],
)
def test_all_folds_are_tested_on_request_or_if_the_units_are_few(planned, config):
    assert foldings(planned(rows=15_000, **config))[0].n_fits == 5


def test_methods_and_folds_go_before_rows_and_the_model_has_all_rows(planned):
    whole = planned(budget=15, rows=15_000)
    assert whole.study.datasets[0].sample is None
    assert RFM in names(whole)
    sampled = planned(budget=15, rows=70_000, classes=300)
    assert sampled.study.datasets[0].sample.size < 70_000
    assert foldings(sampled)[0].n_fits == 1
    assert not planned(budget=40, rows=70_000, classes=300).run.final_rows
    assert (
        planned(budget=15, rows=70_000, classes=300, sample_rows=0).study.datasets[0].sample is None
    )


def test_each_method_runs_or_is_named_as_left_out(planned):
    small, large = planned(budget=15), planned(budget=10_000)
    assert not large.run.too_costly
    assert set(names(large)) == set(names(planned(methods="*")))
    left_out = {str(method) for method in small.run.too_costly if method.has_default_decoder}
    assert left_out == set(names(large)) - set(names(small)) != set()


def test_even_a_tiny_budget_runs_the_first_method_and_says_so(planned):
    def warns(plan):
        return any("more than the budget" in line for line in plan.warnings())

    assert names(planned(budget=1, repeats=50)) == ["majority.native.none", RFM]
    assert warns(planned(budget=1))
    assert not warns(planned(budget=40))


def test_naming_methods_or_a_model_keeps_the_results_of_the_default_run(planned):
    default = planned(rows=3000)
    assert training_keys(planned(rows=3000, methods=RFM)) <= training_keys(default)
    assert training_keys(planned(model=RFM)) == training_keys(planned())


@pytest.mark.parametrize(
    "wanted", ["c45.round_robin.boosting", "ripper.double_round_robin.none/wu_lin_weng"]
)
def test_a_model_that_the_budget_left_out_runs_too(planned, wanted):
    small = planned(budget=15)
    with_it = planned(budget=15, model=wanted)
    assert set(names(with_it)) == {*names(small), wanted.partition("/")[0]}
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
