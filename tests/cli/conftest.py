import subprocess
import sys

import pytest


@pytest.fixture
def offing(tmp_path):
    """Run the command in an empty folder, and check its exit status."""

    def run(*arguments, status=0, python=()):
        command = [sys.executable, *python, "-m", "offing.cli.main", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=300)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
