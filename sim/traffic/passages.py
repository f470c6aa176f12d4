"""The recorded ships' paths during a stretch of one world's time, for drawing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..world import Setup
from .tables import SLOT_SECONDS, TIME, X


class Passage(NamedTuple):
    """The fixes of one track. Times are seconds from the world's start."""

    name: str
    times: np.ndarray
    normals: np.ndarray
    bows: np.ndarray  # east + i north

    def at(self, times: np.ndarray) -> np.ndarray:
        """Normals, which are NaN before and after the track."""
        axes = [np.interp(times, self.times, axis, np.nan, np.nan) for axis in self.normals.T]
        return np.stack(axes, axis=-1)


def passages(setup: Setup, epoch: float, start: float, end: float) -> Iterator[Passage]:
    """Each track, cut to two times of a world that starts at `epoch` in the record."""
    if (traffic := setup.traffic) is None:
        return
    slots = ((epoch + np.array([start, end])) // SLOT_SECONDS).astype(int) - traffic.first_slot
    first, last = traffic.slots["pieces"][slots.clip(0, len(traffic.slots) - 1)]
    pieces = traffic.pieces[first[0] : last[1]]
    pieces = pieces[(pieces["start"] <= epoch + end) & (pieces["end"] >= epoch + start)]
    pieces = pieces[np.lexsort((pieces["start"], pieces["track"]))]
    for own in np.split(pieces, np.flatnonzero(np.diff(pieces["track"])) + 1) if len(pieces) else ():
        rows = slice(own["first"][0], own["last"][-1] + 2)
        legs, times = traffic.legs[rows][:-1], traffic.fixes[TIME, rows] - epoch
        bows = np.append(legs["bow"], legs["final_bow"][-1])
        whole = Passage(setup.traffic_names[own["ship"][0]], times, traffic.fixes[X:, rows].T, bows)
        cut = np.unique(times.clip(start, end))
        yield Passage(whole.name, cut, whole.at(cut), np.interp(cut, times, bows))
