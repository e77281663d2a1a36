"""How a table was read, as plain text."""

from collections.abc import Sequence
from typing import Any

from rrlearn.data.table import Column
from rrlearn.tables.notes import Case, ReadingNotes, Telling

_MAX_NAME_WIDTH = 40  # a longer name pushes only its own value to the right


def describe_features(columns: Sequence[Column]) -> dict[str, str]:
    """What is made of each of the user's columns, unless it stays a number."""
    made: dict[str, str] = {}
    for column in columns:
        if column.date:
            before = f"{made[column.source]}," if column.source in made else "its"
            made[column.source] = f"{before} {column.date.part}"
        elif column.is_text:
            made[column.source] = "TF-IDF of its words"
        elif column.categories is not None:
            noun = "category" if len(column.categories) == 1 else "categories"
            made[column.source] = f"{len(column.categories):,} {noun}"
    return made


def describe(notes: ReadingNotes | dict[str, Any]) -> str:
    """Lay out the notes for a terminal: the format and the size, then a section for each list."""
    class_sizes = {label: f"{size:,}" for label, size in notes["classes"].items()}
    columns = {}
    for name, column_type in notes["columns"].items():
        columns[name] = column_type
        if name in notes["made"]:
            columns[name] += f" ({notes['made'][name]})"
        n_missing = notes["missing"].get(name)
        if n_missing:
            columns[name] += f", {n_missing:,} missing"

    sections = {
        "Classes": align(class_sizes),
        "Columns": align(columns),
        "Left out (the option 'keep' overrides a guess)": align(notes["left_out"]),
        "Split": _describe_split(notes["cases"], notes["telling"]),
        "Warnings": [f"- {printable(warning)}" for warning in notes["warnings"]],
    }
    lines = [
        printable(notes["format"]),
        f"Rows: {notes['rows']:,}. Classes: {len(class_sizes):,}. Columns: {len(columns):,}.",
    ]
    for title, entries in sections.items():
        if entries:
            lines += ["", title]
            lines += [f"  {entry}" for entry in entries]
    return "\n".join(lines)


def _describe_split(cases: list[Case], telling: Telling | None) -> list[str]:
    lines = []
    for case in cases:
        folds = f"folds {case['folds']}" if case["folds"] else "no folds"
        lines.append(printable(f"- For new rows {case['meaning']}: {folds}."))
    if telling:
        lines.append("- The model will tell the last case from the rest, and have a part for each.")
    return lines


def align(entries: dict[str, str]) -> list[str]:
    """One line for each name and its value, with the values one below the other."""
    longest_name = max(map(len, entries), default=0)
    width = min(longest_name, _MAX_NAME_WIDTH)
    return [f"{printable(name):{width}}  {value}" for name, value in entries.items()]


def printable(text: str) -> str:
    """Escape line breaks and control codes, so that a label cannot rearrange the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
