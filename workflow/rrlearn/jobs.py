"""Run one job of the workflow: `python -m rrlearn.jobs ORDER.json`."""

import json
import sys
from pathlib import Path

from rrlearn.support.errors import InputError
from rrlearn.support.references import resolve


def main(order_file: str) -> None:
    order = json.loads(Path(order_file).read_text(encoding="utf-8"))
    try:
        resolve(order["call"])(Path(order["output"]), **order["arguments"])
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    print(f"Wrote {order['output']}")


if __name__ == "__main__":
    main(sys.argv[1])
