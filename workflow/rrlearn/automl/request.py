"""Turn a table and a budget into an ordinary study, and tell which studies end in a model."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from rrlearn.automl.budget import Budget
from rrlearn.automl.config import RunConfig
from rrlearn.automl.lists import MethodList, list_for
from rrlearn.automl.run import BLEND, TableRun
from rrlearn.data.reader.notes import TableSummary
from rrlearn.data.reader.options import TableOptions
from rrlearn.methods.names import MAJORITY, MethodId
from rrlearn.study.methods import decoder_part, recipe_of
from rrlearn.study.request import (
    Request,
    check_method_names,
    located,
    locator,
    read_config,
    request_file,
    request_study,
)
from rrlearn.study.schema import Block, Study, StudyTable, read_study
from rrlearn.study.selection import Selection, matches, select
from rrlearn.study.sources import Source, user_source
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.files import CONFIG
from rrlearn.support.messages import checked, settings_name

TABLE_KEYS = [key for key in TableOptions.model_fields if key != "file"]


def read_request(given: dict[str, Any], folder: Path, started_in: Path | None = None) -> Request:
    """Check a config, in which None means unset, and read the study or the table that it names.

    A relative path is sought in the working folder, and then where the user gave the command.
    """
    valid = [*RunConfig.model_fields, *TABLE_KEYS]
    for key in given:
        if key not in valid:
            raise unknown("config key", key, valid)
    values = {key: value for key, value in given.items() if value is not None}
    options = {key: values.pop(key) for key in TABLE_KEYS if key in values}
    locate = locator(folder, started_in)
    config = read_config(RunConfig, values, locate)

    if not config.data:
        if options or config.budget:
            option = next(iter(options), "budget")
            raise InputError(f"The option '{option}' is for a table. Give one, or leave it out.")
        return request_file(config, folder, locate)
    if config.study:
        raise InputError("Give a table or a study, not both. A study can list its own tables.")
    if "target" not in options:
        raise InputError("Name the column with the classes: set the option 'target'.")
    table = checked(StudyTable, options | {"file": config.data}, settings_name())
    study = read_study(CONFIG / "table.yaml").model_copy(
        update={"tables": (located(table, locate),)}
    )
    request = request_study(config, study, locate(config.data), config.data, folder)
    return replace(request, is_generated=True)


def select_run(
    request: Request, summarize: Callable[[StudyTable], TableSummary]
) -> tuple[Selection, TableRun | None]:
    """Select all that runs. A study of one user's table also gets the record of a table's run."""
    config = cast(RunConfig, request.config)
    asked_for = _asked_for(config.model, request.study)
    if asked_for and config.methods:
        patterns = (*config.methods, *map(str, _training(asked_for, request.study)))
        request = replace(request, config=config.model_copy(update={"methods": patterns}))

    spending: dict[str, Any] = {}
    table = request.study.tables[0] if config.data else None
    if table and request.wants(table.name):
        source = user_source(table, summarize(table), request)
        request, spending = _within_budget(request, source, config, asked_for)
    selection = select(request, summarize)

    sources = selection.sources
    is_one_table = len(sources) == 1 and sources[0].user_table and not sources[0].id.variant
    if request.baselines or not is_one_table:
        if asked_for:
            raise InputError("The option 'model' is for a study of one table of your own.")
        return selection, None
    if asked_for:
        _check_decoder(asked_for, selection)
    run = TableRun(selection.study, asked_for, config.budget, **spending)
    return selection._replace(every_case=True), run


def _within_budget(
    request: Request, source: Source, config: RunConfig, asked_for: MethodId | None
) -> tuple[Request, dict[str, Any]]:
    """Cut the study down to its budget. Also give the fields of `TableRun` that say how."""
    study = request.study
    check_method_names(request, list(study.methods))
    recipes = {MethodId.parse(name): recipe_of(name, request) for name in study.methods}
    decoders = {name: decoder_part(name, request) for name in study.decoders}
    assert source.summary
    core, further = list_for(source.summary)
    if config.methods or config.budget:
        decoded = [
            method.decoded_by(name)
            for method, recipe in recipes.items()
            for name, decoder in decoders.items()
            if recipe.takes(decoder)
        ]
        further = [*further, *recipes, *decoded]
    wanted = [
        method
        for method in dict.fromkeys([*core, *further])
        if method != MAJORITY and matches(method.as_trained, config.methods)
    ]
    if not wanted or (config.methods and not config.budget):  # exactly those run, on all rows
        return request, {}

    core = [method for method in core if method in wanted] or wanted[:1]
    listed = MethodList(core, [method for method in wanted if method not in core])
    budget = Budget(source, study, recipes, decoders, listed, config.budget).best(
        may_thin=not (config.folds or config.repeats), may_sample=config.sample_rows is None
    )
    running = [MAJORITY] * matches(MAJORITY, config.methods) + [core[0], *budget.affordable]
    if asked_for and asked_for != BLEND:
        running += [asked_for.as_trained, asked_for]
    final_rows = {method.as_trained: budget.final_rows(method) for method in running}
    spending = {
        "too_costly": tuple(method for method in wanted if method not in running),
        "final_rows": {method: n for method, n in final_rows.items() if n < source.size.rows},
    }
    size = budget.source.size
    changes = {
        "methods": tuple(map(str, final_rows)),
        "decoders": (),
        "extra": tuple(
            Block(methods=(str(method.as_trained),), decoders=(method.decoder,))
            for method in running
            if not method.has_default_decoder
        ),
        "sample_rows": size.used_rows,
        "tested_rows": size.tested_rows,
    }
    all_methods = config.model_copy(update={"methods": ()})
    return replace(request, study=study.model_copy(update=changes), config=all_methods), spending


def _asked_for(name: str | None, study: Study) -> MethodId | None:
    if name is None:
        return None
    methods = [method for block in study.blocks for method in block.methods]
    if name not in (str(BLEND), *methods) and name.partition("/")[0] not in methods:
        raise unknown("model", name, dict.fromkeys([str(BLEND), *methods]))
    return MethodId.parse(name)


def _training(asked_for: MethodId, study: Study) -> list[MethodId]:
    """List the method that must run for a candidate. The blend needs none in particular."""
    if asked_for == BLEND:
        return []
    is_listed = any(str(asked_for) in block.methods for block in study.blocks)
    return [asked_for if is_listed else asked_for.as_trained]


def _check_decoder(asked_for: MethodId, selection: Selection) -> None:
    candidates = [BLEND]
    for _, method, _, decoders in selection.combinations:
        candidates += [method, *map(method.decoded_by, decoders)]
    if asked_for not in candidates:
        raise unknown("model", asked_for, map(str, candidates))
