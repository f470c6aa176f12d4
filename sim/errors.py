"""The two ways that Offing fails on purpose."""

import difflib
from collections.abc import Iterable
from typing import Any


class InputError(ValueError):
    """Something that the user supplied is wrong. Commands exit with status 2."""


class RunError(RuntimeError):
    """A simulation failed while running, as when a plug-in raises. Commands exit with status 3."""

    result: Any = None  # what the run had produced by then


def suggest(name: str, valid: Iterable[str]) -> str:
    """The sentence that follows "unknown name": the nearest valid name, or else all of them."""
    names = list(valid)
    if close := difflib.get_close_matches(name.lower(), names, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(names)}."
