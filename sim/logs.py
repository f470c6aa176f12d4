"""Buffers that kernels append to while a run is being recorded."""

from typing import Any, NamedTuple

import numpy as np

from .jit import Record, inline


class Log(NamedTuple):
    rows: Any  # empty when nothing is recorded
    used: Any


def new_log(kind: np.dtype, capacity: int) -> Log:
    return Log(np.zeros(capacity, kind), np.zeros(1, np.int64))


@inline
def append(log: Log) -> Record:
    """The next free row. A full log goes on counting, so that its reader sees the overflow."""
    log.used[0] += 1
    return log.rows[min(log.used[0], len(log.rows)) - 1]


@inline
def note(events: Log, time: float, vessel: int, happening: int, subject: int) -> None:
    if len(events.rows):
        event = append(events)
        event.time, event.vessel, event.happening, event.subject = time, vessel, happening, subject
