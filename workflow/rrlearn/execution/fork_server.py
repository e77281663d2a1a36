"""The process that starts the jobs.

Importing the libraries and loading the compiled kernels takes longer than most jobs. So one server
does both, once, and forks for each job. Each job still has a process of its own, which may crash or
run out of memory alone.

The standard library's fork server would fix its imports before the first job, when the kernels are
yet to be compiled, and cannot run in a conda environment.
"""

import gc
import os
import sys
import threading
import warnings
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple

from rrlearn.experiment.recipe import Part, Recipe
from rrlearn.experiment.warm_up import load_kernels
from rrlearn.parts import BINARIZATIONS, ENSEMBLES, LEARNERS
from rrlearn.support.errors import InputError
from rrlearn.support.references import resolve


class Call(NamedTuple):
    """One job's work."""

    function: str  # a reference
    arguments: dict[str, Any]
    log: Path  # gets all that the job prints


def serve(descriptor: int, modules: list[str]) -> None:
    """Run each (ticket, call) that arrives on a socket, and answer with (ticket, exit code).

    The socket closes when its owner ends, even by `kill -9`. The server then ends, with its jobs.
    It imports `modules` before the first call.
    """
    client = Connection(descriptor)
    running: dict[int, tuple[int, BaseProcess]] = {}  # by the process's sentinel
    loaded: set[str] = set()
    try:
        for module in modules:
            _import_ahead(module)
        while True:
            for ready in wait([client, *running]):
                if isinstance(ready, int):
                    ticket, process = running.pop(ready)
                    process.join()
                    client.send((ticket, process.exitcode))
                else:
                    ticket, call = client.recv()
                    _preload(call, loaded)
                    process = get_context("fork").Process(target=_run, args=(call, client))
                    process.start()
                    running[process.sentinel] = (ticket, process)
    except (EOFError, ConnectionError, KeyboardInterrupt):
        pass
    finally:
        for _, process in running.values():
            process.kill()
            process.join()


def _import_ahead(module: str) -> None:
    with suppress(Exception), warnings.catch_warnings(action="ignore"):  # a job will report it
        import_module(module)


def _preload(call: Call, loaded: set[str]) -> None:
    """Import a call's function, and load the kernels of its recipe, for this job and later ones."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):  # the job will report it
        resolve(call.function)
        if recipe := call.arguments.get("recipe"):
            recipe = _without_plugins(recipe)
            given = call.arguments.get("decoders", {}).values()
            decoders = [decoder for decoder in given if not decoder.is_plugin]
            if repr((recipe, decoders)) not in loaded:
                loaded.add(repr((recipe, decoders)))
                load_kernels(recipe, decoders)
    gc.freeze()  # or each job's garbage collector would touch, and so copy, the shared memory


def _without_plugins(recipe: Recipe) -> Recipe:
    """A recipe that needs the same libraries. A user's code and settings must not run here."""
    recipe = replace(recipe, params={}, tuning=None, ensemble_params={})
    if recipe.learner.is_plugin:
        recipe = replace(recipe, learner=Part(LEARNERS["majority"]))
    if recipe.binarization.is_plugin:
        recipe = replace(recipe, binarization=Part(BINARIZATIONS["one_vs_all"]), decoder=None)
    if recipe.ensemble.is_plugin:
        recipe = replace(recipe, ensemble=Part(ENSEMBLES["none"]))
    return recipe


def _run(call: Call, client: Connection) -> None:
    """The body of a job's process."""
    client.close()  # so that the client notices if the server dies
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    with call.log.open("wb") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    print(f"Running {call.function} with {sys.executable}", flush=True)
    try:
        resolve(call.function)(**call.arguments)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


def _end_with_the_server() -> None:
    server = parent_process()
    assert server is not None
    server.join()
    os._exit(1)
