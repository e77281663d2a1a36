"""Find the cached files that no report in a working folder uses."""

import json
import re
from pathlib import Path

from rrlearn.planning.job import OUTPUTS
from rrlearn.planning.request import LAST_PLAN

# Only what the workflow itself names, since users may keep their own files under data/.
_OURS = re.compile(r"((?:.*-)?[0-9a-f]{16})\.(parquet|models|rrl|json|log)|\.[0-9a-f]{32}\.partial")
_KEPT = ("download", "compile")


def unused_files(folder: Path) -> list[Path]:
    used = {
        Path(name).name
        for plan in folder.glob(f"reports/*/{LAST_PLAN}")
        for _, name in json.loads(plan.read_text(encoding="utf-8"))["jobs"]
    }
    places = [Path(output).parent for rule, output in OUTPUTS.items() if rule not in _KEPT]
    return sorted(
        file
        for place in (*places, Path("data/orders"), Path("logs"))
        for file in (folder / place).rglob("*")
        if (match := _OURS.fullmatch(file.name)) and match[1] not in used
    )
