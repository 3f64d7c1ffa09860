"""What tests in every folder need."""

import contextlib
import csv
import io
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

ROOT = Path(__file__).parent.parent


def shared(relative):
    """A file of other people's data, kept beside the checkout. The test skips without it."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"needs the reference file ../shared/{relative}")
    return path


def cases(name):
    """Inputs with published or independently computed answers, from tests/cases."""
    return json.loads((ROOT / "tests" / "cases" / f"{name}.json").read_text(encoding="utf-8"))["cases"]


def missing_program(reason):
    """Skip for want of a database or a browser. CI installs both, so there it is a failure."""
    if os.environ.get("ELOKIT_REQUIRE_SERVICES"):
        pytest.fail(reason)
    pytest.skip(reason)


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        """Standard output as CSV records."""
        assert self.code == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))


def run(*arguments, stdin=b""):
    """Run the command line in this process."""
    from elokit.cli.main import main

    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    with (
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main([str(argument) for argument in arguments])
    return Outcome(stop.value.code or 0, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
