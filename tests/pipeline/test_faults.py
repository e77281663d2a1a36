import errno
import fcntl
import os
import re
import resource
import signal
import time

import psutil
import pytest

from rrlearn.pipeline.workdir import claim
from workdir import ROOT, TRAINING_ONLY, Workdir, table

pytestmark = pytest.mark.slow

METHODS = [f"ripper.{name}.none" for name in ("ordered", "one_vs_all", "round_robin")]
PLUGIN = """
import multiprocessing, os, pathlib, signal, time
import joblib, numba, threadpoolctl
from sklearn.naive_bayes import GaussianNB

class Moody(GaussianNB):
    def fit(self, X, y):
        if multiprocessing.parent_process():  # in a job, and not in the plan's trial
            pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
            pools += [numba.get_num_threads(), joblib.cpu_count()]  # LightGBM asks for the last
            pathlib.Path("threads").write_text(str(set(pools)))
            while os.path.exists("wait"):
                time.sleep(0.05)
            if os.path.exists("fail"):
                raise RuntimeError("out of luck")
            if os.path.exists("crash"):
                os.kill(os.getpid(), signal.SIGKILL)
        return super().fit(X, y)
"""
# Tests that run in the background inherit a shell's ignoring of Ctrl-C.
INTERRUPTIBLE = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    workdir = Workdir(tmp_path_factory.mktemp("undisturbed")).study(*METHODS)
    workdir.train_here()
    assert len(workdir.predictions()) == 6
    return workdir.predictions()


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)


def with_plugin(workdir):
    (workdir.path / "moody.py").write_text(PLUGIN)
    learners = {"moody": {"base": "moody.py:Moody"}}
    return workdir.study("moody.native.none", METHODS[0], learners=learners)


def test_an_interrupted_run_resumes_and_loses_no_finished_job(workdir, undisturbed):
    workdir.study(*METHODS)
    for finished, way in ((1, signal.SIGINT), (5, signal.SIGKILL)):
        process = workdir.start(*TRAINING_ONLY, cores=1, popen=INTERRUPTIBLE)
        wait_until(lambda count=finished: len(workdir.stamps()) >= count, process)
        os.killpg(process.pid, way)
        process.communicate()
        assert process.returncode != 0
    kept = workdir.stamps()
    workdir.train(cores=8)
    # Each interruption came as a job wrote its file, and so before Snakemake had seen it end.
    assert len(kept.items() - workdir.stamps().items()) <= 2 < len(kept)
    assert workdir.predictions() == undisturbed


@pytest.mark.parametrize(
    "victim", ["all, by Ctrl-C", "Snakemake, by SIGTERM", "Snakemake", "the fork server"]
)
def test_a_stopped_run_leaves_no_process_behind(workdir, victim):
    (workdir.path / "wait").touch()
    process = with_plugin(workdir).start(*TRAINING_ONLY, popen=INTERRUPTIBLE, methods="moody.*")
    try:
        wait_until((workdir.path / "threads").exists, process)
        snakemake = psutil.Process(process.pid)
        (server,) = (child for child in snakemake.children() if "serve(" in child.cmdline()[-1])
        wait_until(lambda: len(server.children()) == 2, process)
        started = snakemake.children(recursive=True)
        if victim == "all, by Ctrl-C":
            os.killpg(process.pid, signal.SIGINT)
        elif victim == "Snakemake, by SIGTERM":
            process.terminate()
        else:
            os.kill(process.pid if victim == "Snakemake" else server.pid, signal.SIGKILL)
        output = process.communicate(timeout=60)[0]
        _, left = psutil.wait_procs(started, timeout=5)
        assert all(each.status() == psutil.STATUS_ZOMBIE for each in left)
    finally:
        (workdir.path / "wait").unlink()
    assert process.returncode != 0
    assert "Traceback" not in output
    if ", by" in victim:
        assert "was stopped. The same command resumes" in output
        assert "Failed" not in output


def test_a_job_that_is_killed_stops_no_other(workdir):
    (workdir.path / "crash").touch()
    assert "Error: The job was stopped by SIGKILL" in with_plugin(workdir).run(ok=False)
    assert len(workdir.stamps()) == 2


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS])
def test_a_file_system_without_locks_gives_a_warning(tmp_path, monkeypatch, capsys, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", refuse)
    with claim(tmp_path):
        assert "no locks" in capsys.readouterr().err


def full_disk(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def test_a_rerun_that_fails_in_its_last_step_leaves_the_earlier_model_and_report(workdir):
    table().to_csv(workdir.path / "t.csv", index=False)
    config = {"study": None, "data": "t.csv", "target": "species", "methods": "c45*"}
    workdir.steps(**config)
    report = workdir.path / "reports" / "t"
    earlier = {path: path.read_bytes() for path in report.rglob("*") if path.is_file()}
    assert "Failed: render" in workdir.run(ok=False, popen=full_disk(80_000), seed=2, **config)
    assert {path: path.read_bytes() for path in earlier} == earlier


def test_a_run_resumes_after_the_disk_was_full(workdir, undisturbed):
    workdir.study(*METHODS).steps("build_folds")
    assert "File too large" in workdir.run(*TRAINING_ONLY, ok=False, popen=full_disk(3000))
    assert not list(workdir.path.rglob("*.partial"))
    workdir.train()
    assert workdir.predictions() == undisturbed


def test_a_second_run_is_refused_and_a_job_has_one_thread(workdir):
    (workdir.path / "wait").touch()
    many = {"OMP_NUM_THREADS": "8", "OPENBLAS_NUM_THREADS": "8", "NUMBA_NUM_THREADS": "8"}
    first = with_plugin(workdir).start(*TRAINING_ONLY, cores=8, env=many)
    try:
        wait_until((workdir.path / "threads").exists, first)
        assert "Another run is using" in workdir.run(ok=False)
    finally:
        (workdir.path / "wait").unlink()
        output = first.communicate()[0]
    assert first.returncode == 0, output
    assert len(workdir.stamps()) == 4
    assert (workdir.path / "threads").read_text() == "{1}"


def test_a_failed_job_stops_no_other_and_shows_as_failed(workdir):
    (workdir.path / "fail").touch()
    output = with_plugin(workdir).run(ok=False)
    assert "Failed: train a-cv/Moody.native.none" in output
    assert "RuntimeError: out of luck\n  Log: logs/train/a" in output
    assert len(output.splitlines()) < 30
    workdir.steps(partial=True)
    status = workdir.table().groupby("learner")["status"].agg(list).to_dict()
    assert status == {"moody": ["failed"] * 2, "ripper": ["done"] * 2}
    assert "This report is partial" in (workdir.path / "reports/study/index.html").read_text()


def test_xgboost_runs_on_the_two_threads_that_it_is_given(workdir):
    with_plugin(workdir).study(
        "moody.native.none", "xgboost.native.none", learners={"moody": {"base": "moody.py:Moody"}}
    )
    assert len(workdir.train("--set-threads", "train=2")) == 4
    assert (workdir.path / "threads").read_text() == "{2}"


def test_a_users_own_hook_and_wildcards_work_beside_ours(workdir):
    rule = 'rule mine:\n    output: "mine/{fold}.txt"\n    shell: "touch {output}"\n'
    hook = 'onstart:\n    print("my own hook")\n'
    (workdir.path / "own.smk").write_text(f'include: "{ROOT / "Snakefile"}"\n{rule}{hook}')
    options = ["mine/1.txt", "--snakefile", "own.smk"]
    workdir.study(METHODS[0])
    with claim(workdir.path):
        assert "Another run is using" in workdir.run(*options, ok=False)
    assert "my own hook" in workdir.run(*options)
    assert (workdir.path / "mine" / "1.txt").exists()


def test_a_run_builds_again_what_snakemake_has_deleted(workdir):
    workdir.study(METHODS[0]).steps()
    workdir.run("--delete-all-output")
    page = workdir.path / "reports" / "study" / "index.html"
    assert not page.exists()
    workdir.steps(seed=2)
    assert page.exists()


def test_quiet_hides_the_progress_but_no_failure(workdir):
    (workdir.path / "fail").touch()
    output = with_plugin(workdir).run(*TRAINING_ONLY, "--quiet", "progress", "rules", ok=False)
    assert "RuntimeError: out of luck" in output
    assert not re.search("jobs to run|jobs done|Select jobs|Building DAG", output)


def test_a_full_disk_that_stops_snakemake_itself_gives_one_line(workdir):
    """It copies the earlier report aside, before our step replaces that."""
    workdir.study(METHODS[0]).steps()
    workdir.steps("render", seed=2)
    output = workdir.run(ok=False, popen=full_disk(20_000), seed=2)
    assert "Error: [Errno 27] File too large" in output
    assert "Traceback" not in output


def test_a_run_that_prepares_a_table_again_goes_on_to_its_report(workdir):
    assert len(workdir.study(METHODS[0]).train()) == 2
    assert workdir.trained_by(workdir.run, "--forcerun", "prepare") == set()
    assert (workdir.path / "reports" / "study" / "index.html").exists()
