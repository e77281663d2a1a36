"""Digests of plain data. They name cached results and derive seeds."""

import hashlib
import json


def digest(*parts: object) -> str:
    """Sixteen hexadecimal digits that stand for some plain values."""
    text = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def derive_seed(seed: int, *names: object) -> int:
    """A seed that depends on names, not on the order in which seeds are drawn."""
    return int(digest(seed, *names), 16) >> 1
