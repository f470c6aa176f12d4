"""The weather files that suites make for themselves."""

import logging
from collections.abc import Callable
from pathlib import Path

from ...sim.cache import cache_folder
from ...sim.errors import InputError

log = logging.getLogger("offing")


def generated(name: str, write: Callable[[Path], object]) -> Path:
    """A NetCDF file in the cache, written on first use. A change to its contents needs a new name."""
    path = cache_folder() / "suites" / f"{name}.nc"
    if not path.exists():
        log.info("Generating %s for a suite. Later runs reuse it.", path.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            write(path)
        except InputError:
            if not path.exists():  # or else another process has just made it
                raise
    return path
