"""The two ways that Offing fails on purpose."""

import difflib
import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import Any


class InputError(ValueError):
    """Something that the user supplied is wrong. Commands exit with status 2."""


class RunError(Exception):
    """A simulation failed while running, as when a plug-in raises. Commands exit with status 3."""

    result: Any = None  # what the run had produced by then
    seed: int | None = None  # of the world in which a plug-in failed, unless it was serving several at once


def explain(error: BaseException) -> str:
    """An exception from a user's code in one line, with the last place in that code that it came through."""
    ours = (str(Path(__file__).parent), sysconfig.get_path("purelib"), sysconfig.get_path("stdlib"), "<")
    frames = [f for f in traceback.extract_tb(error.__traceback__)[1:] if not f.filename.startswith(ours)]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{where}"


def suggest(name: str, valid: Iterable[str]) -> str:
    """The sentence that follows "unknown name": the nearest valid name, or else all of them."""
    names = list(valid)
    longer = [valid for valid in names if valid.startswith(f"{name.lower()}_")]
    if close := longer or difflib.get_close_matches(name.lower(), names, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(names)}."
