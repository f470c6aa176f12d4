"""Each world's own clock. Times are seconds from the world's start, and negative during spin-up."""

import math

from .records import record

# A step is cut into equal ticks of at most this length, so that the physics does not coarsen with it.
LONGEST_TICK = 300.0

# Sums of floats that should be the same instant may differ by this much.
INSTANT = 1e-6

CLOCK = record(
    seed="i8",
    duration="f8",
    tick="f8",
    ticks="i8",  # the number of the last whole tick
    previous="f8",  # the phases handle what falls due after `previous`, up to and including `now`
    now="f8",
    reach="f8",  # the share of the coming tick to run: 1, unless the world is being brought up to an instant
    traffic_start="f8",  # the Unix time, in the record of traffic, at which the world starts
    paused="?",
    ticking="?",  # it takes part in the current tick
    over="?",  # every vessel has its outcome
)


def ticks_per_step(step: float) -> int:
    return math.ceil(step / LONGEST_TICK - INSTANT)
