"""A researcher's study: settings, unlike comparisons, and the stored predictions."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import sklearn

from helpers import FILES
from rrlearn import load_predictions
from rrlearn.pipeline.steps.reporting import renew_reference
from rrlearn.study.results.stored import StoredResults
from rrlearn.support.errors import InputError
from rrlearn.support.files import write_bytes
from workdir import Workdir, table

FORMAT_1 = FILES / "format-1"
COLUMNS = ["dataset", "method", "decoder", "repeat", "fold", "row", "label", "prediction"]
PAIRS = "c45.round_robin.none"
PLUGIN = """
from rrlearn import C45Classifier

def wrapped(confidence):
    return C45Classifier(confidence)
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    workdir = Workdir(tmp_path_factory.mktemp("research"))
    (workdir.path / "mine.py").write_text(PLUGIN)
    others = ["own.round_robin.none", "tuned.round_robin.none", "c45.round_robin.bagging"]
    workdir.study(
        PAIRS,
        *others,
        "same.round_robin.none",
        "c45.few_trees.long",
        learners={
            "own": {"base": "mine.py:wrapped", "params": {"confidence": 0.25}},
            "tuned": {"base": "c45", "tune": {"search": {"min_rows": [2, 4]}}},
            "same": {"base": "c45"},
        },
        ensembles={
            "bagging": {"size": 4},
            "long": {"base": "boosting", "size": 12, "label": "boosted longer"},
            "few_trees": {"base": "dichotomies", "size": 3},
        },
        decoders=["price"],
        comparisons=[[other, PAIRS] for other in others],
        repeats=2,
    )
    workdir.steps()
    workdir.report = workdir.path / "reports" / "study"
    return workdir


def test_the_sizes_reach_the_models_and_the_methods_paragraph(study):
    models = study.table().groupby(["binarization", "ensemble"])["models"].max()
    assert models["round_robin", "bagging"] == 4 * 3
    assert models["few_trees", "long"] == 3 * 2
    paragraph = (study.report / "methods.txt").read_text()
    for words in ("Bagging drew 4", "“boosted longer”, boosting ran up to 12", "trees” was 3"):
        assert words in paragraph
    assert "10" not in paragraph


def test_unlike_comparisons_are_marked_wherever_they_stand(study):
    encoded, tuned, alike = study.table("comparisons")["unlike"]
    assert encoded.startswith("the first had categories as indicator columns")
    assert tuned.endswith("had a grid of 2 settings with 3 inner folds, and the second no tuning")
    assert pd.isna(alike)
    assert encoded in study.answer()
    assert (study.report / "index.html").read_text().count(encoded) == 2
    assert "Alike" in (study.report / "tables" / "comparisons.tex").read_text()


def test_the_loaded_predictions_give_the_reports_errors(study):
    rows = load_predictions(study.report)
    assert list(rows) == COLUMNS
    assert (rows["label"] == table()["species"].to_numpy()[rows["row"]]).all()
    wrong = rows.assign(wrong=rows["label"] != rows["prediction"])
    found = wrong.groupby(["dataset", "method", "decoder"])["wrong"].mean()
    results = study.table()
    results["method"] = results[["learner", "binarization", "ensemble"]].agg(".".join, axis=1)
    expected = results.set_index(["dataset", "method", "decoder"])["error_pct"] / 100
    assert found.to_dict() == pytest.approx(expected.to_dict())
    assert set(rows["repeat"]) == {0, 1}


def test_one_file_says_what_made_it(study, tmp_path):
    (file,) = study.path.glob("data/predictions/a-cv/wrapped.round_robin.none/r1-*.parquet")
    rows = load_predictions(shutil.copy(file, tmp_path), probabilities=True)
    origin = rows[["dataset", "method", "repeat"]].drop_duplicates()
    assert origin.to_numpy().tolist() == [["a", "own.round_robin.none", 1]]
    assert (rows[["p_a", "p_b", "p_c"]].idxmax(axis=1) == "p_" + rows["prediction"]).all()
    made_by = rows.attrs["provenance"]["own.round_robin.none"]
    assert made_by["settings"]["learner"] == "mine.py:wrapped"
    assert made_by["settings"]["params"] == {"confidence": 0.25}
    assert made_by["versions"]["sklearn"] == sklearn.__version__
    assert str(study.path) not in str(made_by)


def test_the_first_releases_files_load_alone_and_from_their_report(tmp_path):
    alone = load_predictions(FORMAT_1 / "predictions.parquet")
    assert list(alone) == COLUMNS
    assert (sorted(alone["row"]), set(alone["label"])) == (list(range(90)), {"a", "b", "c"})
    assert alone["method"].isna().all()

    name = f"my-table-holdout/{PAIRS}/r2-f1-0123456789abcdef"
    file = tmp_path / "data" / "predictions" / f"{name}.parquet"
    file.parent.mkdir(parents=True)
    shutil.copy(FORMAT_1 / "predictions.parquet", file)
    shutil.copy(file, file.with_stem(f"{file.stem}0"))
    jobs = [("prepare", "x"), ("train", name), ("train", f"{name}0")]
    record = {"format": 1, "source": "study.yaml", "jobs": jobs}
    write_bytes(tmp_path / "reports" / "old" / ".plan.json", json.dumps(record).encode())
    rows = load_predictions(tmp_path / "reports" / "old")
    assert rows.loc[0, ["dataset", "method", "repeat"]].tolist() == ["my-table:holdout", PAIRS, 2]
    assert rows["method"].value_counts().to_dict() == {PAIRS: 90, f"{PAIRS}#2": 90}
    file.unlink()
    with pytest.raises(InputError, match=r"is missing\. Run the study again"):
        load_predictions(tmp_path / "reports" / "old")


def test_other_paths_are_refused_and_never_called_fit_to_delete(study):
    table().to_parquet(study.path / "own.parquet")
    folds = next(study.path.glob("data/folds/*/*.parquet"))
    for path in ("nowhere", "data", "a.csv", "own.parquet", folds):
        with pytest.raises(InputError, match=r"does not exist|is not") as error:
            load_predictions(study.path / path)
        assert "Delete" not in str(error.value)


def test_a_reference_report_is_the_page_its_results_and_its_main_tables(study):
    reference = study.path / "reports" / "reference" / "study"
    renew_reference(page=[study.report / "index.html"], reference=[reference])
    files = [path.relative_to(reference) for path in reference.rglob("*.*")]
    assert len(files) == 5
    for file in set(files) - {Path("results.zip")}:
        assert (reference / file).read_bytes() == (study.report / file).read_bytes()

    pd.testing.assert_frame_equal(load_predictions(reference), load_predictions(study.report))
    coarse, fine = (
        StoredResults.load(folder / "results.zip").records[0].tested[0].summary
        for folder in (reference, study.report)
    )
    assert coarse.losses == fine.losses
    for metric in ("log_loss", "brier"):
        gaps = abs(coarse.row_losses[metric] ** 0.5 - fine.row_losses[metric] ** 0.5)
        assert 0 < gaps.max() <= 4 / 256


@pytest.mark.slow
def test_all_the_open_questions_get_an_answer(workdir):
    workdir.steps(study="questions", datasets="glass,car", folds=2)
    claims = workdir.table("claims", "questions").query("claim.str.startswith('Q')")
    assert claims["claim"].nunique() == 8
    assert set(claims["verdict"]) == {"undecided"}  # on two data sets
    errors = workdir.table(report="questions").query("learner == 'ripper'")
    errors = errors.query("binarization == 'double_round_robin'").set_index("decoder")["errors"]
    assert errors["qweighted"].tolist() == errors["vote"].tolist() == errors["default"].tolist()
