"""Turn a table and a budget into an ordinary study, and tell which studies end in a model."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from rrlearn.automl.budget import Budget, RunCost
from rrlearn.automl.config import RunConfig
from rrlearn.automl.run import BLEND, TableRun, choosing_cases
from rrlearn.data.reader.notes import TableSummary
from rrlearn.data.reader.options import TableOptions
from rrlearn.methods.names import MethodId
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
from rrlearn.study.schema import Study, StudyTable, read_study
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
    wanted = [method for method in recipes if matches(method, config.methods)]

    assert source.user_table
    n_blends = len(choosing_cases(source.user_table))
    repeats = source.repeats(study.seed, study.folds, study.repeats, every_case=True)
    rows = sum(
        (repeat.folding.n_folds or 1) * source.size_on(repeat).train_rows for repeat in repeats
    )
    folds = rows / source.size.train_rows / n_blends
    cost = RunCost(source.size, folds, list(decoders.values()), source.seconds_to_prepare)
    # Without a budget, a method tunes alike whichever others are wanted, and so stays cached.
    budget = Budget.of(
        recipes, wanted if config.budget else list(recipes), cost, config.budget, n_blends
    )
    if config.sample_rows is None:
        budget = budget.on_a_sample()
    budget = budget.tuning_on_more_rows()

    learners = dict(study.learners)
    for method, recipe in budget.recipes.items():
        if recipe.tuning:
            learners[method.learner] = learners[method.learner].model_copy(
                update={"tune": recipe.tuning}
            )
    study = study.model_copy(update={"learners": learners})
    if config.methods and not config.budget:  # exactly those run, on all rows
        return replace(request, study=study), {}

    running = [*budget.methods(), *(_training(asked_for, study) if asked_for else ())]
    final_rows = {method: budget.final_rows(method) for method in running}
    spending = {
        "too_costly": tuple(method for method in wanted if method not in running),
        "final_rows": {method: n for method, n in final_rows.items() if n < source.size.rows},
    }
    study = study.model_copy(update={"sample_rows": budget.cost.size.used_rows})
    narrowed = config.model_copy(update={"methods": tuple(map(str, running))})
    return replace(request, study=study, config=narrowed), spending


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
