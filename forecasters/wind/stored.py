"""What the forecasters of wind keep, and what they hand back."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ...sim.data.maps import WindForecast
from ...sim.errors import InputError
from ...sim.maps import as_components
from .past import Past


def check_shapes(arrays: Mapping[str, np.ndarray], folder: Path, **shapes: tuple[int, ...]) -> None:
    for name, shape in shapes.items():
        if name not in arrays or arrays[name].shape != shape or not np.isfinite(arrays[name]).all():
            raise InputError(
                f"The model in {folder} is damaged: its {name} does not fit its options and leads."
            )


def answered(past: Past, wind: np.ndarray, variance: np.ndarray | None) -> WindForecast:
    """A cell that no map has shown, such as land, gets no forecast."""
    unknown = np.where(past.known, np.float32(0), np.float32(np.nan))
    spread = None if variance is None else np.sqrt(np.maximum(variance, 0)) + unknown
    return WindForecast(as_components(wind) + unknown[..., None], spread)
