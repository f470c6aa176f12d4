"""Whether water joins the waypoints of a route."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .area import Area

if TYPE_CHECKING:
    from .basins import Basins


def walled_off(land: Area, no_go: Sequence[Area], lat: ArrayLike, lon: ArrayLike) -> int | None:
    """The index of the first waypoint that no water connects with the first, however long the way round.

    Waypoints on land or in a no-go zone are passed over: `Area.contains` finds those.
    """
    lat, lon = np.asarray(lat, float), np.asarray(lon, float)
    # The world's coast has no lakes, so by itself it leaves one sea.
    walls = tuple(area for area in (land, *no_go) if area not in (Area.world(), Area.empty()))
    if not walls or len(lat) < 2:
        return None
    labels = _basins(land if land is Area.world() else Area.empty(), walls).label(lat, lon)
    if len(set(labels)) == 1:
        return None
    afloat = np.flatnonzero(~np.any([area.contains(lat, lon) for area in (land, *no_go)], axis=0))
    return next((int(i) for i in afloat if labels[i] != labels[afloat[0]]), None)


@lru_cache(maxsize=16)
def _basins(coast: Area, walls: tuple[Area, ...]) -> Basins:
    from .basins import Basins

    return Basins(coast, walls)
