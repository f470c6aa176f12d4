"""The plug-in. Its kernels and libraries are imported only when it is run or trained."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...sim.errors import InputError, suggest
from ...sim.plugins import ClearingForecaster, Duration, Readings
from ...sim.variables import SUN
from .data import ClearingData
from .settings import HISTORY, PAPER_METHODS, READ, READ_BY_PAPER, SURVIVAL, Settings
from .spells import HORIZONS, HOUR

if TYPE_CHECKING:
    from .paper.model import Published
    from .survival import Survival

_ENSEMBLES, _NETWORKS = PAPER_METHODS[3:9], PAPER_METHODS[9:]


class FogDissipation(ClearingForecaster):
    """The chance that fog has lifted by each lead, up to a day ahead."""

    name = "fog-dissipation"
    shipped = Path(__file__).with_name("shipped")
    wants = (*(name for name in READ[1:] if name != "relative_humidity"), SUN)
    adapts = True
    appetite = 100_000

    def __init__(
        self,
        method: str = SURVIVAL,
        history: Duration | None = None,
        estimators: int | None = None,
        epochs: int | None = None,
    ) -> None:
        if method not in (methods := (SURVIVAL, *PAPER_METHODS)):
            raise ValueError(f"there is no method {method!r}. {suggest(method, methods).rstrip('.')}")
        given = {"history": history, "estimators": estimators, "epochs": epochs}
        limits = {
            "history": (PAPER_METHODS, 0, 24 * HOUR, "0 h to 24 h"),
            "estimators": (_ENSEMBLES, 1, 10_000, "1 to 10,000"),
            "epochs": (_NETWORKS, 1, 1000, "1 to 1,000"),
        }
        changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        for name, value in changes.items():
            takers, least, most, bounds = limits[name]
            if method not in takers:
                raise ValueError(f"{name} is an option of method={'/'.join(takers)}, and not of {method}")
            if not least <= value <= most:
                raise ValueError(f"{name} must be from {bounds}")
        self.settings = Settings(method, HISTORY if method == SURVIVAL else 3 * HOUR)._replace(**changes)
        self.history = self.settings.history
        if method != SURVIVAL:
            self.wants, self.leads = READ_BY_PAPER[1:], HORIZONS

    def fit(self, data: ClearingData) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        if self.settings.method == SURVIVAL:
            from .fitting import fit

            self.learned = fit(data, self.trained)
        else:
            from .paper.model import fit

            self.learned = fit(data, self.trained, self.leads, self.settings)

    def load(self, folder: Path) -> None:
        super().load(folder)
        self._folder = folder
        if folder != self.shipped:
            _ = self.model  # so that damage is found before a run begins

    def predict(self, readings: Readings, over: np.ndarray, lasting: float) -> np.ndarray:
        return self.model.chances(readings, over, lasting)

    def time_to_clear(self, readings: Readings, over: np.ndarray, lasting: float) -> np.ndarray | None:
        return self.published and self.published.seconds(readings, over)

    @property
    def published(self) -> "Published | None":
        """Its model, if that is one of the paper's."""
        model: Any = self.model
        return None if self.settings.method == SURVIVAL else model

    @cached_property
    def model(self) -> "Survival | Published":
        try:
            if self.settings.method == SURVIVAL:
                from .survival import Survival

                return Survival(self.learned, self.trained, self.leads)
            from .paper.model import Published

            return Published(self.learned, self.trained, self.leads, self.settings)
        except (KeyError, ValueError, IndexError, TypeError) as error:
            raise InputError(f"The model in {self._folder} is damaged: {error}.") from None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "model"}
