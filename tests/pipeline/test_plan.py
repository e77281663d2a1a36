from dataclasses import replace
from types import SimpleNamespace

import pytest
from pydantic import TypeAdapter

from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import Recipe
from rrlearn.pipeline import training_jobs
from rrlearn.pipeline.directives import Directives
from rrlearn.pipeline.jobs import read_settings, write_settings
from rrlearn.pipeline.report_folder import LAST_RUN, LastRun
from rrlearn.study.description import StudyDescription
from rrlearn.study.request import bundled_studies
from rrlearn.support.errors import InputError
from rrlearn.support.files import write_bytes
from workdir import table


def trainings(plan):
    return [job for job in plan.jobs if job.rule == "train"]


def outputs(plan):
    return {job.output for job in trainings(plan)}


def own_code(entry):
    return {"plugins": {"binarizations": {"x": entry}}, "methods": ["c45.x.none"]}


def own_ensemble(**settings):
    return {"ensembles": {"x": settings}, "methods": ["c45.round_robin.x"]}


@pytest.mark.parametrize(
    ("study", "config", "message"),
    [
        ("papr", {}, "Did you mean 'paper'"),
        ("quick", {"datasets": "glas"}, "Did you mean 'glass'"),
        ("quick", {"methods": "riper.*"}, "Unknown method"),
        ("quick", {"repeats": 0}, "at repeats"),
        ("quick", {"metric": "logloss"}, "Did you mean 'log_loss'"),
        ("quick", {"partial": True}, "No training job has finished"),
        ("quick", {"mirror": "nowhere"}, "not a folder"),
        ("quick", {"target": "x"}, "is for a table"),
        ({"method": []}, {}, "study.yaml.*Did you mean 'methods'"),
        ({"format": 2}, {}, "has format 2"),
        ({"datasets": ["glass:holdout"]}, {}, "protocol for glass"),
        ({"methods": ["ripper.native.none"]}, {}, "ripper.native.none.*two classes"),
        ({"methods": ["xgboost.native.boosting"]}, {}, "xgboost.native.boosting"),
        ({"methods": ["c45.complete_code.none"], "datasets": ["abalone"]}, {}, "on abalone"),
        (
            {"methods": ["rlsc.native.none"], "learners": {"rlsc": {"params": {"gram_mb": 0.01}}}},
            {},
            "need a gram_mb",
        ),
        ({"methods": ["c45.native.none"], "decoders": ["dag"]}, {}, "suits none"),
        ({"learners": {"c45": {"params": {"confidenc": 1}}}}, {}, "Did you mean 'confidence'"),
        (
            {"learners": {"svm": {"tune": {"strategy": "growing", "search": {"C": [4, 1]}}}}},
            {},
            "svm.tune.*rising values above 0 for 'C'",
        ),
        ({"comparisons": [["c45.round_robin.none", "c45.native.none"]]}, {}, "comparisons"),
        ({"learners": {"x": {"base": "own.py:Binary"}}, "methods": ["x.native.none"]}, {}, "x.nat"),
        (
            {"learners": {"x": {"base": "own.py:Absent"}}, "methods": ["x.native.none"]},
            {},
            "Absent",
        ),
        (
            {"plugins": {"binarizations": {"x": "own.py:twins"}}, "methods": ["c45.x.none"]},
            {},
            "c45.x",
        ),
        ({"plugins": {"decoders": {"x": "own.py:too_few"}}, "decoders": ["x"]}, {}, "finite score"),
        ({"plugins": {"decoders": {"x": "own.py:Untrained"}}, "decoders": ["x"]}, {}, "needs fit"),
        (own_code("own.py:one_sided"), {}, "c45.x.none on glass.*both a 1"),
        (own_code("own.py:reversed_arguments"), {}, r"\(n_classes, rng, X, y\)"),
        (own_code({"base": "own.py:by_far_column", "decoder": "dag"}), {}, "needs a round robin"),
        (own_code({"base": "own.py:by_far_column", "decoder": "los"}), {}, "mean 'loss'"),
        ({"methods": ["c45.dichotomies.none"], "decoders": ["dynamic"]}, {}, "suits none"),
        ({"ensembles": {"baging": {"size": 5}}}, {}, "Did you mean 'bagging'"),
        ({"ensembles": {"bagging": {"size": 0}}}, {}, "ensembles.bagging.size"),
        ({"ensembles": {"bagging": {"base": "boosting"}}}, {}, "built-in name"),
        ({"ensembles": {"round_robin": {"size": 5}}}, {}, "have a size"),
        ({"ensembles": {"none": {"size": 5}}}, {}, "has no settings"),
        (own_ensemble(base="bagging", params={"rounds": 5}), {}, "parameter of bagging 'rounds'"),
        (own_ensemble(base="dense_code"), {}, "second part of a method"),
        (own_ensemble(base="own.py:no_classifier"), {}, "not a scikit-learn classifier"),
        (
            own_ensemble(base="sklearn.ensemble:BaggingClassifier")
            | {"learners": {"c45": {"tune": {"search": {"min_rows": [2]}, "scope": "each"}}}},
            {},
            "tuned as a whole",
        ),
        (
            {
                "methods": ["rlsc.dichotomy.none"],
                "learners": {
                    "rlsc": {"tune": {"search": {"ridge": [1]}, "folds": "leave_one_out"}}
                },
            },
            {},
            "under a fixed code",
        ),
    ],
)
def test_nonsense_is_refused_by_name_before_any_job(plan, study, config, message):
    with pytest.raises(InputError, match=message):
        plan(study, **config)


@pytest.mark.parametrize("study", bundled_studies())
def test_bundled_studies_stay_within_their_memory(plan, study):
    limit = {"quick": 1000, "paper": 2000}.get(study, 8000)
    assert max(job.mem_mb for job in trainings(plan(study, exclude="covertype"))) <= limit


def test_studies_share_their_results(plan):
    both = {"datasets": "glass", "methods": "svm.one_vs_all.none,ripper.one_vs_all.none"}
    assert outputs(plan("rifkin", **both)) == outputs(plan("questions", **both))
    assert outputs(plan("paper")) < outputs(plan("paper", repeats=2))


def test_a_size_changes_the_key_and_a_name_does_not(plan):
    def bagged(**settings):
        return outputs(plan({"methods": ["c45.native.bagging"], "ensembles": settings}))

    assert bagged() != bagged(bagging={"size": 5})
    renamed = {"methods": ["c45.native.x"], "ensembles": {"x": {"base": "bagging", "size": 5}}}
    assert outputs(plan(renamed)) == bagged(bagging={"size": 5})
    codes = [
        {"methods": ["c45.dense_code.none"], "ensembles": {"dense_code": {"size": size}}}
        for size in (8, 9)
    ]
    assert outputs(plan(codes[0])) != outputs(plan(codes[1]))


def test_a_plugin_that_needs_the_real_columns_is_not_refused(plan):
    assert len(trainings(plan(own_code("own.py:by_far_column")))) == 1


def test_a_mirror_may_have_a_comma_in_its_name(plan, tmp_path):
    (tmp_path / "a,b").mkdir()
    (prepare,) = [job for job in plan({}, mirror="a,b").jobs if job.rule == "prepare"]
    assert prepare.settings["mirrors"] == ((tmp_path / "a,b").as_uri(),)


def test_planning_writes_nothing_and_reads_no_current_directory(plan, tmp_path, monkeypatch):
    table().to_csv(tmp_path / "t.csv", index=False)
    expected = outputs(plan(data="t.csv", target="species"))
    before = set(tmp_path.rglob("*"))
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert outputs(plan(data="t.csv", target="species")) == expected
    assert set(tmp_path.rglob("*")) == before


def directives_of(job, waiting):
    session = SimpleNamespace(job=lambda wildcards: job, jobs_to_run=lambda counts: waiting)
    return Directives(session, workflow=None)


def test_a_long_job_is_split_by_fold_and_a_retry_gets_more(plan):
    study = {"datasets": ["letter", "glass"], "methods": ["random_forest.round_robin.none"]}
    jobs = trainings(plan(study))
    assert [job.fold for job in jobs] == [*(f"-f{fold}" for fold in range(10)), ""]
    directives = directives_of(jobs[0], jobs)
    for resource in (directives.memory, directives.minutes):
        assert resource(None, attempt=3) == 4 * resource(None, attempt=1)


@pytest.mark.parametrize(("first", "second"), [(0, 90), (90, 0)])
def test_a_job_stays_split_as_its_results_are(plan, tmp_path, monkeypatch, first, second):
    monkeypatch.setattr(training_jobs, "SPLIT_SECONDS", first)
    before = outputs(plan({}))
    monkeypatch.setattr(training_jobs, "SPLIT_SECONDS", second)
    assert outputs(plan({})) != before
    (result := tmp_path / max(before)).parent.mkdir(parents=True)
    result.touch()
    assert outputs(plan({})) == before


def test_a_rule_of_ones_own_finds_predictions_by_the_studys_names(plan):
    planned = plan("quick", repeats=2)
    assert len(planned.predictions_of("glass", "c45.native.none")) == 2
    (file,) = planned.predictions_of("sat:holdout", "c45.native.none")
    assert file.startswith("data/predictions/sat-holdout/c45.native.none/r0-")
    with pytest.raises(InputError, match=r"Did you mean 'c45\.native\.none'"):
        planned.predictions_of("glass", "c45.nativ.none")


def test_a_damaged_record_of_the_last_run_does_not_stop_the_next(plan, tmp_path):
    (tmp_path / "reports" / "study").mkdir(parents=True)
    (tmp_path / "reports" / "study" / ".plan.json").touch()
    assert plan({}).study.name == "study"


def test_names_do_not_collide(plan, tmp_path):
    for name in ("x/train.csv", "y/train.csv", "quick.csv", "reference.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        table().to_csv(tmp_path / name, index=False)
    with pytest.raises(InputError, match="two data sets are called 'train'"):
        plan({"tables": [{"file": f"{x}/train.csv", "target": "species"} for x in "xy"]})
    for name in ("quick", "reference"):
        assert plan(data=f"{name}.csv", target="species").study.name == f"my-{name}"
    last_run = LastRun(source=str(tmp_path / "x/train.csv"), jobs=[])
    write_bytes(tmp_path / "reports" / "train" / LAST_RUN, last_run.model_dump_json().encode())
    with pytest.raises(InputError, match="holds the report on"):
        plan(data="y/train.csv", target="species")
    assert plan(data="y/train.csv", target="species", name="../<y>").study.name == "_.__y_"


def test_the_config_lowers_or_lifts_a_studys_cap_on_rows(plan):
    def samples(study, **config):
        datasets = plan(study, datasets="fars,splice,ecoli", methods="c45.native.none", **config)
        return {each.id.name: each.sample.size for each in datasets.study.datasets if each.sample}

    assert samples("quick") == {"fars": 2000}
    assert samples("suite") == {"fars": 2000, "splice": 2000}
    assert samples("suite", sample_rows=5000) == {"fars": 5000}
    assert samples("suite", sample_rows=0) == {}
    with pytest.raises(InputError, match="needs 50 rows or more"):
        samples("suite", sample_rows=-1)
    with pytest.raises(InputError, match="glas"):
        plan({"sample_rows": {"glas": 100}})


def test_a_cap_that_no_data_set_reaches_changes_no_key(plan):
    keys = [plan({}, sample_rows=cap).all_predictions for cap in (0, 214, 213)]
    assert keys[0] == keys[1] != keys[2]


def test_a_study_file_that_is_nested_without_end_is_refused(plan, tmp_path):
    (tmp_path / "deep.yaml").write_text("title: " + "[" * 2000 + "]" * 2000)
    with pytest.raises(InputError, match="nested"):
        plan("deep.yaml")


def test_a_jobs_settings_come_back_with_their_types(plan):
    params = {"class_weight": {0: 2.0, 1: 1e-7}, "tol": float("inf"), "solver": "no"}
    recipe = replace(plan({}).study.recipes[MethodId("c45", "round_robin")], params=params)
    text = write_settings({"recipe": recipe})
    assert "\n" not in text
    assert TypeAdapter(Recipe).validate_python(read_settings(text)["recipe"]) == recipe


@pytest.mark.parametrize("study", bundled_studies())
def test_a_studys_description_reaches_its_report_unchanged(plan, study):
    dataset = {"suite": "ecoli", "benchmark": "ecoli", "causes": "ecoli", "many": "adiac"}
    described = plan(study, datasets=dataset.get(study, "glass")).study
    given = read_settings(write_settings({"study": described}))["study"]
    assert TypeAdapter(StudyDescription).validate_python(given) == described


def test_on_a_cluster_tiny_jobs_share_a_group_unless_they_run_a_plugin(plan):
    study = {
        "learners": {"x": {"base": "own.py:Binary"}},
        "methods": ["c45.round_robin.none", "x.round_robin.none"],
    }
    jobs = trainings(plan(study))
    assert [directives_of(job, jobs).group(None) for job in jobs] == ["tiny_train", None]


def test_the_jobs_of_a_group_share_the_minutes_to_start(plan):
    """Snakemake adds up the limits of the jobs that run one after another, two at a time."""
    (job,) = trainings(plan({"methods": ["c45.native.none"]}))
    alone = directives_of(job, [job]).minutes(None, attempt=1)
    together = 9 * directives_of(job, 17 * [job]).minutes(None, attempt=1)
    assert (alone, together) == (4, 9)
