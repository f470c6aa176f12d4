"""The delivered readings that forecasters and agents are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..earth import to_lat_lon
from ..errors import suggest
from ..variables import INDEX


@dataclass(slots=True)
class Readings:
    """Copies of what a vessel's sites have delivered by now. A missing reading is NaN.

    Arrays have an axis of sites, in the order of `sites`. For a batch of worlds, one of worlds comes first.
    """

    time: Any  # seconds from the start
    start: Any  # Unix time of the start
    sites: tuple[str, ...]
    variables: tuple[str, ...]
    normals: NDArray[np.float64]
    _latest: NDArray[np.float32]
    _latest_times: NDArray[np.float64]
    _history: NDArray[np.float32]
    times: NDArray[np.float64]  # when each reading of `history` was taken

    def latest(self, variable: str) -> NDArray[np.float32]:
        """Each site's last valid value, or NaN if that is out of date."""
        return self._latest[..., self._index(variable)]

    def has(self, variables: Sequence[str]) -> Any:
        """A mask of the sites that have a latest value of all these variables, or with none named, of any."""
        if not variables:
            return ~np.isnan(self._latest).all(axis=-1)
        return ~np.isnan(self._latest[..., [self._index(variable) for variable in variables]]).any(axis=-1)

    def age(self, variable: str) -> NDArray[np.float64]:
        """Seconds since each site's `latest` value was taken."""
        age = np.expand_dims(self.time, -1) - self._latest_times[..., self._index(variable)]
        return np.where(np.isnan(self.latest(variable)), np.nan, age)

    def history(self, variable: str) -> NDArray[np.float32]:
        """Each site's readings over the plug-in's `history`, oldest first, with NaN where there is none."""
        return self._history[..., self._index(variable)]

    @property
    def lat(self) -> NDArray[np.float64]:
        """Where each site took its last delivered reading."""
        return to_lat_lon(self.normals)[0]

    @property
    def lon(self) -> NDArray[np.float64]:
        return to_lat_lon(self.normals)[1]

    def of_world(self, world: int, kept: NDArray[np.bool_] | None = None) -> "Readings":
        """One world of a batch, with all its sites or those of a mask."""
        chosen = np.arange(len(self.sites)) if kept is None else np.flatnonzero(kept)
        arrays = (self.normals, self._latest, self._latest_times, self._history, self.times)
        names = tuple(self.sites[site] for site in chosen)
        return Readings(
            float(self.time[world]),
            float(self.start[world]),
            names,
            self.variables,
            *(a[world, chosen] for a in arrays),
        )

    def _index(self, variable: str) -> int:
        if variable not in self.variables:
            raise KeyError(f"There are no readings of {variable!r}. {suggest(variable, self.variables)}")
        return INDEX[variable]
