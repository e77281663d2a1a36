import io
import json

import pandas as pd
import pytest

from rrlearn import load_model
from workdir import rrlearn, table

LABELS = ("<script>", "=1+1", "a&b_%", "../x", "NA", "Größe")


def run(workdir, frame, *options, name="t.csv", target="species"):
    frame.to_csv(workdir.path / name, index=False)
    return rrlearn("run", name, "--target", target, "--out", "out", *options, cwd=workdir.path)


def test_from_a_table_to_predictions(workdir):
    frame, name = table(LABELS, 180).rename(columns={"species": "007"}), "a {b} $(c); 'd'.csv"
    options = ["--metric", "log_loss", "--methods", "logistic.*,majority.*"]
    output = run(workdir, frame, *options, name=name, target="007").stderr
    (report,) = (workdir.path / "out" / "reports").iterdir()
    assert "models to fit" in output
    *_, answer, _, model = output.splitlines()
    assert "logistic regression" in answer
    assert model == f"The model is {report / 'model.rrl'}"
    assert "wu_lin_weng" in set(pd.read_csv(report / "tables" / "results.csv")["decoder"])
    assert "expect its log loss" in (report / "index.html").read_text()
    output = rrlearn(
        "predict", report / "model.rrl", workdir.path / name, "--proba", "--raw"
    ).stdout
    predicted = pd.read_csv(io.StringIO(output), keep_default_na=False)
    assert (
        predicted["prediction"].tolist() == load_model(report / "model.rrl").predict(frame).tolist()
    )
    assert (predicted["prediction"] == frame["007"]).mean() > 0.6
    assert ("p_" + predicted.pop("prediction") == predicted.idxmax(axis=1)).all()


def test_a_test_file_with_a_new_class_and_category(workdir):
    table(("a", "b", "c", "d"), 40, seed=1).replace("red", "green").to_csv(workdir.path / "new.csv")
    run(
        workdir,
        table(),
        "--test",
        "new.csv",
        "--allow-shift",
        "--methods",
        "c45.*",
        "--metric",
        "macro_f1",
    )
    results = pd.read_csv(workdir.path / "out/reports/t/tables/results.csv")
    (row,) = results.query("decoder == 'default'").to_dict("records")
    assert (row["protocol"], row["n_test"]) == ("holdout", 40)
    assert row["errors"] >= 10
    assert load_model(workdir.path / "out/reports/t/model.rrl").classes_.tolist() == list("abcd")


def test_an_id_that_leaks_the_class_does_not_reach_the_model(workdir):
    frame = table(("a",), 150).assign(
        species=sorted("abc" * 50), id=range(150), day=[*range(15)] * 10
    )
    output = run(workdir, frame, "--methods", "c45.*,majority.*", "--group", "day").stderr
    assert "'id' is left out" in output
    results = pd.read_csv(workdir.path / "out/reports/t/tables/results.csv")
    assert results["error_pct"].between(55, 78).all()
    assert "does not clearly beat" in (workdir.path / "out/reports/t/index.html").read_text()


def test_the_report_says_what_the_folds_could_not_test(workdir):
    frame = table(rows=120).assign(site=["north", "south"] * 60)
    frame.loc[frame.index[-20::2], "species"] = "late"  # all in the north
    frame.to_csv(workdir.path / "t.csv", index=False)
    options = (
        "--target",
        "species",
        "--group",
        "site",
        "--methods",
        "c45*",
        "--metric",
        "log_loss",
    )
    said = rrlearn("run", "t.csv", *options, cwd=workdir.path).stderr
    page = (workdir.path / "reports" / "t" / "index.html").read_text()
    for text in (said, page):
        assert "has only 2 groups" in text
        assert "cannot be estimated" in text
        assert "not trained on the class of 10 test rows (“late”)" in text
    assert "2-fold cross-validation" in page


def test_a_truncated_model_is_not_published(workdir):
    options = ["run", "t.csv", "--target", "species", "--methods", "c45.*"]
    table().to_csv(workdir.path / "t.csv", index=False)
    (workdir.path / "default").mkdir()  # which Snakemake would take for a broken profile
    rrlearn(*options, cwd=workdir.path)
    (cached,) = workdir.path.glob("data/models/*.rrl")
    cached.write_bytes(cached.read_bytes()[:-100])
    (published := workdir.path / "reports" / "t" / "model.rrl").unlink()
    assert f"{cached.name} is damaged" in rrlearn(*options, cwd=workdir.path, ok=False).stderr
    assert not published.exists()


@pytest.mark.parametrize("spelling", [["--profile=slurm"], ["--profile", "slurm"]])
def test_a_bundled_profile_is_found_by_name(tmp_path, spelling):
    done = rrlearn("run", "--study", "quick", *spelling, "--list-rules", cwd=tmp_path)
    assert "profiles/slurm" in done.stderr


def test_inspect(tmp_path):
    table().to_csv(tmp_path / "t.csv", index=False, sep=";", decimal=",")
    notes = json.loads(
        rrlearn("inspect", tmp_path / "t.csv", "--target", "species", "--json").stdout
    )
    assert (notes["rows"], notes["classes"], notes["warnings"]) == (
        90,
        dict.fromkeys("abc", 30),
        [],
    )
    assert notes["columns"] == {"length": "numeric", "width": "numeric", "colour": "categorical"}
    assert notes["missing"]["width"] == 9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run", "Give a table"),
        ("run t.csv --traget species", "Did you mean '--target'?"),
        ("run t.csv --target specis", "Did you mean 'species'?"),
        ("inspect t.csv --target length", "looks continuous"),
        ("inspect t.csv --target species --header-row x", "header_row"),
        ("predict absent.rrl t.csv", "does not exist"),
        ("clean", "No run has used"),
    ],
)
def test_refusals(tmp_path, arguments, message):
    table().to_csv(tmp_path / "t.csv", index=False)
    error = rrlearn(*arguments.split(), cwd=tmp_path, ok=False).stderr
    assert message in error
    assert "Traceback" not in error
