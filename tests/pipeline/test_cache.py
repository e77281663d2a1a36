"""Which results a change keeps, and what becomes of a damaged one."""

import os
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rrlearn.automl.request import read_request
from rrlearn.pipeline.plan import make_plan
from rrlearn.pipeline.report_folder import LAST_RUN, LastRun
from rrlearn.pipeline.steps.preparing import prepare_dataset
from rrlearn.pipeline.workdir import unused_files
from rrlearn.support.errors import InputError
from workdir import Workdir, table

RIPPER, C45 = "ripper.round_robin.none", "c45.native.none"
ONE_TABLE = {"study": None, "data": "t.csv", "target": "species", "methods": "logistic.native.none"}


def on_both(*methods):
    return {f"{name}/{method}" for name in ("a", "a_b") for method in methods}


def test_a_change_of_settings_reruns_the_affected_jobs_and_no_others(workdir, tmp_path_factory):
    assert workdir.study(RIPPER).train_here() == on_both(RIPPER)
    assert workdir.study(C45, RIPPER, decoders=["dag"]).train_here() == on_both(C45)
    assert len(list(workdir.path.glob("data/decoded/*/*/*.parquet"))) == 2
    workdir.study(C45, RIPPER, learners={"c45": {"params": {"confidence": 0.01}}})
    assert workdir.train_here() == on_both(C45)
    assert workdir.train_here(seed=2) == on_both(C45, RIPPER)

    os.utime(workdir.path / "a_b.csv")
    changed, before = workdir.path / "a.csv", (workdir.path / "a.csv").stat()
    table(seed=9).to_csv(changed, index=False)
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert workdir.train_here() == {f"a/{C45}", f"a/{RIPPER}"}

    clean = Workdir(tmp_path_factory.mktemp("clean"))
    for name in ("a.csv", "a_b.csv", "study.yaml"):
        shutil.copy(workdir.path / name, clean.path)
    clean.train_here()
    assert len(clean.predictions()) == 4
    assert clean.predictions().items() <= workdir.predictions().items()


def test_damaged_predictions_are_named_and_never_read_as_a_result(workdir):
    workdir.study(C45).train_here()
    victim = next(iter(workdir.stamps()))
    victim.write_bytes(victim.read_bytes()[:-20])
    with pytest.raises(SystemExit, match=f"{victim.name} is damaged"):
        workdir.steps()
    assert not (workdir.path / "reports/study/index.html").exists()
    victim.unlink()
    assert len(workdir.train_here()) == 1


def test_predictions_on_other_data_are_refused(workdir):
    workdir.study(C45).train_here()
    shutil.copy(*workdir.stamps())
    with pytest.raises(SystemExit, match="is damaged"):
        workdir.steps()


def edit_a_number(folder):
    stored = pq.read_table(folder / "recommendation.parquet")
    edited = stored.set_column(stored.column_names.index("loss"), "loss", pa.array([0.777]))
    pq.write_table(edited, folder / "recommendation.parquet")


def truncate_the_model(folder):
    (folder / "model.rrl").write_bytes((folder / "model.rrl").read_bytes()[:-100])


def change_a_byte_of_the_model(folder):
    content = bytearray((folder / "model.rrl").read_bytes())
    content[200] ^= 1
    (folder / "model.rrl").write_bytes(content)


@pytest.mark.parametrize("damage", [edit_a_number, truncate_the_model, change_a_byte_of_the_model])
def test_a_damaged_recommendation_is_not_published(workdir, damage):
    table().to_csv(workdir.path / "t.csv", index=False)
    (advice,) = workdir.steps("recommend", **ONE_TABLE).report.inputs["advice"]
    damage(workdir.path / advice)
    with pytest.raises(SystemExit, match=f"{advice} is damaged"):
        workdir.steps(**ONE_TABLE)
    assert not (workdir.path / "reports").exists()


def test_a_table_that_changes_during_the_run_is_refused(workdir, monkeypatch):
    (job, *_) = make_plan(read_request({"study": "study.yaml"}, workdir.study(C45).path)).jobs
    table(seed=9).to_csv(workdir.path / "a.csv", index=False)
    monkeypatch.chdir(workdir.path)
    with pytest.raises(InputError, match="changed during the run"):
        prepare_dataset(output=[job.output], **job.settings)


def test_clean_keeps_the_users_files_and_what_a_report_or_its_latest_run_stands_on(workdir):
    def clean():
        for path in unused_files(workdir.path):
            path.unlink()

    def stop_short(**config):
        jobs = [(job.rule, job.name) for job in workdir.steps("decode", **config).jobs]
        last_run = LastRun(source=str(workdir.path / "study.yaml"), jobs=jobs)
        (workdir.path / "reports" / "study" / LAST_RUN).write_text(last_run.model_dump_json())

    workdir.study(C45, "c45.round_robin.none").steps()
    reported = set(workdir.stamps())
    stop_short(methods=C45, seed=2)
    stop_short(methods=C45, seed=3)
    (scores, *_) = sorted(workdir.path.glob("data/scores/*"))
    mine = [
        workdir.path / "logs" / "app" / "app-1766662000123456.log",
        workdir.path / "data" / "findings" / "mine-0123456789abcdef.rrl",
        workdir.path / "data" / "prepared" / "mine-0123456789abcdef.parquet",
        workdir.path / "data" / "scores" / "mine.csv",
    ]
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        table().to_parquet(path)

    clean()
    assert reported < set(workdir.stamps())
    assert len(workdir.stamps()) == len(reported) + 2  # those of the latest run
    assert scores.exists()
    assert workdir.train_here() == set()

    workdir.steps(methods=C45, seed=3)
    clean()
    assert len(workdir.stamps()) == 2
    assert not scores.exists()
    assert all(path.exists() for path in mine)
