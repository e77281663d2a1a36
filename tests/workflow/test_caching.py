import os
import shutil

import pytest

from workdir import ROOT, Workdir, rrlearn, table

RIPPER, C45 = "ripper.round_robin.none", "c45.native.none"


def on_both(*methods):
    return {f"{name}/{method}" for name in ("a", "a_b") for method in methods}


def test_a_change_of_settings_reruns_the_affected_jobs_and_no_others(workdir, tmp_path_factory):
    assert workdir.study(RIPPER).train() == on_both(RIPPER)
    assert workdir.study(C45, RIPPER, decoders=["dag"]).train() == on_both(C45)
    assert len(list(workdir.path.glob("data/decoded/*/*/*.parquet"))) == 2
    workdir.study(C45, RIPPER, learners={"c45": {"params": {"confidence": 0.01}}})
    assert workdir.train() == on_both(C45)
    assert workdir.train(seed=2) == on_both(C45, RIPPER)

    os.utime(workdir.path / "a_b.csv")
    changed, before = workdir.path / "a.csv", (workdir.path / "a.csv").stat()
    table(seed=9).to_csv(changed, index=False)
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    shutil.rmtree(workdir.path / ".snakemake")
    assert workdir.train() == {f"a/{C45}", f"a/{RIPPER}"}

    clean = Workdir(tmp_path_factory.mktemp("clean"))
    for name in ("a.csv", "a_b.csv", "study.yaml"):
        shutil.copy(workdir.path / name, clean.path)
    clean.train(cores=8)
    assert len(clean.predictions()) == 4
    assert clean.predictions().items() <= workdir.predictions().items()


def test_the_report_follows_the_seed_there_and_back_and_clean_keeps_what_it_uses(workdir):
    errors = []
    for seed in (1, 2, 1):
        stamps = workdir.stamps()
        workdir.study(C45).run(seed=seed)
        errors.append(workdir.table().set_index("dataset")["log_loss"].to_dict())
    assert errors[0] == errors[2] != errors[1]
    assert errors[0]["a"] != errors[0]["a_b"]
    assert workdir.stamps() == stamps

    (own := workdir.path / "data" / "models" / "mine.parquet").parent.mkdir()
    own.touch()
    assert "Would delete" in rrlearn("clean", "--dry-run", cwd=workdir.path).stdout
    assert len(workdir.stamps()) == 4
    rrlearn("clean", "--out", workdir.path)
    assert len(workdir.stamps()) == 2
    assert own.exists()
    assert "Nothing to be done" in workdir.run(seed=1)


@pytest.fixture
def checkout(tmp_path):
    for name in ("config", "envs", "profiles", "workflow"):
        shutil.copytree(ROOT / name, tmp_path / "checkout" / name)
    shutil.copy(ROOT / "Snakefile", tmp_path / "checkout")
    return tmp_path / "checkout"


def test_a_change_of_code_reruns_the_jobs_that_use_it(checkout, tmp_path):
    def edit(module):
        with (checkout / "workflow" / "rrlearn" / module).open("a") as file:
            file.write("# edited\n")

    workdir = Workdir(tmp_path / "run", checkout).study("rlsc.one_vs_all.none", C45)
    workdir.train()
    edit("report/render.py")
    edit("analysis/statistics.py")
    assert workdir.train() == set()
    edit("learners/kernels/gram.py")
    assert workdir.train() == on_both("rlsc.one_vs_all.none")
