"""A user's table, from its file to the report."""

from rrlearn import load_model
from workdir import table


def run(workdir, frame, **config):
    frame.to_csv(workdir.path / "t.csv", index=False)
    plan = workdir.steps(study=None, data="t.csv", target="species", **config)
    page = (workdir.path / "reports" / "t" / "index.html").read_text()
    return " ".join([*plan.warnings(), workdir.answer("t")]), page


def test_a_test_file_with_a_new_class_and_category(workdir):
    table(("a", "b", "c", "d"), 40, seed=1).replace("red", "green").to_csv(workdir.path / "new.csv")
    run(workdir, table(), test="new.csv", allow_shift=True, methods="c45.*", metric="macro_f1")
    (row,) = (
        workdir.table(report="t")
        .query("decoder == 'default' and learner == 'c45'")
        .to_dict("records")
    )
    assert (row["protocol"], row["n_test"]) == ("holdout", 40)
    assert row["errors"] >= 10
    assert load_model(workdir.path / "reports/t/model.rrl").classes_.tolist() == list("abcd")


def test_an_id_that_leaks_the_class_does_not_reach_the_model(workdir):
    frame = table(("a",), 150).assign(
        species=sorted("abc" * 50), id=range(150), day=[*range(15)] * 10
    )
    said, page = run(workdir, frame, methods="c45.*,majority.*", group="day")
    assert "'id' is left out" in said
    assert workdir.table(report="t")["error_pct"].between(55, 78).all()
    assert "does not clearly beat" in page


def test_the_report_says_what_the_folds_could_not_test(workdir):
    frame = table(rows=120).assign(site=["north", "south"] * 60)
    frame.loc[frame.index[-20::2], "species"] = "late"  # all in the north
    said, page = run(workdir, frame, group="site", methods="c45*", metric="log_loss")
    for text in (said, page):
        assert "only 2 groups" in text
        assert "10 tested rows had to go wrong" in text
        assert "had never seen the class (“late”)" in text
    assert "2-fold" in page
