"""The command line. Each command imports only what it needs, so that it starts quickly."""

import argparse
import atexit
import gc
import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from platformdirs import user_cache_dir
from pydantic.fields import FieldInfo
from pydantic_core import to_json

import rrlearn
from rrlearn.automl.config import RunConfig
from rrlearn.data.reader.options import FileOptions, TableOptions
from rrlearn.parts import METRICS
from rrlearn.study.schema import Config
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.files import WORKFLOW, write_bytes
from rrlearn.support.fingerprint import digest
from rrlearn.support.messages import Caller, called_by, checked

TABLE_FLAGS = {key: field for key, field in TableOptions.model_fields.items() if key != "file"}
ROLE_FLAGS = {key: TABLE_FLAGS[key] for key in ("target", "group", "time", "weight")}
PROFILES = WORKFLOW / "profiles"
RUN_FLAGS = RunConfig.model_fields | TABLE_FLAGS


def main() -> None:
    """Run the command that the program's arguments name."""
    # Imports make many objects and no garbage. Searching them would take a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # A terminal's encoding may lack a label's letters.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    parser = _parser()
    arguments, extra = parser.parse_known_args()
    if extra and arguments.command is not run:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    arguments.extra = extra
    try:
        with called_by(Caller.command(vars(arguments))):
            arguments.command(arguments)
    except BrokenPipeError:  # the reader, such as head, has all that it wants
        os._exit(0)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    except ModuleNotFoundError as error:  # as in the small install, which is for predicting
        package = str(error.name).partition(".")[0]
        sys.exit(
            f"Error: This needs the module '{package}'. Install rrlearn with all dependencies."
        )
    except KeyboardInterrupt:
        sys.exit(130)


def run(arguments: argparse.Namespace) -> None:
    """Study a table, or run a study. Further options go to Snakemake."""
    if find_spec("snakemake") is None:
        raise ModuleNotFoundError(name="snakemake")
    config = _given(arguments, RUN_FLAGS)
    options = arguments.extra
    # Not a positional argument, which would take the value of one of Snakemake's options.
    if options and not options[0].startswith("-"):
        config["data"] = options.pop(0)
    free_words = _check_snakemake_options(options)
    if free_words and not config.keys() & {"data", "study"}:
        config["data"] = free_words[0]
        options.remove(free_words[0])
    if not config.keys() & {"data", "study"}:
        raise InputError("Give a table, as in `rrlearn run my.csv --target species`, or --study.")
    out = arguments.out.resolve()
    # In a file, since --config would read the column 007 as the number 7.
    config = _with_absolute_paths(config)
    config_file = out / ".snakemake" / f"{digest(config)}.json"
    write_bytes(config_file, json.dumps(config).encode())

    command = [sys.executable, "-P", "-m", "snakemake", "--configfile", str(config_file)]
    command += ["--snakefile", str(WORKFLOW / "Snakefile"), "--directory", str(out)]
    # Named, since Snakemake would prefer a `default` or a `profiles/default` of the user's.
    command += ["--workflow-profile", str(PROFILES / "default")]
    if arguments.cores or not arguments.profile:
        command += ["--cores", arguments.cores or "all"]
    for profile in arguments.profile or ():
        command += ["--profile", _find_profile(profile)]
    if {"-n", "--dry-run", "--dryrun"} & set(options):  # show the cost, not each job
        options += ["--quiet", "rules", "host"]
    if not _is_writable(Path(user_cache_dir())):  # Snakemake needs a cache, even without a home
        os.environ["XDG_CACHE_HOME"] = str(out / ".snakemake" / "cache")
    os.execv(sys.executable, [*command, *options])


def inspect(arguments: argparse.Namespace) -> None:
    """Show how a table is read."""
    from rrlearn.data.reader.notes import describe as as_text
    from rrlearn.data.reader.read import read_dataset

    if arguments.target is None:
        raise InputError("Name the column with the classes: --target COLUMN.")
    options = checked(TableOptions, _given(arguments, TableOptions.model_fields), "The options")
    notes = read_dataset(options).notes
    print(json.dumps(notes, indent=1) if arguments.json else as_text(notes))


def predict(arguments: argparse.Namespace) -> None:
    """Label a table's rows with a saved model, as CSV on standard output."""
    from rrlearn.automl.model.file import read_model
    from rrlearn.automl.model.output import OutputOptions, prediction_frames

    options = _file_options(arguments)
    keys = (field.alias or name for name, field in OutputOptions.model_fields.items())
    flags = _given(arguments, keys)
    wanted = checked(OutputOptions, flags, "The options")
    model = read_model(Path(arguments.model), arguments.trust)
    frames = prediction_frames(model, Path(arguments.file), options, wanted)
    with _plain_warnings():
        for number, frame in enumerate(frames):
            frame.to_csv(sys.stdout.buffer, index=False, header=number == 0)


def evaluate(arguments: argparse.Namespace) -> None:
    """Score a saved model on labelled rows. It changes nothing."""
    model = rrlearn.load_model(arguments.model, arguments.trust)
    options = _file_options(arguments) | _given(arguments, ["target", "min_confidence"])
    with _plain_warnings():
        found = model.evaluate(arguments.file, **options)
    unasked = {"accepted_pct", "accepted_error_pct"} if found.accepted_pct is None else None
    as_json = to_json(found, indent=1, ensure_ascii=True, inf_nan_mode="null", exclude=unasked)
    print(as_json.decode() if arguments.json else found)


def refit(arguments: argparse.Namespace) -> None:
    """Fit a saved model's methods, with the same settings, on other rows."""
    from rrlearn.automl.model.file import check_replaceable

    check_replaceable(arguments.out)  # before the work, and not only after it
    model = rrlearn.load_model(arguments.model, arguments.trust)
    options = _file_options(arguments) | _given(arguments, ROLE_FLAGS)
    with _plain_warnings():
        model.refit(arguments.file, **options).save(arguments.out)
    print(f"The new model is {arguments.out.resolve()}")
    print("Its error has not been measured. To do so on further rows, run rrlearn evaluate.")


def describe(arguments: argparse.Namespace) -> None:
    """Say what a saved model predicts and how it was made, with any rules or trees."""
    print(rrlearn.load_model(arguments.model, arguments.trust).describe())


def report(arguments: argparse.Namespace) -> None:
    """Write a report from stored results, with no data and no training."""
    from rrlearn.pipeline.rebuild import rebuild
    from rrlearn.study.description import find_results

    config = checked(Config, _given(arguments, ["metric", "methods", "datasets"]), "The options")
    results = find_results(arguments.results)
    print(rebuild(results, arguments.out, config.metric, config.methods, config.datasets))
    print(f"The report is {arguments.out.resolve() / 'index.html'}")


def check(arguments: argparse.Namespace) -> None:
    """Train a few cells of someone's stored results again, and see whether they come out alike."""
    from rrlearn.pipeline.contribution import check_contribution
    from rrlearn.study.description import find_results

    config = checked(Config, _given(arguments, ["datasets"]), "The options")
    results = find_results(arguments.results)
    cells = check_contribution(results, arguments.trust, config.datasets, arguments.mirror)
    print(*cells, sep="\n")
    if not all(cell.holds for cell in cells):
        sys.exit("Error: The stored results are not what their study file gives.")


def clean(arguments: argparse.Namespace) -> None:
    """Delete the cached results that no report in the folder uses."""
    from rrlearn.pipeline.workdir import claim, unused_files

    if not (arguments.out / "data" / "folds").is_dir():
        raise InputError(f"No run has used {arguments.out.resolve()}. Name the folder with --out.")
    with claim(arguments.out):
        files = unused_files(arguments.out)
        megabytes = sum(file.stat().st_size for file in files) / 2**20
        for file in files:
            if arguments.dry_run:
                print(file)
            else:
                file.unlink()
    verb = "Would delete" if arguments.dry_run else "Deleted"
    print(f"{verb} {len(files):,} files, {megabytes:,.1f} MB.")


def _parser() -> argparse.ArgumentParser:
    main_parser = argparse.ArgumentParser(
        "rrlearn", description="Find how best to split many classes."
    )
    main_parser.add_argument("--version", action="version", version=rrlearn.__version__)
    commands = main_parser.add_subparsers(required=True, metavar="COMMAND")
    file_help = TableOptions.model_fields["file"].description

    def add_command(command: Callable, usage: str | None = None) -> argparse.ArgumentParser:
        parser = commands.add_parser(
            command.__name__,
            usage=usage,
            help=command.__doc__,
            description=command.__doc__,
            allow_abbrev=False,
        )
        parser.set_defaults(command=command)
        return parser

    parser = add_command(run, "rrlearn run (FILE --target COLUMN | --study NAME) [options]")
    parser.add_argument("--out", type=Path, default=".", help="the working folder")
    parser.add_argument("--cores", help="how many to use; by default, all")
    parser.add_argument("--profile", action="append", help="'slurm', or a profile of your own")
    _add_flags(parser, RUN_FLAGS)

    parser = add_command(inspect)
    parser.add_argument("file", help=file_help)
    parser.add_argument("--json", action="store_true", help="as JSON")
    _add_flags(parser, TABLE_FLAGS)

    def add_model_command(command: Callable, reads_rows: bool = True) -> argparse.ArgumentParser:
        parser = add_command(command)
        parser.add_argument("model", help="a model.rrl")
        parser.add_argument(
            "--trust", action="store_true", help="allow a model that holds a plug-in, and runs code"
        )
        if reads_rows:
            parser.add_argument("file", help=file_help)
            _add_flags(parser, FileOptions.model_fields)
        return parser

    parser = add_model_command(predict)
    parser.add_argument("--with", metavar="COLUMNS", help="copy these columns, such as an id")
    parser.add_argument(
        "--confidence", action="store_true", help="add the probability of the predicted class"
    )
    parser.add_argument(
        "--top", metavar="K", help="add the K likeliest classes, with their probabilities"
    )
    parser.add_argument(
        "--proba", action="store_true", help="add a column p_LABEL with each class's probability"
    )
    parser.add_argument(
        "--raw", action="store_true", help="put no apostrophe before text such as =1+1"
    )
    parser.add_argument(
        "--costs", metavar="FILE", help="predict the class of least expected cost, by this table"
    )
    parser.add_argument(
        "--set", metavar="P", help="add the classes that hold the true one with probability P"
    )
    parser.add_argument(
        "--explain", action="store_true", help="add the column 'because', with each row's reasons"
    )
    parser.add_argument(
        "--min-confidence",
        metavar="P",
        help="predict nothing below this; 'auto' aims at 5 %% error",
    )

    parser = add_model_command(evaluate)
    parser.add_argument("--min-confidence", metavar="P", help="also score the rows that reach this")
    parser.add_argument("--target", help="the column with the classes, if it has another name")
    parser.add_argument("--json", action="store_true", help="as JSON")

    parser = add_model_command(refit)
    parser.add_argument("--out", type=Path, required=True, help="the new model's file")
    _add_flags(parser, ROLE_FLAGS)

    add_model_command(describe, reads_rows=False)

    parser = add_command(report)
    parser.add_argument("results", help="a bundled study's name, or a report's folder")
    parser.add_argument("--out", type=Path, required=True, help="the new report's folder")
    parser.add_argument("--metric", help=f"what to compare by: {', '.join(METRICS)}")
    parser.add_argument("--methods", metavar="PATTERNS", help="only these, as in 'svm.*,mine.*'")
    parser.add_argument("--datasets", metavar="NAMES", help="only these data sets")

    parser = add_command(check)
    parser.add_argument("results", help="a report's folder, or its results.zip")
    parser.add_argument("--trust", action="store_true", help="allow its study to run code")
    parser.add_argument("--datasets", metavar="NAMES", help="by default, three at random")
    parser.add_argument("--mirror", help=Config.model_fields["mirror"].description)

    parser = add_command(clean)
    parser.add_argument("--out", type=Path, default=".", help="the working folder")
    parser.add_argument("--dry-run", action="store_true", help="only list the files")
    return main_parser


def _add_flags(parser: argparse.ArgumentParser, fields: dict[str, FieldInfo]) -> None:
    for key, field in fields.items():
        if field.annotation is bool:
            parser.add_argument(
                _flag(key), help=field.description, action="store_const", const=True
            )
        else:
            parser.add_argument(_flag(key), help=field.description)


def _flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def _given(arguments: argparse.Namespace, keys: Iterable[str]) -> dict[str, Any]:
    values = {key: getattr(arguments, key) for key in keys}
    return {key: value for key, value in values.items() if value is not None}


def _file_options(arguments: argparse.Namespace) -> dict[str, Any]:
    options = _given(arguments, FileOptions.model_fields)
    checked(FileOptions, options, "The options")
    return options


@contextmanager
def _plain_warnings() -> Iterator[None]:
    with warnings.catch_warnings(action="always", category=UserWarning):
        warnings.showwarning = lambda message, *_: print(f"Warning: {message}", file=sys.stderr)
        yield


def _with_absolute_paths(config: dict[str, Any]) -> dict[str, Any]:
    """Make the paths absolute, since they start where the user is, and not in --out."""
    paths = {key: config[key] for key in ("data", "test", "study", "mirror") if key in config}
    if "study" in paths and not Path(paths["study"]).is_file():  # it may be a bundled one's name
        del paths["study"]
    found: dict[str, Any] = {key: _absolute_if_there(path) for key, path in paths.items()}
    if "mirror" in paths and not Path(paths["mirror"]).exists():
        found["mirror"] = [_absolute_if_there(part.strip()) for part in paths["mirror"].split(",")]
    return config | found


def _absolute_if_there(path: str) -> str:
    return str(Path(path).absolute()) if Path(path).exists() else path


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)


def _find_profile(name: str) -> str:
    """Find a bundled profile's folder, unless the user has a profile of that name."""
    bundled = PROFILES / Path(name).name
    return str(bundled) if bundled.is_dir() and not Path(name).exists() else name


def _check_snakemake_options(options: list[str]) -> list[str]:
    """Refuse an unknown option, and give the words that belong to no option."""
    if not options:
        return []
    from snakemake.cli import get_argument_parser

    parsed, unrecognized = get_argument_parser().parse_known_args(options)
    if unrecognized:
        raise unknown("option", unrecognized[0], map(_flag, RUN_FLAGS))
    return parsed.targets or []
