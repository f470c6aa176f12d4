"""The plug-in. Its libraries are imported only when it is run or trained."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...sim.plugins import ClearingForecaster, Readings
from ...sim.variables import SUN
from .spells import HOUR, ClearingData


class FogDissipation(ClearingForecaster):
    """The chance that fog has lifted by each lead, up to a day ahead."""

    name = "fog-dissipation"
    shipped = Path(__file__).with_name("shipped")
    wants = (
        *("wind_speed", "wind_from", "air_temperature", "dew_point", "sea_temperature", "pressure"),
        *("rain", "cloud", "wind_gust", "relative_humidity", "solar_radiation", SUN),
    )
    adapts = True
    appetite = 200_000
    history = 24 * HOUR

    def fit(self, data: ClearingData) -> None:
        from .survival import fit

        self.learned = fit(data, self.trained)

    def predict(self, readings: Readings, over: np.ndarray, lasting: float) -> np.ndarray:
        return self._model.chances(readings, over, lasting)

    @cached_property
    def _model(self) -> Any:
        from .survival import Survival

        return Survival(self.learned, self.trained, self.leads)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_model"}
