"""Run one job of the workflow: `python -PS client.py STEP --NAME FILE ... <<< SETTINGS`.

Importing the libraries takes longer than most jobs. So under Snakemake, this is only a client that
hands its command to the fork server, and waits. It imports next to nothing, and -S
spares it the search for installed packages.
"""

import marshal
import os
import site
import socket
import sys

SERVER = "RRLEARN_SERVER"  # the variable that holds the path of Snakemake's socket
THREAD_LIMITS = [
    *(f"{pool}_NUM_THREADS" for pool in ("GOTO", "MKL", "NUMBA", "NUMEXPR", "OMP", "OPENBLAS")),
    "VECLIB_MAXIMUM_THREADS",
    # For LightGBM and others, which ask for all cores by their number.
    "LOKY_MAX_CPU_COUNT",
    "OMP_THREAD_LIMIT",
]


def main() -> None:
    """Run the job in the fork server if there is one, and else in this process."""
    arguments = sys.argv[1:]
    settings = "" if sys.stdin.isatty() else sys.stdin.read()
    threads = os.environ.get("OMP_NUM_THREADS", "1")  # which Snakemake sets to the rule's
    os.environ.update(dict.fromkeys(THREAD_LIMITS, threads))
    if SERVER in os.environ:
        sys.exit(_hand_over(arguments, settings, threads))
    site.main()
    from rrlearn.pipeline.jobs import run_step

    run_step(arguments, settings)


def _hand_over(arguments: list[str], settings: str, threads: str) -> int | str:
    """Return the job's exit code, or the reason why it has none."""
    try:
        with socket.socket(socket.AF_UNIX) as server:
            server.connect(os.environ[SERVER])
            server.sendall(marshal.dumps((os.environ.get("CONDA_PREFIX"), threads)))
            server.recv(1)  # once the right server is listening
            socket.send_fds(server, [b"."], [sys.stdout.fileno(), sys.stderr.fileno()])
            server.sendall(marshal.dumps((arguments, settings, os.getcwd(), dict(os.environ))))  # noqa: PTH109
            return marshal.loads(server.recv(4096))
    except (EOFError, OSError, KeyboardInterrupt):
        return "Error: The job was stopped."


if __name__ == "__main__":
    main()
