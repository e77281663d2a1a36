from types import SimpleNamespace

import pytest
import yaml

from rrlearn.planning.plan import Plan
from rrlearn.planning.request import bundled_studies, read_request
from rrlearn.planning.wiring import Wiring
from rrlearn.support.errors import InputError
from workdir import table

PLUGINS = """
import numpy as np
from sklearn.naive_bayes import GaussianNB

class Binary(GaussianNB):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

def twins(n_classes, rng):
    return np.array([[1], *[[-1]] * (n_classes - 1)])

def too_few(probabilities, code):
    return probabilities[:, :1]
"""


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.py").write_text(PLUGINS)

    def make(study=None, **config):
        if isinstance(study, dict):
            usual = {"datasets": ["glass"], "methods": ["c45.round_robin.none"]}
            (tmp_path / "study.yaml").write_text(yaml.safe_dump(usual | study))
            study = "study.yaml"
        return Plan(read_request(config | {"study": study}, tmp_path))

    return make


def outputs(plan, rule="train"):
    return {job.output for job in plan.jobs.values() if job.rule == rule}


@pytest.mark.parametrize(
    ("study", "config", "message"),
    [
        ("papr", {}, "Did you mean 'paper'"),
        ("quick", {"datasets": "glas"}, "Did you mean 'glass'"),
        ("quick", {"methods": "riper.*"}, "Unknown method"),
        ("quick", {"repeats": 0}, "at repeats"),
        ("quick", {"mirror": "nowhere"}, "not a folder"),
        ("quick", {"target": "x"}, "is for a table"),
        ({"method": []}, {}, "study.yaml.*Did you mean 'methods'"),
        ({"format": 2}, {}, "has format 2"),
        ({"datasets": ["glass:holdout"]}, {}, "protocol for glass"),
        ({"methods": ["ripper.native.none"]}, {}, "ripper.native.none.*two classes"),
        ({"methods": ["xgboost.native.boosting"]}, {}, "xgboost.native.boosting"),
        ({"methods": ["c45.complete_code.none"], "datasets": ["abalone"]}, {}, "on abalone"),
        ({"methods": ["svm.native.none"], "datasets": ["shuttle"]}, {}, "rows would fit"),
        ({"methods": ["c45.native.none"], "decoders": ["dag"]}, {}, "suits none"),
        ({"learners": {"c45": {"params": {"confidenc": 1}}}}, {}, "Did you mean 'confidence'"),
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
    ],
)
def test_nonsense_is_refused_by_name_before_any_job(plan, study, config, message):
    with pytest.raises(InputError, match=message):
        plan(study, **config)


@pytest.mark.parametrize("study", bundled_studies())
def test_bundled_studies_stay_within_their_memory(plan, study):
    limit = {"quick": 1000, "paper": 2000}.get(study, 8000)
    jobs = plan(study, exclude="covertype").jobs.values()
    assert max(job.mem_mb for job in jobs if job.rule == "train") <= limit


def test_studies_share_their_results(plan):
    both = {"datasets": "glass", "methods": "svm.one_vs_all.none,ripper.one_vs_all.none"}
    assert outputs(plan("rifkin", **both)) == outputs(plan("questions", **both))
    assert outputs(plan("paper")) < outputs(plan("paper", repeats=2))


def test_an_edited_plugin_reruns_alone(plan, tmp_path):
    study = {"learners": {"x": {"base": "own.py:Binary"}}}
    study["methods"] = ["x.round_robin.none", "c45.round_robin.none"]
    before = outputs(plan(study))
    (tmp_path / "own.py").write_text(PLUGINS + "# edited")
    (changed,) = outputs(plan(study)) - before
    assert "plugin.round_robin.none" in changed


def test_a_long_job_is_split_by_fold_and_a_retry_gets_more(plan, tmp_path):
    study = {"datasets": ["letter", "glass"], "methods": ["random_forest.round_robin.none"]}
    trains = [job for job in plan(study).jobs.values() if job.rule == "train"]
    assert len(trains) == 11
    wiring = Wiring({"study": "study.yaml"}, str(tmp_path), False)
    wildcards = SimpleNamespace(get=lambda _: trains[0].name)
    for resource in wiring.resources("train").values():
        assert resource(wildcards, 2) == 2 * resource(wildcards, 1)


def test_names_do_not_collide(plan, tmp_path):
    for name in ("x/train.csv", "y/train.csv", "quick.csv", "reference.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        table().to_csv(tmp_path / name, index=False)
    with pytest.raises(InputError, match="two data sets are called 'train'"):
        plan({"tables": [{"file": f"{x}/train.csv", "target": "species"} for x in "xy"]})
    for name in ("quick", "reference"):
        assert plan(data=f"{name}.csv", target="species").request.report.name == f"my-{name}"
    Wiring({"data": "x/train.csv", "target": "species"}, str(tmp_path), False).start()
    with pytest.raises(InputError, match="holds the report on"):
        plan(data="y/train.csv", target="species")
    assert plan(data="y/train.csv", target="species", name="../y").request.report.name == "_._y"
