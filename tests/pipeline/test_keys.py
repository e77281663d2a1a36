"""A key changes when a result can, and only then."""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial

import pytest

from rrlearn.data.builtin.download import download
from rrlearn.data.builtin.prepare import prepare
from rrlearn.data.dataset import Folding, split
from rrlearn.pipeline import keys
from rrlearn.study.evaluation.decode import decode
from rrlearn.study.evaluation.evaluate import evaluate
from rrlearn.support import fingerprint
from workdir import ROOT, copy_checkout, finish, table

PRINT_KEYS = """
import json, pathlib, sys
from rrlearn.pipeline.plan import make_plan
from rrlearn.automl.request import read_request
plan = make_plan(read_request(json.load(sys.stdin), pathlib.Path.cwd()))
print(json.dumps([job.name for job in plan.jobs if job.rule in ("train", "decode")]))
"""
RUN_AND_PRINT_MODULES = """
import pickle, sys
pickle.load(sys.stdin.buffer)()
print(*(name for name in sys.modules if name.startswith("rrlearn.")))
"""


def python(script, **options):
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, **options)
    return finish(done, True).stdout.decode()


def job_names(checkout, **config):
    env = os.environ | {"PYTHONPATH": str(checkout / "workflow")}
    config = json.dumps(config or {"study": "questions", "datasets": "glass"}).encode()
    return set(json.loads(python(PRINT_KEYS, cwd=checkout, env=env, input=config)))


@pytest.fixture(scope="module")
def unedited():
    return job_names(ROOT)


@pytest.fixture
def package(tmp_path):
    return copy_checkout(tmp_path) / "workflow" / "rrlearn"


def edit(file, pattern, replacement):
    text, count = re.subn(pattern, replacement, file.read_text())
    assert count
    file.write_text(text)


def test_what_changes_no_result_changes_no_key(package, tmp_path, unedited):
    for file in package.rglob("*.py"):
        edit(file, r'\A"""', '# A comment.\n\n"""Another docstring. ')
    edit(package / "methods/learners/rules/ripper.py", r"seconds=3e-5", "seconds=4e-5")
    edit(package / "methods/learners/rules/ripper.py", r'Label\("RIPPER"\)', 'Label("Ripper")')
    edit(package / "study/cost.py", r"LINE_SEARCH_TRIES = 8", "LINE_SEARCH_TRIES = 7")
    edit(package / "__init__.py", r'__version__ = ".*"', '__version__ = "99"')
    edit(package / "study/stats/intervals.py", r"ALPHA = 0\.05", "ALPHA = 0.01")
    shutil.copy(package / "methods/metrics/labels.py", package / "methods/metrics/copy.py")
    line = '"copy": "rrlearn.methods.metrics.copy:ERROR",'
    edit(package / "parts.py", r"METRICS = \{", "METRICS = {" + line)
    edit(
        tmp_path / "config/datasets/papers.yaml",
        r"(?s)\ncar:\n(.*?)\n\n",
        r"\ncar:\n\1\n\nvan:\n\1\n\n",
    )
    assert job_names(tmp_path) == unedited


@pytest.mark.slow
def test_no_edit_to_the_reader_the_report_or_automl_retrains_a_builtin_set(package, tmp_path):
    """Each of their files gets new code. The study has a data set of every format."""
    before = job_names(tmp_path, study="suite") | job_names(tmp_path, study="paper")
    assert any("covertype" in name for name in before)  # which has no checksum
    for folder in ("data/reader", "study/report", "study/analysis", "automl"):
        for file in (package / folder).rglob("*.py"):
            edit(file, r"\Z", "\nEDITED = True\n")
    edit(package / "data/reader/options.py", "the column with the classes", "another help text")
    assert job_names(tmp_path, study="suite") | job_names(tmp_path, study="paper") == before


def test_a_change_to_a_learners_code_changes_its_keys_alone(package, tmp_path, unedited):
    edit(package / "methods/learners/rules/slipper.py", r"SMOOTHING = 0\.5", "SMOOTHING = 1.0")
    assert unedited - job_names(tmp_path) == {name for name in unedited if "/slipper." in name}


def fitting_keys(plan):
    return {job.subject: job.key for job in plan.jobs if job.rule == "train"}


@pytest.fixture
def forgetful():
    """Lets a test change what the keys are made of, and undoes the caching of that."""

    def forget():
        fingerprint.own_sources.cache_clear()
        keys._code_key.cache_clear()
        keys._libraries.cache_clear()

    yield forget
    forget()


@pytest.mark.parametrize(
    ("library", "affected"),
    [
        ("numpy", {"c45", "logistic", "Binary", "rlsc", "xgboost"}),
        ("numba", {"c45", "logistic", "Binary", "rlsc", "xgboost"}),
        # Every learner can read text, with scikit-learn's TF-IDF.
        ("scipy", {"c45", "logistic", "Binary", "rlsc", "xgboost"}),
        ("sklearn", {"logistic", "Binary", "xgboost"}),
        ("xgboost", {"xgboost"}),
        ("matplotlib", set()),
        ("pyarrow", set()),
    ],
)
def test_a_librarys_version_counts_where_it_computes(plan, forgetful, library, affected):
    study = {"learners": {"own": {"base": "own.py:Binary"}}}
    study["methods"] = [f"{x}.ordered.none" for x in ("c45", "logistic", "own", "rlsc", "xgboost")]
    before = fitting_keys(plan(study))
    versions = keys._versions
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(keys, "_versions", lambda name: ["0"] if name == library else versions(name))
        forgetful()
        changed = fitting_keys(plan(study)).items() - before.items()
    assert {subject.split("/")[1].split(".")[0] for subject, _ in changed} == affected


def test_a_plugin_goes_by_its_code(plan, tmp_path):
    study = {"learners": {"x": {"base": "own.py:Binary"}}}
    study["methods"] = ["x.round_robin.none", "c45.round_robin.none"]
    before = fitting_keys(plan(study))
    edit(tmp_path / "own.py", r"\Z", "# A comment.")
    assert fitting_keys(plan(study)) == before
    edit(tmp_path / "own.py", r"return tags", "return tags or None")
    ((changed, _),) = fitting_keys(plan(study)).items() - before.items()
    assert "Binary.round_robin.none" in changed


def test_a_table_goes_by_its_values_and_not_by_its_file(plan, tmp_path):
    def keys_of(file):
        return fitting_keys(plan(data=file, target="species", name=file))

    (tmp_path / "moved").mkdir()
    table().to_csv(tmp_path / "t.csv", index=False)
    table().to_csv(tmp_path / "moved" / "t.csv", index=False, sep=";")
    assert keys_of("t.csv") == keys_of("moved/t.csv")


def test_the_order_of_a_search_counts_since_it_breaks_ties(plan):
    search = {"confidence": [0.1, 0.2], "min_rows": [2, 4]}
    one, other = (
        fitting_keys(plan({"learners": {"c45": {"tune": {"search": dict(items)}}}}))
        for items in (search.items(), reversed(search.items()))
    )
    assert one != other


@pytest.mark.parametrize(
    "statement",
    [
        "import rrlearn.data.table",
        "import os, rrlearn.data.table as table",
        "from rrlearn.data import table",
        "from ..data.table import Table",
        "def late():\n    from rrlearn.data.table import Table",
    ],
)
def test_each_kind_of_import_is_seen(statement, tmp_path):
    (file := tmp_path / "module.py").write_text(statement)
    assert "rrlearn.data.table" in fingerprint.read_source(file, "rrlearn.methods").imports


@pytest.mark.slow
def test_a_key_covers_every_module_of_ours_that_its_step_imports(plan, tmp_path, forgetful):
    study = {
        "folds": 2,
        "metric": "macro_f1",
        "learners": {
            "c45": {"tune": {"search": {"min_rows": [2]}}},
            "x": {"base": "own.py:Binary"},
        },
        "methods": ["c45.round_robin.bagged_boosting", "x.ordered.none"],
        "decoders": ["wu_lin_weng"],
    }
    jobs = plan(study).jobs
    files = download("glass", tmp_path, mirrors=())
    data = prepare("glass", files)
    folds = data.folds(split(data, Folding(2)))
    imported = {}
    for place, job in enumerate(jobs):
        if job.rule == "build_folds":
            call = partial(split, data, Folding(2))
        elif job.rule == "train":
            call = training = partial(evaluate, data, folds, replace(job.settings["recipe"]), 0)
        elif job.rule == "decode":
            call = partial(decode, *training.args, training(), job.settings["decoders"])
        else:
            continue
        imported[place] = python(RUN_AND_PRINT_MODULES, input=pickle.dumps(call)).split()
    assert len(imported) == 4

    read = fingerprint._own_source
    for module in set().union(*imported.values()) - {"rrlearn.parts"}:

        def as_if_edited(name, edited=module):
            return read(name)._replace(digest="edited") if name == edited else read(name)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(fingerprint, "_own_source", as_if_edited)
            forgetful()
            replanned = plan(study).jobs
        for place, modules in imported.items():
            assert module not in modules or replanned[place].key != jobs[place].key, module
