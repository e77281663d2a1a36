"""Marks for the things in a part's file that can change no result.

A cache key digests the code that a job runs, but leaves out what is marked here. So a new label
or a better estimate refits nothing.
"""

from collections.abc import Callable
from typing import NewType, TypeVar

Function = TypeVar("Function", bound=Callable)

Label = NewType("Label", str)
"""The name of a part in reports."""


def estimate(function: Function) -> Function:
    """Mark a function that only estimates a cost. No fitting code may call it."""
    return function
