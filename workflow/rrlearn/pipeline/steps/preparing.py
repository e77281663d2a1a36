"""The step that turns a data set's files into a typed table."""

from dataclasses import replace

from pydantic import validate_call

from rrlearn.data.builtin.download import RAW, download
from rrlearn.data.builtin.prepare import prepare
from rrlearn.data.reader.notes import Dependence
from rrlearn.data.reader.options import TableOptions
from rrlearn.data.reader.read import read_cases
from rrlearn.pipeline.jobs import OneFile, handed_over
from rrlearn.support.errors import InputError


@validate_call
def prepare_dataset(
    output: OneFile,
    name: str,
    mirrors: tuple[str, ...] = (),
    by_group: bool = False,
    options: TableOptions | None = None,
    dependence: Dependence | None = None,
    case: int = 0,
    checksum: str = "",
) -> None:
    """Store a built-in data set, or with `options` one case of a table as the plan found it."""
    if options is None:
        prepare(name, download(name, RAW, mirrors, offline=True), by_group).save(output)
        return
    if handed_over(output).exists():
        handed_over(output).replace(output)
        return
    data = read_cases(options, dependence).datasets[case]
    if data.checksum() != checksum:
        raise InputError(f"{options.file} changed during the run. Run the same command again.")
    replace(data, notes={}).save(output)  # other files with the same values share it
