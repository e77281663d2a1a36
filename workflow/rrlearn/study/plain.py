"""A study's objects as plain values, which YAML and JSON can hold and pydantic can turn back."""

from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from rrlearn.methods.names import MethodId


def plain(value: Any) -> Any:
    """Turn a value into lists, dictionaries, text and numbers."""
    if isinstance(value, str | MethodId | Path):
        return str(value)
    if isinstance(value, BaseModel):
        return plain(value.model_dump(exclude_defaults=True))
    if is_dataclass(value):
        given = (field for field in fields(value) if getattr(value, field.name) != field.default)
        return {field.name: plain(getattr(value, field.name)) for field in given}
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return value
