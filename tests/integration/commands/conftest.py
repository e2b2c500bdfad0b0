import io
import sys

import pytest

from ownhand_cli.main import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in an empty folder, and gives its error message or None."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["ownhand", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code or None

    return run
