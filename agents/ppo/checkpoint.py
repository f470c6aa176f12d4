"""All that resuming needs, in one file that is replaced whole."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...sim.errors import InputError
from ...sim.saved import read_arrays, write_arrays
from .curve import COLUMNS, Curve

CHECKPOINT = "checkpoint.npz"


def save_checkpoint(folder: Path, variables: Sequence[Any], curve: Curve) -> None:
    arrays = {f"variable_{number}": variable.numpy() for number, variable in enumerate(variables)}
    write_arrays(folder / CHECKPOINT, {"curve": np.array(curve.points), **arrays})


def load_checkpoint(folder: Path, variables: Sequence[Any]) -> Curve | None:
    """Restore the variables and return the curve so far, if there is a checkpoint."""
    if not (path := folder / CHECKPOINT).exists():
        return None
    arrays = read_arrays(path)
    stored = [arrays.get(f"variable_{number}") for number in range(len(variables))]
    fits = all(
        one is not None and one.shape == tuple(v.shape) for one, v in zip(stored, variables, strict=True)
    )
    if not fits or np.shape(arrays.get("curve", ()))[1:] != (len(COLUMNS),):
        raise InputError(f"{path} is damaged, or is of a network with another width.")
    for variable, value in zip(variables, stored, strict=True):
        variable.assign(value)
    return Curve(arrays["curve"].tolist())


def steps_done(folder: Path) -> int:
    return Curve(read_arrays(folder / CHECKPOINT).get("curve", np.zeros(0)).tolist()).steps
