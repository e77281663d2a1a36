import sys

import pytest

from rrlearn.cli import main


@pytest.fixture
def command(monkeypatch, capsysbinary):
    """Run `rrlearn` in this process, and give what it printed."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rrlearn", *map(str, arguments)])
        capsysbinary.readouterr()
        main()
        return capsysbinary.readouterr().out.decode()

    return run
