"""From the config to the study that it asks for, and the place of its report."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rrlearn.data.user.options import TableOptions
from rrlearn.planning.schema import Config, Study, Table, checked, read_study
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.files import CONFIG

TABLE_KEYS = [key for key in TableOptions.model_fields if key != "file"]
LAST_PLAN = ".plan.json"  # in a report's folder: where it came from, and the files that it uses


@dataclass(frozen=True)
class Request:
    config: Config
    study: Study
    source: Path  # the study file, or the user's table
    report: Path


def bundled_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted((CONFIG / "studies").glob("*.yaml"))}


def read_request(given: dict[str, Any], started_in: Path) -> Request:
    """A relative path is sought in the working folder, then in the one where the user started."""

    def locate(path: str) -> Path:
        here = Path(path).expanduser()
        return (here if here.exists() else started_in / here).resolve()

    for key in given:
        if key not in Config.model_fields and key not in TABLE_KEYS:
            raise unknown("config key", key, [*Config.model_fields, *TABLE_KEYS])
    given = {key: value for key, value in given.items() if value is not None}
    options = {key: given.pop(key) for key in TABLE_KEYS if key in given}
    config = checked(Config, given, "The config")
    if config.mirror and "://" not in config.mirror:
        if not locate(config.mirror).is_dir():
            raise InputError(f"The mirror {config.mirror} is not a folder. Check its path.")
        config = config.model_copy(update={"mirror": str(locate(config.mirror))})

    changes = config.model_dump(include={"seed", "repeats", "folds", "metric"}, exclude_none=True)
    if config.data:
        if config.study:
            raise InputError("Give a table or a study, not both. A study can list its own tables.")
        if "target" not in options:
            raise InputError("Name the column with the classes: set the option 'target'.")
        source, study = locate(config.data), read_study(CONFIG / "table.yaml")
        table = checked(Table, options | {"file": config.data}, "The config")
        tables, name = [_located(table, locate)], stem(config.data)
    else:
        if options:
            raise InputError(f"The option '{next(iter(options))}' is for a table. Give data=FILE.")
        name = config.study or "quick"
        source = bundled_studies().get(name) or locate(name)
        if not source.is_file():
            raise unknown("study or study file", name, bundled_studies())
        study, name = read_study(source), stem(name)
        tables = [_located(table, source.parent.joinpath) for table in study.tables]
    study = study.model_copy(update=changes | {"tables": tuple(tables)})
    return Request(config, study, source, _report_folder(config.name or name, source))


def stem(path: str) -> str:
    return Path(Path(path).name.removesuffix(".gz")).stem


def _located(table: Table, locate: Any) -> Table:
    paths = {key: str(locate(path)) for key in ("file", "test") if (path := getattr(table, key))}
    return table.model_copy(update=paths | {"name": table.name or stem(table.file)})


def _report_folder(name: str, source: Path) -> Path:
    name = re.sub(r"[/\\{}\x00-\x1f]|^[.\s]|\s$", "_", name)
    bundled = bundled_studies()
    if name.casefold() in (*bundled, "reference") and bundled.get(name) != source:
        name = f"my-{name}"
    folder = Path("reports", name)
    if (folder / LAST_PLAN).is_file() and name not in bundled:
        owner = Path(json.loads((folder / LAST_PLAN).read_text(encoding="utf-8"))["source"])
        if owner != source and owner.exists():
            raise InputError(
                f"{folder} holds the report on {owner}. Set the option 'name' to give {source} "
                "a folder of its own, or delete that one."
            )
    return folder
