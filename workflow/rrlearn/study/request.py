"""From the config to the study that it asks for, and the place of its report."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rrlearn.study.baselines import Baseline, inheriting
from rrlearn.study.schema import Config, Study, StudyTable, read_study
from rrlearn.study.stored import find_results, read_description
from rrlearn.support.callers import is_command
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.files import CONFIG, file_name
from rrlearn.support.validation import checked
from rrlearn.tables.options import TableOptions

TABLE_KEYS = [key for key in TableOptions.model_fields if key != "file"]
# The config's value replaces the study's.
OVERRIDING_KEYS = {"seed", "repeats", "folds", "metric", "sample_rows"}

Locator = Callable[[str], Path]


@dataclass(frozen=True)
class Request:
    """What a user asks for, with all paths resolved."""

    config: Config
    study: Study
    source: Path  # the study file, or the user's table
    folder: Path  # the working folder
    report: Path  # the report's folder, relative to the working folder
    unfetched: tuple[str, ...] = ()  # the data sets that no URL gave, which do not run
    baselines: tuple[Baseline, ...] = ()

    def wants(self, dataset: str | None) -> bool:
        """Whether the config lets the data set of this name run."""
        is_named = not self.config.datasets or dataset in self.config.datasets
        return is_named and dataset not in self.config.exclude


def bundled_studies() -> dict[str, Path]:
    """The study files that come with the workflow, by name."""
    return {path.stem: path for path in sorted((CONFIG / "studies").glob("*.yaml"))}


def read_request(given: dict[str, Any], folder: Path, started_in: Path | None = None) -> Request:
    """Check a config, in which None means unset, and read the study that it names.

    A relative path is sought in the working folder, and then where the user gave the command.
    """

    def locate(path: str) -> Path:
        expanded = Path(path).expanduser()
        is_in_folder = (folder / expanded).exists()
        return ((folder if is_in_folder else started_in or folder) / expanded).resolve()

    config, table_options = _read_config(given, locate)
    if config.data:
        source = locate(config.data)
        study = _study_of_table(config, table_options, locate)
    else:
        if table_options or config.budget:
            option = next(iter(table_options), "budget")
            raise InputError(
                f"The option '{option}' is for a table. Give one, or leave the option out."
            )
        source = _find_study(config.study or "quick", locate)
        study = _study_of_file(source)
    study = study.model_copy(update=config.model_dump(include=OVERRIDING_KEYS, exclude_none=True))
    name = config.name or _stem(config.data or config.study or "quick")
    report = _report_folder(name, source)
    baselines = [_read_baseline(each, source, folder / report) for each in study.baselines]
    if baselines:
        study = inheriting(study, baselines)
    return Request(config, study, source, folder, report, baselines=tuple(baselines))


def _read_baseline(name: str, study_file: Path, report: Path) -> Baseline:
    try:
        path = find_results(name, study_file.parent).resolve()
    except InputError as error:
        raise InputError(f"{study_file}, at baselines: {error}") from None
    if path.parent == report.resolve():
        raise InputError(f"The report would replace its baseline {path}. Set the option 'name'.")
    return Baseline(path, read_description(path))


def _read_config(given: dict[str, Any], locate: Locator) -> tuple[Config, dict[str, Any]]:
    """The config, and apart from it the options for reading a table."""
    valid = [*Config.model_fields, *TABLE_KEYS]
    for key in given:
        if key not in valid:
            raise unknown("config key", key, valid)
    values = {key: value for key, value in given.items() if value is not None}
    table_options = {key: values.pop(key) for key in TABLE_KEYS if key in values}
    mirror = values.get("mirror")
    if isinstance(mirror, str) and "," in mirror and locate(mirror).is_dir():
        values["mirror"] = [mirror]  # one folder with a comma in its name
    config = checked(Config, values, _given_as())
    mirrors = tuple(_locate_mirror(mirror, locate) for mirror in config.mirror)
    return config.model_copy(update={"mirror": mirrors}), table_options


def _given_as() -> str:
    return "The config" if is_command() else "The arguments"


def _locate_mirror(mirror: str, locate: Locator) -> str:
    """A URL, with file:// for a folder."""
    if "://" in mirror:
        return mirror.rstrip("/")
    if not locate(mirror).is_dir():
        raise InputError(f"The mirror {mirror} is not a folder. Check its path.")
    return locate(mirror).as_uri()


def _study_of_table(config: Config, options: dict[str, Any], locate: Locator) -> Study:
    if config.study:
        raise InputError("Give a table or a study, not both. A study can list its own tables.")
    if "target" not in options:
        raise InputError("Name the column with the classes: set the option 'target'.")
    table = checked(StudyTable, options | {"file": config.data}, _given_as())
    study = read_study(CONFIG / "table.yaml")
    return study.model_copy(update={"tables": (_located(table, locate),)})


def _find_study(name: str, locate: Locator) -> Path:
    path = locate(name)
    if not path.is_file():  # the user's own file comes first
        path = bundled_studies().get(name, path)
    if not path.is_file():
        raise unknown("study or study file", name, bundled_studies())
    return path


def _study_of_file(path: Path) -> Study:
    study = read_study(path)
    tables = tuple(_located(table, path.parent.joinpath) for table in study.tables)
    return study.model_copy(update={"tables": tables})


def _located(table: StudyTable, locate: Locator) -> StudyTable:
    """The table with a name, and with absolute paths."""
    if table.openml:
        changes = {"name": table.name or f"openml-{table.openml}"}
    elif table.url:
        changes = {"name": table.name or _stem(file_name(table.url))}
    else:
        changes = {"name": table.name or _stem(table.file), "file": str(locate(table.file))}
    if table.test:
        changes["test"] = str(locate(table.test))
    return table.model_copy(update=changes)


def _stem(path: str) -> str:
    return Path(Path(path).name.removesuffix(".gz")).stem


def _report_folder(name: str, source: Path) -> Path:
    # Slashes and leading dots would leave reports/. Snakemake reads {x} and <x> as variables.
    name = re.sub(r"[/\\{}<>\x00-\x1f]|^[.\s]|\s$", "_", name)
    bundled = bundled_studies()
    if name.casefold() in (*bundled, "reference") and bundled.get(name) != source:
        name = f"my-{name}"
    return Path("reports", name)
