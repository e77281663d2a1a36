import pandas as pd
import pytest

from invented import NO_TIMINGS
from rrlearn.study.names import DatasetId, MethodId
from rrlearn.support.errors import InputError
from rrlearn.support.storage import read_table

METHOD = MethodId("c45", "round_robin")
CAR = DatasetId("car", "cv")


def summarized(folder, table, **given):
    outputs = {name: folder / name for name in ("timings", "penalties")}
    summarize_timings(**NO_TIMINGS | given, **outputs)
    return read_table(outputs[table])


def test_a_quadratic_learner_follows_the_cost_theory(tmp_path):
    lines = [(c, None, n, c * n**2) for c in (4, 8) for n in (100, 400)]
    lines += [(c, METHOD, 400, c * (c - 1) / 2 * c * (800 / c) ** 2) for c in (4, 8)]
    file = tmp_path / "lines.csv"
    pd.DataFrame(lines, columns=["classes", "method", "rows", "seconds"]).to_csv(file, index=False)
    table = summarized(tmp_path, "penalties", class_penalty=[file])
    assert table["exponent"].tolist() == pytest.approx([2, 2])
    assert table["penalty"].tolist() == table["theory"].round(9).tolist() == [1.5, 1.75]


def test_training_times_are_averaged_and_joined_with_those_of_threads(tmp_path):
    training = tmp_path / "training.csv"
    training.write_text(f"fold,method,training_s,prepare_s\n0,{METHOD},1,4\n1,{METHOD},3,6\n")
    threads = tmp_path / "threads.csv"
    threads.write_text(f"method,two_threads_s\n{METHOD},7\n")
    given = {"training": [training], "threads": [threads]}
    table = summarized(
        tmp_path, "timings", **given, training_datasets=[CAR], threads_datasets=[CAR]
    )
    assert table.to_numpy().tolist() == [["car", "cv", METHOD, 2, 5, 7]]


@pytest.mark.parametrize("rest", ["", "c45.rou", f"{METHOD},"])
def test_a_truncated_file_is_refused(tmp_path, rest):
    file = tmp_path / "threads.csv"
    file.write_text(f"method,two_threads_s\n{rest}")
    with pytest.raises(InputError, match="damaged"):
        summarized(tmp_path, "timings", threads=[file], threads_datasets=[CAR])
