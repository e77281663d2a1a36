"""A model in a service: its rows, its reasons, abstaining, and the small install."""

import json
import re
import runpy
import subprocess
import sys
import threading
import venv
from contextlib import chdir
from urllib.request import ProxyHandler, build_opener
from wsgiref.simple_server import make_server

import numpy as np
import pandas as pd
import pytest

from helpers import recipe
from rrlearn import compare, load_model
from rrlearn.automl.model.file import save_model
from rrlearn.automl.model.fitted import FittedModel
from rrlearn.automl.model.output import OutputOptions, prediction_frames
from rrlearn.data.reader.options import Reading, TableOptions
from rrlearn.data.reader.read import read_dataset
from rrlearn.methods.fit import fit
from rrlearn.parts import LEARNERS
from rrlearn.support.errors import InputError
from workdir import ROOT, blank_figures, rrlearn, table, text_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BLEND = ["rfm.native.none", "few_trees.native.none"]


def compared(rows, methods=BLEND):
    return compare(rows.drop(columns="y"), rows["y"], methods=methods, split="random")


def planted(n_rows, n_columns, seed=0):
    """The class is the band of x3, unless the colour is red."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.normal(size=(n_rows, n_columns)).round(2)).add_prefix("x")
    rows["colour"] = rng.choice(["red", "blue", "green"], n_rows, p=[0.2, 0.4, 0.4])
    bands = np.array(["low", "middle", "high"])[np.digitize(rows["x3"], [-0.5, 0.5])]
    return rows.assign(y=np.where(rows["colour"] == "red", "alarm", bands))


@pytest.fixture(scope="module")
def model():
    return compared(planted(600, 5)).model


@pytest.mark.parametrize("n_columns", [5, 60])
def test_the_planted_cause_is_named_with_its_value(n_columns):
    model = compared(planted(600, n_columns)).model
    new = planted(200, n_columns, seed=1)
    right = new.assign(because=model.explain(new))[model.predict(new) == new["y"]]
    is_named = [
        row.because.startswith(
            f"colour = {row.colour}" if "alarm" in row.y + row.because else f"x3 = {row.x3:g}"
        )
        for row in right.itertuples()
    ]
    assert np.mean(is_named) > 0.9
    assert not any(f"rather than {row.y})" in row.because for row in right.itertuples())


@pytest.mark.parametrize("length", [5, 60])
def test_the_planted_word_is_named_and_the_report_lists_it(length, tmp_path):
    rng = np.random.default_rng(0)
    y = rng.choice(["refund", "parcel", "password"], 400)
    words = rng.integers(300, size=(400, length))
    texts = [
        " ".join([*(f"w{n}" for n in row), label.title()])
        for row, label in zip(words, y, strict=True)
    ]
    rows = pd.DataFrame({"text": texts, "y": np.char.upper(y)})
    result = compared(rows[:300], "linear_svm.one_vs_all.none")
    right = rows[300:][result.model.predict(rows[300:]) == rows["y"][300:]]
    first_reasons = [why.split("”")[0] for why in result.model.explain(right)]
    assert len(right) > 80
    assert first_reasons == [f"text has “{label.lower()}" for label in right["y"]]
    with blank_figures():
        folder = result.report(tmp_path / "report").parent
    listed = pd.read_csv(folder / "tables" / "recall.csv")
    assert (listed["words"].str.split(", ").str[0] == listed["class"].str.lower()).all()
    assert "Telling words" in text_of(folder / "index.html")
    rrlearn("report", folder, "--out", "again", cwd=tmp_path)
    assert "Telling words" not in text_of(tmp_path / "again" / "index.html")


@pytest.mark.parametrize("method", ["ripper.double_round_robin.none", "ripper.one_vs_all.none"])
def test_a_model_of_rules_quotes_a_rule_that_the_row_meets(method, tmp_path):
    planted(600, 5).to_csv(tmp_path / "t.csv", index=False)
    rrlearn("run", "t.csv", "--target", "y", "--methods", method, "--model", method, cwd=tmp_path)
    model = load_model(tmp_path / "reports" / "t" / "model.rrl")
    new = planted(100, 5, seed=1)
    quoted = [re.match("the rule “if (.*) then (.*)”", why) for why in model.explain(new)]
    assert np.mean(list(map(bool, quoted))) > 0.9
    for row, (rule, label) in enumerate(zip(quoted, model.predict(new), strict=True)):
        if rule:
            assert rule[2] == label
            assert row in new.query(re.sub(r"colour = (\w+)", r"colour == '\1'", rule[1])).index


def test_rows_may_be_dicts_or_a_series(model):
    new = planted(6, 5, seed=1).drop(columns="y")
    new.loc[2, ["x0", "colour"]] = None
    expected = model.predict_proba(new)
    records = new.to_dict("records")
    assert model.predict_proba(records) == pytest.approx(expected)
    for row, record in enumerate(records):
        as_text = {name: str(value) if value == value else None for name, value in record.items()}
        for form in (record, as_text, new.iloc[row]):
            assert model.predict_proba(form) == pytest.approx(expected[[row]])
    del records[2]["x0"]
    assert model.predict_proba(records) == pytest.approx(expected)
    with pytest.raises(InputError, match="x0"):
        model.predict(records[2])
    with pytest.raises(InputError, match="column 'x0': 'tall' is not a number"):
        model.predict(records[0] | {"x0": "tall"})


def test_abstaining_keeps_the_error_at_its_aim(tmp_path):
    rows = table(("a", "b", "c", "d"), rows=3000).rename(columns={"species": "y"})
    compared(rows[:1000], "logistic.native.none").model.save(tmp_path / "m.rrl")
    model = load_model(tmp_path / "m.rrl")
    new = rows[1000:]
    predicted = model.predict(new, min_confidence="auto")
    is_accepted = pd.notna(predicted)
    assert 0.1 < is_accepted.mean() < 0.9
    error = 100 * np.mean(predicted[is_accepted] != new["y"][is_accepted])
    assert error < 7 < model.evaluate(new).error_pct

    new.to_csv(tmp_path / "new.csv", index=False)
    wanted = OutputOptions(min_confidence="auto", explain=True)
    (frame,) = prediction_frames(model._fitted, tmp_path / "new.csv", {}, wanted)
    assert ((frame["prediction"] != "") == is_accepted).all()
    assert frame["because"].tolist() == model.explain(tmp_path / "new.csv")
    command = "evaluate", "m.rrl", "new.csv", "--json"
    assert "accepted_pct" not in json.loads(rrlearn(*command, cwd=tmp_path).stdout)
    found = json.loads(rrlearn(*command, "--min-confidence", "auto", cwd=tmp_path).stdout)
    assert found["accepted_pct"] == pytest.approx(100 * is_accepted.mean())
    assert found["accepted_error_pct"] == pytest.approx(error)
    assert "0.0 % of the rows reach the confidence." in str(model.evaluate(new, min_confidence=1))
    with pytest.raises(InputError, match="no tested confidence"):
        model.refit(new[:200]).predict(new, min_confidence="auto")
    with pytest.raises(InputError, match="min_confidence"):
        model.predict(new, min_confidence=90)


def test_the_manuals_service_answers(model, tmp_path):
    model.save(tmp_path / "reports" / "my" / "model.rrl")
    page = (ROOT / "docs" / "shipping.md").read_text()
    (tmp_path / "service.py").write_text(re.search(r"(?s)```python\n(.*?)```", page)[1])
    with chdir(tmp_path):
        application = runpy.run_path("service.py")["application"]
    row = {f"x{number}": 0 for number in range(5)} | {"colour": "red"}
    with make_server("127.0.0.1", 0, application) as server:
        threading.Thread(target=server.handle_request).start()
        address = f"http://127.0.0.1:{server.server_port}"
        answer = json.load(build_opener(ProxyHandler({})).open(address, json.dumps(row).encode()))
    assert answer["class"] == "alarm"
    assert answer["because"].startswith("colour = red")


@pytest.mark.slow
def test_the_small_install_predicts_with_each_learner(tmp_path):
    venv.create(tmp_path / "small", with_pip=False)
    python = tmp_path / "small" / "bin" / "python"
    install = ["install", "--no-deps", "--no-compile", ROOT, "-r", ROOT / "envs" / "predict.txt"]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)

    def small(*arguments):
        command = [python.with_name("rrlearn"), *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    rows = table().assign(note=[f"word {row % 5} of {row % 11} or {row}" for row in range(90)])
    rows.to_csv(tmp_path / "t.csv", index=False)
    data = read_dataset(TableOptions(file=str(tmp_path / "t.csv"), target="species"))
    for learner in LEARNERS:
        classifier, _ = fit(recipe(f"{learner}.one_vs_all.none"), data, 0)
        columns = tuple(column.without_texts() for column in data.table.columns)
        reading = Reading(**data.notes["reading"])
        fitted = FittedModel(learner, {}, columns, data.classes, reading, classifier)
        save_model(tmp_path / "m.rrl", fitted)
        done = small("predict", "m.rrl", "t.csv", "--explain")
        predicted = [line.split(",")[0] for line in done.stdout.splitlines()[1:]]
        assert predicted == [data.classes[label] for label in classifier.label(data.table)], done
    assert "It predicts" in small("describe", "m.rrl").stdout
    for command in (["run", "t.csv", "--target", "species"], ["report", "quick", "--out", "r"]):
        assert re.fullmatch(r"Error: This needs the module '\w+'\. .*\n", small(*command).stderr)
