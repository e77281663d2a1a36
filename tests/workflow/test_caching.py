import os
import shutil

from workdir import Workdir, rrlearn, table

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
    assert len(list(workdir.path.glob("data/findings/*/results.parquet"))) == 1
    assert own.exists()
    assert "Nothing to be done" in workdir.run(seed=1)


def test_a_deleted_input_refits_only_what_is_new(workdir):
    workdir.study(RIPPER).train()
    for cache in ("tables", "folds", "compiled"):
        shutil.rmtree(workdir.path / "data" / cache)
    added = "ripper.ordered.none"
    assert workdir.study(RIPPER, added).train() == on_both(added)
    shutil.rmtree(workdir.path / "data" / "folds")
    assert workdir.train("--forcerun", "train") == on_both(RIPPER, added)


def test_deleted_models_are_made_again_for_a_decoder(workdir):
    workdir.study(RIPPER).train()
    next(workdir.path.glob("data/predictions/a-cv/*/*.models")).unlink()
    assert workdir.train() == set()
    assert workdir.study(RIPPER, decoders=["dag"]).train() == {f"a/{RIPPER}"}
    assert len(list(workdir.path.glob("data/decoded/*/*/*.parquet"))) == 2


def test_a_moved_plugin_refits_nothing_and_its_models_still_decode(workdir):
    plugin = workdir.path / "mine.py"
    plugin.write_text("from sklearn.naive_bayes import GaussianNB\nclass Bayes(GaussianNB): pass\n")
    workdir.study("x.round_robin.none", learners={"x": {"base": "mine.py:Bayes"}}).train()
    (workdir.path / "elsewhere").mkdir()
    plugin.rename(workdir.path / "elsewhere" / "moved.py")
    learners = {"x": {"base": "elsewhere/moved.py:Bayes"}}
    assert workdir.study("x.round_robin.none", learners=learners, decoders=["dag"]).train() == set()
    assert len(list(workdir.path.glob("data/decoded/*/*/*.parquet"))) == 2
