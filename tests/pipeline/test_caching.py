"""Snakemake's own triggers rerun nothing that a key does not."""

import pytest

from workdir import rrlearn, table

pytestmark = pytest.mark.slow

RIPPER, C45 = "ripper.round_robin.none", "c45.native.none"
PLUGIN = "from sklearn.naive_bayes import GaussianNB\nclass Bayes(GaussianNB): pass\n"


def test_the_report_follows_the_seed_there_and_back_and_clean_keeps_what_it_uses(workdir):
    errors = []
    workdir.study(C45)
    # Snakemake has no record of the first two runs, so the keys alone must do.
    for run, seed in ((workdir.steps, 1), (workdir.steps, 2), (workdir.run, 1)):
        stamps = workdir.stamps()
        run(seed=seed)
        errors.append(workdir.table().set_index("dataset")["macro_f1_pct"].to_dict())
    assert errors[0] == errors[2] != errors[1]
    assert errors[0]["a"] != errors[0]["a_b"]
    assert workdir.stamps() == stamps

    assert "Would delete" in rrlearn("clean", "--dry-run", cwd=workdir.path).stdout
    assert len(workdir.stamps()) == 4
    rrlearn("clean", "--out", workdir.path)
    assert len(workdir.stamps()) == 2
    assert len(list(workdir.path.glob("data/scores/*.parquet"))) == 2
    assert "Nothing to be done" in workdir.run(seed=1)


def test_moved_and_renamed_things_refit_nothing_but_deleted_models_are_made_again(workdir):
    plugin = workdir.path / "mine.py"
    plugin.write_text(PLUGIN)
    workdir.study("x.round_robin.none", RIPPER, learners={"x": {"base": "mine.py:Bayes"}}).train()

    (workdir.path / "elsewhere").mkdir()
    plugin.rename(workdir.path / "elsewhere" / "moved.py")
    table().to_csv(workdir.path / "a.csv", index=False, sep=";")
    next(workdir.path.glob(f"data/predictions/a-cv/{RIPPER}/*.models")).unlink()
    learners = {"y": {"base": "elsewhere/moved.py:Bayes"}}
    workdir.study("y.round_robin.none", RIPPER, C45, learners=learners, decoders=["dag"])
    assert workdir.train() == {f"a/{RIPPER}", f"a/{C45}", f"a_b/{C45}"}
    assert len(list(workdir.path.glob("data/decoded/*/*/*.parquet"))) == 4
