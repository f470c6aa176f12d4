"""The recorded ships that a run's map and replay show."""

from collections.abc import Sequence

import numpy as np

from ..sim.earth import MEAN_RADIUS
from ..sim.traffic.passages import Passage, passages
from .logbook import Logbook

_MOST_PASSAGES = 300


def nearest_passages(logbooks: Sequence[Logbook]) -> list[tuple[float, Passage]]:
    """The tracks during the run, each after about how near it came to the first vessel; nearest first."""
    book, result = logbooks[0], logbooks[0].result
    if not len(book.times):
        return []
    epoch, end = result.worlds.clocks["traffic_start"][0], max(one.end for one in logbooks)
    found = []
    for passage in passages(result.setup, epoch, 0.0, end):
        times = np.union1d(passage.times, book.times.clip(passage.times[0], passage.times[-1]))
        chord = np.linalg.norm(passage.at(times) - book.at(times), axis=-1).min()
        found.append((MEAN_RADIUS * float(chord), passage))
    return sorted(found, key=lambda pair: pair[0])[:_MOST_PASSAGES]
