"""A study's stored predictions as a data frame, for a user's own analysis."""

import re
from collections import Counter
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rrlearn.methods.names import DEFAULT_DECODER
from rrlearn.pipeline.report_folder import LastRun, is_of_a_run, records_in
from rrlearn.study.description import RESULTS, bundled_results, own_or_bundled
from rrlearn.study.names import DatasetId
from rrlearn.study.results.stored import StoredResults
from rrlearn.support import storage
from rrlearn.support.errors import InputError

Names = dict[str, Any]  # the "dataset", "method" and "repeat" of a file, as far as they are known

PROVENANCE = ("settings", "versions", "commit", "processor")
FOLDERS = {"train": "data/predictions", "decode": "data/decoded"}  # by the rule that writes there
# All that the first release said of a file's origin.
PATH = re.compile(r"([^/]+)-(cv|holdout)/([^/]+)/r(\d+)-[^/]+$")


def load_predictions(path: str | PathLike, probabilities: bool = False) -> pd.DataFrame:
    """Read what each method predicted for each test row.

    Parameters
    ----------
    path : str or path-like
        A bundled study's name, a report's folder, or one file under `data/predictions/` or
        `data/decoded/`.
    probabilities : bool, default=False
        Whether to add a column `p_CLASS` for each class. It is NaN on other data sets. This
        needs the working folder in which the study ran, and leaves out any baseline's methods.

    Returns
    -------
    predictions : DataFrame
        The columns are `dataset` and `method`, as the study spells them, `decoder`, `repeat`,
        `fold` and `row`, which count from 0, and the classes `label` and `prediction`, as text.
        `attrs["provenance"]` has each method's `settings`, `versions`, `commit` and `processor`.

    Raises
    ------
    ValueError
        If the path holds no predictions, or a file is missing or damaged.

    Examples
    --------
    >>> import rrlearn
    >>> rows = rrlearn.load_predictions("quick")
    >>> wrong = rows["label"] != rows["prediction"]
    >>> errors = wrong.groupby([rows["dataset"], rows["method"], rows["decoder"]]).mean()
    """
    path = own_or_bundled(Path(path), str(path))
    if not path.exists():
        raise InputError(
            f"{path} does not exist. Give a report's folder, a file of predictions, or one of the "
            f"names {', '.join(bundled_results())}."
        )
    results = path / RESULTS if path.is_dir() else path
    is_stored = results.is_file() and results.suffix == ".zip"
    if is_stored and not probabilities:
        return _from_results(StoredResults.load(results))
    if is_stored and not is_of_a_run(path):
        raise InputError(
            f"{results} does not keep each class's probability. Only the working folder in which "
            "the study ran has those."
        )
    files = _files_of_report(path) if path.is_dir() else [(path, {})]
    frames = []
    provenance = {}
    for file, listed in files:
        columns, record = _read(file)
        made_by = record.get("provenance", {})
        origin = listed or made_by or _origin_by_path(file)
        for decoder in record["folds"]:
            predicted = columns[f"prediction:{decoder}"]
            frame = _frame(columns, predicted, record["classes"], origin, decoder)
            if probabilities:
                names = [f"p_{name}" for name in record["classes"]]
                by_class = pd.DataFrame(columns[f"probabilities:{decoder}"], columns=names)
                frame = frame.join(by_class)
            frames.append(frame)
            if made_by:
                name = origin["method"] + ("" if decoder == DEFAULT_DECODER else f"/{decoder}")
                provenance[name] = {key: made_by[key] for key in PROVENANCE if key in made_by}
    if not frames:
        raise InputError(f"{path} holds no predictions, since its fold has no test rows.")
    table = pd.concat(frames, ignore_index=True)
    table.attrs["provenance"] = provenance
    return table


def _from_results(stored: StoredResults) -> pd.DataFrame:
    study = stored.study
    frames = []
    provenance = {}
    for record in stored.records:
        for method, runs in record.by_method.items():
            trained = study.trained(method)
            decoder = DEFAULT_DECODER if method == trained else method.decoder
            for repeat, run in enumerate(runs):
                origin = {"dataset": record.id.listed, "method": str(trained), "repeat": repeat}
                rows = {"fold": run.fold, "row": run.row, "label": run.truth}
                frames.append(_frame(rows, run.predicted, record.classes, origin, decoder))
            for made_by in record.environments[method]:
                known = made_by | {"settings": study.recipes[trained].as_json(seed=study.seed)}
                provenance[str(method)] = {key: known[key] for key in PROVENANCE}
    table = pd.concat(frames, ignore_index=True)
    table.attrs["provenance"] = provenance
    return table


def _files_of_report(report: Path) -> Iterator[tuple[Path, Names]]:
    """Yield each file of predictions, with this study's names for it."""
    working_folder = report.resolve().parent.parent
    listed = [stored for record in records_in(report) for stored in record.predictions]
    if listed:
        return ((working_folder / stored.file, stored._asdict()) for stored in listed)
    last_run = LastRun.load(report)
    if last_run is None:
        raise InputError(f"{report} is not the folder of a report, such as reports/quick.")
    return _files_by_path(last_run, working_folder)


def _files_by_path(last_run: LastRun, working_folder: Path) -> Iterator[tuple[Path, Names]]:
    """Find the files of a report of release 1, whose learners with one base shared a path."""
    trainings: Counter[str] = Counter()
    for rule, name in last_run.jobs:
        if rule in FOLDERS:
            file = working_folder / FOLDERS[rule] / f"{name}.parquet"
            origin = _origin_by_path(file)
            without_key = name.rpartition("-")[0]
            trainings[without_key] += rule == "train"  # its decoding jobs follow it
            if trainings[without_key] > 1:
                origin["method"] += f"#{trainings[without_key]}"
            yield file, origin


def _read(file: Path) -> storage.Contents:
    if not file.is_file():
        raise InputError(f"{file} is missing. Run the study again in its working folder.")
    if not storage.is_ours(file):
        raise InputError(f"{file} is not a file of predictions, or is damaged.")
    contents = storage.read(file)
    if "folds" not in contents.record:
        raise InputError(f"{file} is not a file of predictions.")
    return contents


def _origin_by_path(file: Path) -> Names:
    """Read a file's origin from its path. A file that has been moved has none."""
    found = PATH.search(file.resolve().as_posix())
    if not found:
        return {}
    name, protocol, method, repeat = found.groups()
    return {"dataset": DatasetId(name, protocol).listed, "method": method, "repeat": int(repeat)}


def _frame(
    columns: storage.Columns, predicted: np.ndarray, classes: list[str], origin: Names, decoder: str
) -> pd.DataFrame:
    names = np.array(classes, object)
    fields = {
        "dataset": origin.get("dataset"),
        "method": origin.get("method"),
        "decoder": decoder,
        "repeat": origin.get("repeat"),
        "fold": columns["fold"],
        "row": columns["row"],
        "label": names[columns["label"]],
        "prediction": names[predicted],
    }
    return pd.DataFrame(fields)
