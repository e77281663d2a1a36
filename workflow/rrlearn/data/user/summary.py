"""How a table was read, as plain text."""

from typing import Any


def describe(notes: dict[str, Any]) -> str:
    columns = {
        name: kind + (f", {count:,} missing" if (count := notes["missing"].get(name)) else "")
        for name, kind in notes["columns"].items()
    }
    sections = {
        "Classes": _align({label: f"{count:,}" for label, count in notes["classes"].items()}),
        "Columns": _align(columns),
        "Left out (the option 'keep' overrides a guess)": _align(notes["left_out"]),
        "Warnings": [f"- {_printable(warning)}" for warning in notes["warnings"]],
    }
    lines = [
        _printable(notes["format"]),
        f"Rows: {notes['rows']:,}. Classes: {len(notes['classes']):,}. Columns: {len(columns):,}.",
    ]
    for title, entries in sections.items():
        if entries:
            lines += ["", title, *(f"  {entry}" for entry in entries)]
    return "\n".join(lines)


def _align(entries: dict[str, str]) -> list[str]:
    width = min(40, max(map(len, entries), default=0))
    return [f"{_printable(name):{width}}  {value}" for name, value in entries.items()]


def _printable(text: str) -> str:
    # A line break or an escape code in a label must not rearrange the terminal.
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
