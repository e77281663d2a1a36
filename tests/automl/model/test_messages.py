"""A message names only the options of the command or function that was called."""

import json
import re
import warnings

import numpy as np
import pandas as pd
import pytest

import simulated
from rrlearn import RipperClassifier, compare
from rrlearn.support.errors import InputError
from workdir import blank_figures, rrlearn, table

CHEAP = "logistic.native.none"
ROWS = table(rows=120)
X, Y = ROWS.drop(columns="species"), ROWS.species
FILE_OPTIONS = r"drop|keep|group|numeric|missing|decimal|separator|header_row|max_\w+"
FOREIGN = rf"--[a-z]|config|(?<!column )'({FILE_OPTIONS})'"


def said_by(work):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            outcome = repr(work())
        except InputError as error:
            outcome = str(error)
    return " ".join([outcome, *(str(each.message) for each in caught)])


@pytest.fixture(scope="module")
def result():
    return compare(X, Y, methods=CHEAP, split="random")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"X": X.assign(leak=Y)}, "leave it out"),
        ({"X": X.assign(n=X.index**2 + 10**6)}, "If it is an id, leave it out"),
        ({"X": X.assign(n=[f"{n % 3}" if n % 4 else "many" for n in X.index])}, "convert it"),
        ({"X": X.assign(n=["tall", *map(str, X.length[1:])])}, "the type category"),
        (
            {"X": X.assign(n=[f"1,{n + 100}" for n in X.index])},
            "a comma is read as a thousands mark. If it is a decimal mark, convert",
        ),
        ({"X": X.assign(length=1e39)}, "put NaN in its place"),
        ({"X": pd.DataFrame({"id": X.index})}, "Add columns, or give some the type category"),
        ({"X": X.set_axis(list("aab"), axis="columns")}, "repeats the name 'a'. Rename it."),
        ({"y": Y.replace("a", "NA")}, "Labels that look missing are classes: 'NA'"),
        ({"groups": ["NA", *X.index[1:].astype(str)]}, "Fill it in, or delete the row."),
        ({"random_state": -1}, "The arguments, at random_state"),
    ],
)
def test_compare_advises_what_its_caller_can_do(arguments, expected):
    given = {"X": X, "y": Y, "methods": CHEAP, "split": "random"} | arguments
    said = said_by(lambda: compare(**given))
    assert expected in said
    assert not re.search(FOREIGN, said)


def test_compare_offers_another_case_by_its_own_argument():
    rows, _ = simulated.groups(np.random.default_rng(0))
    said = said_by(
        lambda: compare(rows.drop(columns="y"), rows.y, methods="extra_trees.native.none")
    )
    assert 'add split="random"' in said
    assert not re.search(FOREIGN, said)


def test_a_model_advises_by_its_caller(result, tmp_path, command):
    model = result.model
    far = X.assign(length=X.length + 1000)
    assert said_by(lambda: model.predict(far)).endswith("add allow_shift=True.")
    assert not re.search(FOREIGN, said_by(lambda: model.predict(X.iloc[:, 1:])))
    assert "with target=." in said_by(lambda: model.evaluate(X))
    assert "at seperator" in said_by(lambda: model.predict(X, seperator=";"))
    rules = RipperClassifier().fit(X, Y)
    assert said_by(lambda: rules.predict(X.assign(length="tall"))).endswith("Correct it.")

    model.save(tmp_path / "model.rrl")
    far.to_csv(tmp_path / "far.csv", index=False)
    with pytest.raises(SystemExit, match=r"add --allow-shift\.$"):
        command("predict", tmp_path / "model.rrl", tmp_path / "far.csv")
    with pytest.raises(SystemExit, match=r"with --target\.$"):
        command("evaluate", tmp_path / "model.rrl", tmp_path / "far.csv")


def test_a_refit_asks_for_the_groups_that_its_model_had():
    model = compare(X, Y, groups=X.index // 4, methods=CHEAP).model
    assert said_by(lambda: model.refit(X, Y)).endswith("Set the option 'groups'.")
    assert model.refit(X, Y, groups=X.index // 4).score(X, Y) > 0.5


def test_the_model_of_compare_finds_the_labels_in_a_frame(result):
    expected = result.model.evaluate(X, Y)
    assert result.model.evaluate(ROWS.assign(guess=Y[::-1].array)) == expected
    assert result.model.evaluate(ROWS.rename(columns={"species": "truth"})) == expected


def test_the_command_report_names_no_option_of_a_run(result, tmp_path, command):
    with blank_figures():
        result.report(tmp_path / "report")
        (tmp_path / "index.html").write_text("mine")
        with pytest.raises(SystemExit, match=r"or write to another folder\.$"):
            command("report", tmp_path / "report", "--out", tmp_path)


def test_a_terminal_may_lack_the_letters_of_a_label(tmp_path):
    rows = ROWS.assign(species="Łódź " + Y)
    rows.to_csv(tmp_path / "t.csv", index=False)
    compare(X, rows.species, methods=CHEAP, split="random").model.save(tmp_path / "model.rrl")

    def printed(*arguments):
        return rrlearn(*arguments, cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"}).stdout

    assert r"\u0141\xf3d\u017a a" in printed("describe", "model.rrl")
    found = json.loads(printed("evaluate", "model.rrl", "t.csv", "--json"))
    assert found["worst_classes"][0]["class"].startswith("Łódź")


def test_a_table_may_follow_an_option_of_snakemakes(tmp_path):
    ROWS.to_csv(tmp_path / "my.csv", index=False)
    done = rrlearn("run", "-n", "my.csv", "--target", "species", "--split", "random", cwd=tmp_path)
    assert "jobs to run" in done.stderr
