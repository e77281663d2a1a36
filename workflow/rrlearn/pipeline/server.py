"""The fork server, which imports the libraries and loads the compiled kernels once for all jobs.

Each job still has a process of its own, which may crash or run out of memory alone.
"""

import gc
import marshal
import os
import signal
import socket
import sys
import threading
import warnings
from contextlib import suppress
from functools import cache
from multiprocessing import get_context, parent_process
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

from rrlearn.evaluation.warm_up import load_kernels
from rrlearn.parts import BINARIZATIONS, ENSEMBLES, LEARNERS
from rrlearn.pipeline.commands import STEPS, read_settings, run
from rrlearn.pipeline.launcher import python_command
from rrlearn.study.recipe import Part, Recipe
from rrlearn.support.references import resolve

# On macOS, a forked process may crash when it looks for a proxy.
FRESH_STEPS = ("fetch", "download")


def serve(descriptor: int) -> None:
    """Run the job of each client that the launcher passes on, until the launcher's socket closes.

    That happens when Snakemake ends, even by `kill -9`. The jobs then end too.
    """
    launcher = socket.socket(fileno=descriptor)
    clients: dict[BaseProcess, socket.socket] = {}
    with suppress(KeyboardInterrupt):
        while True:
            ready = wait([launcher, *clients.values(), *(job.sentinel for job in clients)])
            for job in [job for job in clients if job.sentinel in ready or clients[job] in ready]:
                _finish(job, clients.pop(job), is_abandoned=job.sentinel not in ready)
            if launcher in ready:
                _, descriptors, _, _ = socket.recv_fds(launcher, 1, 1)
                if not descriptors:
                    break
                client = socket.socket(fileno=descriptors[0])
                with suppress(EOFError, ConnectionError):  # the client has gone
                    clients[_start(client)] = client
    for job in clients:
        job.kill()


def _start(client: socket.socket) -> BaseProcess:
    client.sendall(b".")
    _, streams, _, _ = socket.recv_fds(client, 1, 2)
    with client.makefile("rb") as request:
        arguments, settings, folder, environment = marshal.load(request)
    _preload(arguments[0], settings)
    job = get_context("fork").Process(
        target=_run, args=(arguments, settings, folder, environment, streams)
    )
    job.start()
    for stream in streams:
        os.close(stream)
    return job


def _finish(job: BaseProcess, client: socket.socket, is_abandoned: bool) -> None:
    if is_abandoned:
        job.kill()
    job.join()
    outcome: Any = job.exitcode
    if outcome < 0:
        outcome = f"Error: The job was stopped by {signal.Signals(-outcome).name}."
    with client, suppress(ConnectionError):
        client.sendall(marshal.dumps(outcome))


def _preload(step: str, settings: str) -> None:
    """Import a step, and load the kernels of its recipe, for this job and later ones."""
    if step in FRESH_STEPS:
        return
    gc.disable()  # imports make many objects, and no garbage
    with suppress(Exception), warnings.catch_warnings(action="ignore"):  # the job will report it
        resolve(STEPS[step])
        # A pool of several OpenMP threads would not survive the fork.
        if step in ("train", "decode") and os.environ["OMP_NUM_THREADS"] == "1":
            given = read_settings(settings)
            names = ("learner", "binarization", "ensemble", "decoder")
            parts = [Part(**given["recipe"][name]) for name in names if name in given["recipe"]]
            decoders = [Part(**decoder) for decoder in given.get("decoders", {}).values()]
            _load_kernels(*parts, *decoders)
    gc.freeze()  # or each job's garbage collector would touch, and so copy, the shared memory
    gc.enable()


@cache
def _load_kernels(learner: Part, binarization: Part, ensemble: Part, *decoders: Part) -> None:
    """A user's code and settings must not run here, so built-in parts stand in for plug-ins."""
    recipe = Recipe(
        Part(LEARNERS["majority"]) if learner.is_plugin else learner,
        Part(BINARIZATIONS["one_vs_all"]) if binarization.is_plugin else binarization,
        Part(ENSEMBLES["none"]) if ensemble.is_plugin else ensemble,
    )
    load_kernels(recipe, [decoder for decoder in decoders if not decoder.is_plugin])


def _run(
    arguments: list[str],
    settings: str,
    folder: str,
    environment: dict[str, str],
    streams: list[int],
) -> None:
    """The body of a job's process, which takes over all that its client has."""
    os.dup2(streams[0], sys.stdout.fileno())
    os.dup2(streams[1], sys.stderr.fileno())
    os.chdir(folder)
    os.environ.update(environment)
    if arguments[0] in FRESH_STEPS:
        call = f"from rrlearn.pipeline.commands import run; run({arguments!r}, {settings!r})"
        os.execv(sys.executable, python_command(sys.executable, call))
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    with suppress(KeyboardInterrupt):
        run(arguments, settings)
        return
    sys.exit("Error: The job was stopped.")


def _end_with_the_server() -> None:
    server = parent_process()
    assert server is not None
    server.join()
    os._exit(1)
