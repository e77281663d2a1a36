# Every rule runs one function of the package. Its arguments are in an order file, which is
# written when the run starts.
RUN = "NUMBA_NUM_THREADS={threads} {params.python:q} -P -m rrlearn.jobs {params.order:q} > {log:q} 2>&1"
ENVIRONMENT = str(WORKFLOW / "envs" / "conda.yaml")


wildcard_constraints:
    job=r"[\w./-]+",


def inputs(rule):
    # A result's path digests all that it depends on, so the times of files mean nothing.
    return wiring.ask(rule, lambda job: [ancient(path) for path in wiring.inputs(job)])


def params(rule):
    return {"python": wiring.python, "order": wiring.ask(rule, lambda job: job.order)}
