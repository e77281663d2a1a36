"""The command line. Each command imports only what it needs, so that it starts quickly."""

import argparse
import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from rrlearn import __version__
from rrlearn.data.user.options import FileOptions, TableOptions
from rrlearn.planning.request import bundled_studies
from rrlearn.planning.schema import Config, checked
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.files import WORKFLOW, write_text
from rrlearn.support.fingerprint import digest

TABLE_FLAGS = {key: field for key, field in TableOptions.model_fields.items() if key != "file"}
RUN_FLAGS = Config.model_fields | TABLE_FLAGS


def main() -> None:
    parser = _parser()
    arguments, extra = parser.parse_known_args()
    if extra and arguments.command is not run:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    arguments.extra = extra
    try:
        arguments.command(arguments)
    except BrokenPipeError:  # the reader, such as head, has all that it wants
        os._exit(0)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def run(arguments: argparse.Namespace) -> None:
    """Study a table, or run a study. Further options go to Snakemake."""
    config, extra = _given(arguments, RUN_FLAGS), arguments.extra
    # Not a positional argument, which would take the value of one of Snakemake's options.
    if extra and not extra[0].startswith("-"):
        config["data"] = extra.pop(0)
    _check_snakemake_options(extra)
    if not config.keys() & {"data", "study"}:
        raise InputError("Give a table, as in `rrlearn run my.csv --target species`, or --study.")
    for key in ("data", "test", "study", "mirror"):
        is_name = key == "study" and config.get(key) in bundled_studies()
        if key in config and not is_name and Path(config[key]).exists():
            config[key] = str(Path(config[key]).absolute())
    out = arguments.out.resolve()
    # In a file, since --config would read the column 007 as the number 7.
    write_text(config_file := out / ".snakemake" / f"{digest(config)}.json", json.dumps(config))
    if "--profile" in extra[:-1]:
        at = extra.index("--profile") + 1
        bundled = WORKFLOW / "profiles" / Path(extra[at]).name
        if bundled.is_dir() and not Path(extra[at]).exists():
            extra[at] = str(bundled)
    cores = arguments.cores or (None if "--profile" in extra else "all")
    command = [sys.executable, "-P", "-m", "snakemake", "--configfile", str(config_file)]
    command += ["--quiet", "rules", "host", "--snakefile", str(WORKFLOW / "Snakefile")]
    command += ["--directory", str(out), *(["--cores", cores] if cores else []), *extra]
    os.execv(sys.executable, command)


def inspect(arguments: argparse.Namespace) -> None:
    """Show how a table is read."""
    from rrlearn.data.user.dataset import read_dataset
    from rrlearn.data.user.summary import describe

    if arguments.target is None:
        raise InputError("Name the column with the classes: --target COLUMN.")
    options = checked(TableOptions, _given(arguments, TableOptions.model_fields), "The options")
    notes = read_dataset(options).notes
    print(json.dumps(notes, indent=1) if arguments.json else describe(notes))


def predict(arguments: argparse.Namespace) -> None:
    """Label a table's rows with a saved model, as CSV on standard output."""
    import pandas as pd

    from rrlearn.models.file import load_model

    options = _given(arguments, FileOptions.model_fields)
    checked(FileOptions, options, "The options")
    model = load_model(arguments.model, arguments.trust)
    probabilities = model.predict_proba(arguments.file, **options)
    table = pd.DataFrame(probabilities, columns=[f"p_{label}" for label in model.classes_])
    table.insert(0, "prediction", model.classes_[probabilities.argmax(axis=1)])
    (table if arguments.proba else table[["prediction"]]).to_csv(sys.stdout.buffer, index=False)


def clean(arguments: argparse.Namespace) -> None:
    """Delete the cached results that no report in the folder uses."""
    from rrlearn.planning.clean import unused_files
    from rrlearn.planning.lock import claim

    if not (arguments.out / "data" / "orders").is_dir():
        raise InputError(f"No run has used {arguments.out.resolve()}. Name the folder with --out.")
    with claim(arguments.out):
        files = unused_files(arguments.out)
        size = sum(file.stat().st_size for file in files) / 2**20
        for file in files:
            print(file) if arguments.dry_run else file.unlink()
    print(
        f"{'Would delete' if arguments.dry_run else 'Deleted'} {len(files):,} files, {size:,.1f} "
        "MB."
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("rrlearn", description="Find how best to split many classes.")
    parser.add_argument("--version", action="version", version=__version__)
    commands, parsers = parser.add_subparsers(required=True, metavar="COMMAND"), {}
    for command in (run, inspect, predict, clean):
        usage = "rrlearn run (FILE --target COLUMN | --study NAME) [options]"
        parsers[command] = commands.add_parser(
            command.__name__,
            usage=usage if command is run else None,
            help=command.__doc__,
            description=command.__doc__,
            allow_abbrev=False,
        )
        parsers[command].set_defaults(command=command)
    for command in (run, clean):
        parsers[command].add_argument("--out", type=Path, default=".", help="the working folder")
    parsers[run].add_argument("--cores", help="how many to use; by default, all")
    parsers[predict].add_argument("model", help="a model.rrl")
    for command in (inspect, predict):
        parsers[command].add_argument("file", help=TableOptions.model_fields["file"].description)
    for command, flag, meaning in (
        (inspect, "--json", "as JSON"),
        (predict, "--proba", "add a column p_LABEL with the probability of each class"),
        (predict, "--trust", "allow a model that holds a plug-in, and so runs code"),
        (clean, "--dry-run", "only list the files"),
    ):
        parsers[command].add_argument(flag, action="store_true", help=meaning)
    _add_flags(parsers[run], RUN_FLAGS)
    _add_flags(parsers[inspect], TABLE_FLAGS)
    _add_flags(parsers[predict], FileOptions.model_fields)
    return parser


def _add_flags(parser: argparse.ArgumentParser, fields: dict[str, FieldInfo]) -> None:
    for key, field in fields.items():
        switch: Any = {"action": "store_const", "const": True} if field.annotation is bool else {}
        parser.add_argument(f"--{key.replace('_', '-')}", help=field.description, **switch)


def _given(arguments: argparse.Namespace, keys: Iterable[str]) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(arguments, key)) is not None}


def _check_snakemake_options(extra: list[str]) -> None:
    if extra:
        from snakemake.cli import get_argument_parser

        for word in get_argument_parser().parse_known_args(extra)[1]:
            raise unknown("option", word, (f"--{key.replace('_', '-')}" for key in RUN_FLAGS))
