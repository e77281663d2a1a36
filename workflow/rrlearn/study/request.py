"""From the config to the study that it asks for, and the place of its report."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from rrlearn.data.builtin.catalog import catalog
from rrlearn.study.baselines import Baseline, inheriting
from rrlearn.study.description import find_results, read_description
from rrlearn.study.schema import Config, Study, StudyTable, read_study
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.files import CONFIG, file_name
from rrlearn.support.messages import checked, settings_name

# The config's value replaces the study's.
OVERRIDING_KEYS = {"seed", "repeats", "folds", "metric", "sample_rows"}

Locator = Callable[[str], Path]
AnyConfig = TypeVar("AnyConfig", bound=Config)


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
    is_generated: bool = False  # by a program, so that its settings need no check or completion

    def wants(self, dataset: str | None) -> bool:
        """Tell whether the config lets the data set of this name run."""
        is_named = not self.config.datasets or dataset in self.config.datasets
        return is_named and dataset not in self.config.exclude


def bundled_studies() -> dict[str, Path]:
    """Find the study files that come with the workflow, by name."""
    return {path.stem: path for path in sorted((CONFIG / "studies").glob("*.yaml"))}


def locator(folder: Path, started_in: Path | None) -> Locator:
    """Give the function that finds a path in the working folder, or else where the user is."""

    def locate(path: str) -> Path:
        expanded = Path(path).expanduser()
        is_in_folder = (folder / expanded).exists()
        return ((folder if is_in_folder else started_in or folder) / expanded).resolve()

    return locate


def read_config(schema: type[AnyConfig], values: dict[str, Any], locate: Locator) -> AnyConfig:
    """Check the config's values, and turn its mirrors into URLs."""
    mirror = values.get("mirror")
    if isinstance(mirror, str) and "," in mirror and locate(mirror).is_dir():
        values = values | {"mirror": [mirror]}  # one folder with a comma in its name
    config = checked(schema, values, settings_name())
    mirrors = tuple(_locate_mirror(mirror, locate) for mirror in config.mirror)
    return config.model_copy(update={"mirror": mirrors})


def request_file(config: Config, folder: Path, locate: Locator) -> Request:
    """Read the study file that the config names."""
    name = config.study or "quick"
    source = _find_study(name, locate)
    study = read_study(source)
    tables = tuple(located(table, source.parent.joinpath) for table in study.tables)
    return request_study(config, study.model_copy(update={"tables": tables}), source, name, folder)


def request_study(config: Config, study: Study, source: Path, name: str, folder: Path) -> Request:
    """Apply the config to a study, and read its baselines. `name` is the source as it was given."""
    study = study.model_copy(update=config.model_dump(include=OVERRIDING_KEYS, exclude_none=True))
    report = _report_folder(config.name or _stem(name), source)
    baselines = [_read_baseline(given, source, folder / report) for given in study.baselines]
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


def _locate_mirror(mirror: str, locate: Locator) -> str:
    """Turn a mirror into a URL, with file:// for a folder."""
    if "://" in mirror:
        return mirror.rstrip("/")
    if not locate(mirror).is_dir():
        raise InputError(f"The mirror {mirror} is not a folder. Check its path.")
    return locate(mirror).as_uri()


def _find_study(name: str, locate: Locator) -> Path:
    path = locate(name)
    if not path.is_file():  # the user's own file comes first
        path = bundled_studies().get(name, path)
    if not path.is_file():
        raise unknown("study or study file", name, bundled_studies())
    return path


def located(table: StudyTable, locate: Locator) -> StudyTable:
    """Give the table a name, and make its paths absolute."""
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


def check_dataset_names(request: Request, builtin: list[str]) -> None:
    """Refuse two data sets of one name, and one in the config that the study lacks."""
    tables = [str(table.name) for table in request.study.tables]
    for name in tables:
        if tables.count(name) > 1 or name in builtin:
            raise InputError(
                f"{request.source}: two data sets are called '{name}'. Give one a name."
            )
    stored = [
        dataset.id.name for baseline in request.baselines for dataset in baseline.study.datasets
    ]
    names = dict.fromkeys([*builtin, *tables, *stored])
    for name in request.config.datasets:
        if name not in names:
            raise unknown("data set in this study", name, names)
    caps = request.study.sample_rows
    for name in caps if isinstance(caps, dict) else ():
        if name not in names:
            raise unknown(f"data set in the sample_rows of {request.source}:", name, names)
    for name in request.config.exclude:
        if name not in names and name not in catalog():
            raise unknown("data set", name, dict.fromkeys([*names, *catalog()]))


def check_method_names(request: Request, names: list[str]) -> None:
    """Refuse a pattern in the config, or a side of a comparison, that names nothing."""
    for pattern in request.config.methods:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise unknown("method in this study", pattern, names)
    decoders = [name for block in request.study.blocks for name in block.decoders]
    decoders += [name for baseline in request.baselines for name in baseline.study.decoders]
    stored = [str(method) for baseline in request.baselines for method in baseline.study.recipes]
    known = dict.fromkeys([*names, *stored])
    place = f"in the comparisons of {request.source}:"
    study = request.study
    pairs = [(pair.first, pair.second) for pair in (*study.comparisons, *study.secondary)]
    pairs += study.strength.pairs.values() if study.strength else ()
    for side in chain(*pairs):
        method, _, decoder = side.partition("/")
        if side in known:
            continue
        if method not in known:
            raise unknown(f"method {place}", side, known)
        if decoder not in decoders:
            raise unknown(f"decoder {place}", decoder, decoders)
