"""Sweeps, families and folds by group: what a study counts as one data set."""

import numpy as np
import pytest

from helpers import dataset, noisy
from invented import invent
from rrlearn import load_predictions
from rrlearn.automl.request import read_request
from rrlearn.data.dataset import Imbalance, Noise, Sample
from rrlearn.methods.names import MethodId
from rrlearn.study.cost import fold_cost
from rrlearn.study.selection import select
from rrlearn.support.errors import InputError
from workdir import Workdir, table

PAIRS, REST = "c45.round_robin.none", "c45.one_vs_all.none"


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    workdir = Workdir(tmp_path_factory.mktemp("sweep"))
    sweep = {"classes": [3, 5, 8], "noise": [0, 0.4], "draws": 2}
    workdir.study(
        PAIRS, REST, datasets=["dermatology", "ecoli"], sweep=sweep, comparisons=[[PAIRS, REST]]
    )
    workdir.steps()
    return workdir


def test_the_levels_are_columns_and_a_data_set_counts_once(swept):
    results = swept.table()
    levels = results.groupby("dataset")["classes"].unique().map(sorted).to_dict()
    assert levels == {"dermatology": [3, 5], "ecoli": [3, 5, 8]}
    assert len(results) == 5 * 2 * 2 * 2
    assert swept.table("comparisons")["n_datasets"].tolist() == [2]
    assert swept.table("slopes")["n_datasets"].tolist() == [2, 2]
    page = (swept.path / "reports" / "study" / "index.html").read_text()
    assert "Not run, since the data set is too small: dermatology" in page


def test_noise_harms_training_and_leaves_the_test_rows_alone(swept):
    rows = load_predictions(swept.path / "reports" / "study").query("method == @PAIRS")
    clean, spoilt = (
        rows[rows["dataset"] == f"dermatology:cv_classes-5_noise-{noise}_draw-1"]
        for noise in (0.0, 0.4)
    )
    assert clean["label"].nunique() == 5
    for column in ("row", "fold", "label"):
        assert clean[column].tolist() == spoilt[column].tolist()
    errors = [(each["label"] != each["prediction"]).mean() for each in (clean, spoilt)]
    assert errors[0] < errors[1] < 0.4  # wrong test labels would cost 40 % by themselves


def test_noise_has_its_share_and_more_of_it_only_adds():
    data = dataset(*noisy(n_classes=5, rows=200))
    rows = np.flatnonzero(data.labels < 3)[:100]
    less, more = (Noise(share, seed=1).labels(data, rows) for share in (0.1, 0.3))
    changed = np.flatnonzero(less != data.labels)
    assert (len(changed), (more != data.labels).sum()) == (10, 30)
    assert set(changed) < set(rows)
    assert (more[changed] == less[changed]).all()
    assert more[rows].max() == 2


def test_a_draw_keeps_whole_classes_and_more_classes_hold_fewer():
    data = dataset(*noisy(n_classes=10, rows=300))
    drawn = set()
    for draw in range(5):
        few, many = (Sample(300, 1, n_classes, draw=draw).rows_of(data) for n_classes in (3, 6))
        assert set(few) < set(many)
        assert few.tolist() == np.flatnonzero(np.isin(data.labels, data.labels[few])).tolist()
        drawn.add(frozenset(data.labels[few]))
    assert len(drawn) == 5
    assert set(map(len, drawn)) == {3}


def test_the_slope_is_within_data_sets_however_they_differ_and_however_many_draws_they_have():
    """Each doubling multiplies the ratio by 0.8, but the sets with more classes start higher."""
    errors = {}
    for number in range(6):
        levels = (4, 8) if number < 3 else (16, 32)
        for step, level in enumerate(levels):
            for draw in range(1, number + 2):
                protocol = f"cv_classes-{level}_draw-{draw}"
                errors[f"t{number}", protocol, PAIRS] = (0.2 + 0.05 * number) * 0.8**step
                errors[f"t{number}", protocol, REST] = 0.3
    pair = tuple(map(MethodId.parse, (PAIRS, REST)))
    (slope,) = invent(errors, comparisons=(pair,)).findings.sweeps.slopes.itertuples()
    assert (slope.n_datasets, slope.p) == (6, 2 / 2**6)
    assert slope.typical == pytest.approx(0.8, abs=0.001)


def tables_study(workdir, frames, **more):
    for number, frame in enumerate(frames):
        frame.to_csv(workdir.path / f"t{number}.csv", index=False)
    tables = [{"file": f"t{n}.csv", "target": "species"} | more for n in range(len(frames))]
    workdir.study(PAIRS, REST, tables=tables, comparisons=[[PAIRS, REST]]).steps()
    return workdir.table("comparisons")["n_datasets"].item()


@pytest.mark.parametrize(("more", "expected"), [({}, 3), ({"family": "leaves"}, 1)])
def test_tables_with_the_same_columns_count_apart_unless_they_are_one_family(
    workdir, more, expected
):
    assert tables_study(workdir, [table(seed=seed) for seed in range(3)], **more) == expected


def test_a_data_set_without_recorded_groups_cannot_be_split_by_them(plan):
    with pytest.raises(InputError, match="glass"):
        plan({"datasets": ["glass:groups"]})


def test_strength_is_a_factor_whose_slope_shares_the_correction_of_the_primary_ones(workdir):
    levels = {size: [f"c45.round_robin.b{size}", f"c45.one_vs_all.b{size}"] for size in (1, 4)}
    workdir.study(
        PAIRS,
        REST,
        datasets=["dermatology", "ecoli"],
        notes=["Planned <knowing> nothing."],
        sweep={"classes": [3, 5]},
        ensembles={f"b{size}": {"base": "boosting", "size": size} for size in levels},
        extra=[{"datasets": ["glass", "ecoli"], "methods": [*levels[1], *levels[4]]}],
        strength={"unit": "rounds", "pairs": levels},
        primary_factors=["classes", "strength"],
    ).steps()
    errors = workdir.table().query("draw.isna()").pivot(index="dataset", columns="method")
    smoothed = errors["errors"] + 0.5
    weak, strong = (smoothed[first] / smoothed[second] for first, second in levels.values())
    slopes = workdir.table("slopes").set_index("factor")
    # From 1 to 4 rounds are two doublings, and the typical one of two ratios is their mean.
    assert slopes.loc["strength", "typical"] == pytest.approx((strong / weak).prod() ** 0.25)
    assert slopes["holm_p"].min() == min(1, 2 * slopes["p"].min())
    page = (workdir.path / "reports/study/index.html").read_text()
    assert "<h1>No clear trend comes with more classes or more rounds.</h1>" in page
    assert "Planned &lt;knowing&gt; nothing." in page


@pytest.mark.parametrize(
    ("ratio", "expected"),
    [(1, [30, 30, 30]), (4, [100, 50, 25]), (25, [100, 20, 4]), (900, [100, 3, 1])],
)
def test_thinning_gives_sizes_that_fall_evenly_on_a_log_scale(ratio, expected):
    labels = np.repeat([2, 0, 3, 1], [100, 60, 30, 10])
    rows = np.arange(190)  # the class 1 is only tested
    kept = Imbalance(ratio, seed=1).thinned(labels, rows)
    assert np.bincount(labels[kept])[[2, 0, 3]].tolist() == expected
    assert set(kept) <= set(rows)


def test_imbalance_thins_only_training_and_is_judged_by_balanced_accuracy(workdir):
    sweep = {"imbalance": [1, 16]}
    workdir.study(PAIRS, REST, datasets=["vehicle"], tables=[], sweep=sweep).steps()
    results = workdir.table().set_index(["method", "imbalance"])
    assert set(results["n_test"]) == {846}
    assert results.loc[(PAIRS, 16), "error_pct"] > results.loc[(PAIRS, 1), "error_pct"] + 3
    losses = 1 - results["balanced_accuracy_pct"] / 100 + 0.5 / 846
    expected = (losses[PAIRS] / losses[REST]).tolist()
    assert workdir.table("sweep-imbalance")["typical"].tolist() == pytest.approx(expected)


def test_a_sweeps_sample_is_for_its_most_classes(workdir):
    sweep = {"classes": [2, 4], "sample_rows": 200}
    workdir.study(PAIRS, datasets=["vowel"], tables=[], sweep=sweep).steps()
    assert workdir.table()["n_test"].tolist() == [100, 200]


def test_a_cell_over_the_limit_is_shown_as_too_costly(workdir):
    slow = "c45.round_robin.bagged_boosting"
    settings = {"datasets": ["glass", "vowel"], "tables": [], "comparisons": [[slow, REST]]}
    request = read_request(
        {"study": str(workdir.study(slow, REST, **settings).path / "study.yaml")}, workdir.path
    )
    selection = select(request, None)
    (source, _, recipe, _) = selection.combinations[1]
    minutes = request.study.folds * fold_cost(recipe, source.size).seconds / 60
    workdir.study(slow, REST, max_minutes=0.99 * minutes, **settings)
    assert f"vowel/{slow}" not in workdir.trained_by(workdir.steps)
    assert workdir.table()["status"].value_counts().to_dict() == {"done": 3, "too costly": 1}
    assert workdir.table("comparisons")["n_datasets"].tolist() == [1]
    page = (workdir.path / "reports" / "study" / "index.html").read_text()
    assert "1 did not run, since their estimate" in page
    assert "partial" not in page
    workdir.study(slow, REST, max_minutes=1.01 * minutes, **settings)
    assert workdir.trained_by(workdir.steps) == {f"vowel/{slow}"}
