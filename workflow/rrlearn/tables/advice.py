"""The fixes that several of the reader's messages share, each as the caller can apply it."""

from rrlearn.support.callers import fix


def how_to_drop(columns: str = "it") -> str:
    """Say how to leave a column out, or several if `columns` is "them"."""
    return fix(f"name {columns} in the option 'drop'", otherwise=f"leave {columns} out")


def how_to_mend_number() -> str:
    """Say what to do about a cell of text among numbers."""
    return fix("Correct it", "set the option 'missing' or 'decimal'")
