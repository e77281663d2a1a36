import io
import json

import pandas as pd
import pytest

from rrlearn import compare, load_model
from workdir import rrlearn, table

pytestmark = pytest.mark.slow

LABELS = ("<script>", "=1+1", "a&b_%", "../x", "NA", "Größe")


def run(workdir, frame, *options, name="t.csv", target="species"):
    frame.to_csv(workdir.path / name, index=False)
    return rrlearn("run", name, "--target", target, "--out", "out", *options, cwd=workdir.path)


def test_from_a_table_to_predictions(workdir):
    frame, name = table(LABELS, 180).rename(columns={"species": "007"}), "a {b} <e> $(c); 'd'.csv"
    options = ["--metric", "log_loss", "--methods", "logistic.*,majority.*"]
    output = run(workdir, frame, *options, name=name, target="007").stderr
    (report,) = (workdir.path / "out" / "reports").iterdir()
    assert "models to fit" in output
    *_, answer, _, model = output.splitlines()
    assert "logistic regression" in answer
    assert model == f"The model is {report / 'model.rrl'}"
    assert "wu_lin_weng" in set(pd.read_csv(report / "tables" / "results.csv")["decoder"])
    assert "log loss is about" in (report / "index.html").read_text()
    output = rrlearn(
        "predict", report / "model.rrl", workdir.path / name, "--proba", "--raw"
    ).stdout
    predicted = pd.read_csv(io.StringIO(output), keep_default_na=False)
    assert (
        predicted["prediction"].tolist() == load_model(report / "model.rrl").predict(frame).tolist()
    )
    assert (predicted["prediction"] == frame["007"]).mean() > 0.6
    assert ("p_" + predicted.pop("prediction") == predicted.idxmax(axis=1)).all()


def test_the_users_files_in_a_reports_folder_stay(tmp_path):
    folder = tmp_path / "reports" / "sales"
    (folder / "tables").mkdir(parents=True)
    (tmp_path / "default").mkdir()  # which Snakemake would take for a broken profile
    table().to_csv(folder / "tables" / "sales.csv", index=False)
    for name in ("index.html", "notes.txt", ".report-draft"):
        (folder / name).write_text("mine")
    mine = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    command = ("run", folder / "tables" / "sales.csv", "--target", "species", "--methods", "c45*")

    message = rrlearn(*command, cwd=tmp_path, ok=False).stderr
    assert "reports/sales/index.html, which rrlearn did not write" in message
    assert "Traceback" not in message
    assert {path: path.read_bytes() for path in mine} == mine
    (folder / "index.html").unlink()
    del mine[folder / "index.html"]
    assert "No baseline ran" in rrlearn(*command, cwd=tmp_path).stderr
    assert {path: path.read_bytes() for path in mine} == mine


def test_a_bundled_profile_is_found_by_name(tmp_path):
    done = rrlearn("run", "--study", "quick", "--profile=slurm", "--list-rules", cwd=tmp_path)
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


def test_a_budget_ends_as_in_compare_and_a_method_left_out_can_still_be_saved(workdir):
    frame = table(tuple("abcdef"), rows=600)
    frame.to_parquet(workdir.path / "X.parquet")
    config = {"study": None, "data": "X.parquet", "target": "species", "split": "random"}
    workdir.run(budget=3, **config)
    plan = workdir.steps(budget=3, **config)
    results = workdir.table(report="X").query("decoder == 'default' and method != 'blend'")
    assert set(results["method"]) == set(map(str, plan.study.recipes))
    assert "Nothing to be done" in workdir.run(budget=3, **config)

    X = frame.drop(columns="species")
    saved = load_model(workdir.path / "reports" / "X" / "model.rrl")
    in_python = compare(X, frame["species"], split="random", budget=3).model
    assert (saved.predict_proba(X) == in_python.predict_proba(X)).all()

    left_out = str(plan.run.too_costly[0])
    trained = workdir.trained_by(workdir.steps, budget=3, model=left_out, **config)
    assert trained == {f"X/{left_out}"}
    assert load_model(workdir.path / "reports" / "X" / "model.rrl").method == left_out
