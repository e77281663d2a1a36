"""A job, and the key that names its result.

The key digests the job's arguments, the code that it runs and whatever else is passed as
`content`. Its inputs' paths are among the arguments and hold their own keys. So a file that
exists is up to date, whichever study asked for it.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rrlearn.support.fingerprint import code_digest, digest

OUTPUTS = {
    "download": "data/raw/{job}.json",
    "prepare": "data/prepared/{job}.parquet",
    "build_folds": "data/folds/{job}.parquet",
    "compile": "data/compiled/{job}.done",
    "train": "data/predictions/{job}.parquet",
    "decode": "data/decoded/{job}.parquet",
    "measure": "data/timings/{job}.parquet",
    "analyse": "data/findings/{job}.parquet",
    "fit_model": "data/models/{job}.rrl",
}


@dataclass
class Job:
    rule: str
    name: str  # the wildcard
    output: str
    call: str
    arguments: dict[str, Any]
    inputs: list[str] = field(default_factory=list)
    seconds: float = 1.0  # estimated, like the next
    mem_mb: float = 500.0
    models: int = 0
    threads: int = 1

    @property
    def order(self) -> str:
        """The file from which the job reads what to do."""
        return f"data/orders/{self.rule}/{self.name}.json"

    @property
    def log(self) -> str:
        return f"logs/{self.rule}/{self.name}.log"

    @property
    def done(self) -> bool:
        return Path(self.output).exists()


def make_job(
    rule: str,
    label: str,
    call: str,
    arguments: dict[str, Any],
    *,
    code: Iterable[str] = (),
    content: object = None,
    key: str | None = None,
    **more: Any,
) -> Job:
    """`code` holds further references whose modules the job runs."""
    modules = sorted({reference.partition(":")[0] for reference in (call, *code)})
    key = key or digest(arguments, code_digest(*modules), content)
    name = "/".join(re.sub(r"[^A-Za-z0-9_.-]|^\.", "_", part)[:80] for part in label.split("/"))
    name = f"{name}-{key}"
    return Job(rule, name, OUTPUTS.get(rule, "").format(job=name), call, arguments, **more)
