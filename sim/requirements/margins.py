"""Signed margins of conditions, and the running verdict on a requirement."""

import math

from ..events import VIOLATION_BEGAN, VIOLATION_ENDED
from ..jit import Record, Table, inline, routine
from ..lanes import (
    LAST,
    WIDTH,
    Lanes,
    count,
    greatest,
    lane,
    lane_numbers,
    least,
    load,
    maximum,
    minimum,
    single,
    where,
)
from ..logs import Log, note

# Signals are float32, so a value this close to its bound, relatively, is on it.
_ROUNDING = 5e-7


@routine
def margin_of(comparisons: Table, span: Table, signals: Table) -> Lanes:
    """By how much a condition holds in each lane: negative where it does not."""
    best, weakest = single(-math.inf), single(math.inf)
    for index in range(span[0], span[1]):
        comparison = comparisons[index]
        bound = comparison.threshold + comparison.factor * load(signals[comparison.other])
        margin = (load(signals[comparison.signal]) - bound) * comparison.sign
        tolerance = maximum(abs(bound) * _ROUNDING, 1e-12)
        margin = where(abs(margin) <= tolerance, -tolerance if comparison.strict else single(0.0), margin)
        weakest = minimum(weakest, where(margin == margin, margin, -math.inf))  # unknown is not good enough
        if comparison.ends_alternative:
            best, weakest = maximum(best, weakest), single(math.inf)
    return best


@inline
def _first(mask: Lanes, times: Lanes) -> float:
    return least(where(mask, times, math.inf))


@inline
def _crossing(times: Lanes, margin: Lanes, number: int) -> float:
    """When the margin changed sign on the way to a lane."""
    if number == 0 or not math.isfinite(lane(margin, number - 1) + lane(margin, number)):
        return lane(times, number)
    before, after = lane(margin, number - 1), lane(margin, number)
    return lane(times, number - 1) + (lane(times, number) - lane(times, number - 1)) * before / (
        before - after
    )


@routine
def _obliged_from(check: Record, times: Lanes, trigger: Lanes) -> Lanes:
    """For each lane, the time from which the requirement binds: `grace` after `when` began to hold."""
    obliged = times + math.inf
    for number in range(WIDTH):
        if lane(trigger, number) < 0.0:
            check.when_since = math.inf
        elif check.when_since == math.inf:
            check.when_since = _crossing(times, trigger, number)
        obliged = where(lane_numbers() == number, check.when_since + check.grace, obliged)
    return obliged


@routine
def judge(
    check: Record, comparisons: Table, signals: Table, times: Lanes, events: Log, vessel: int, subject: int
) -> None:
    """Take in 16 samples of the track, of which the first repeats the last of the call before."""
    margin = margin_of(comparisons, check.condition, signals)
    if not check.always:
        if count(margin >= 0.0):
            check.met_at = min(check.met_at, _first(margin >= 0.0, times))
        margin = where(times <= check.within, margin, -math.inf)
        best = greatest(margin)
        if best > check.margin:
            check.margin, check.margin_at = best, _first(margin == best, times)
        return

    if check.when[1] > check.when[0]:
        margin = where(
            times >= _obliged_from(check, times, margin_of(comparisons, check.when, signals)),
            margin,
            math.inf,
        )
    elif check.grace > 0.0:
        margin = where(times >= check.grace, margin, math.inf)
    worst = least(margin)
    if worst < check.margin:
        check.margin, check.margin_at = worst, _first(margin == worst, times)
    if worst < 0.0 or check.violating:
        since = lane(times, 0)
        for number in range(WIDTH):
            if (lane(margin, number) < 0.0) != check.violating:
                time = _crossing(times, margin, number)
                happening = VIOLATION_ENDED if check.violating else VIOLATION_BEGAN
                note(events, time, vessel, happening, subject)
                check.violated_for += time - since if check.violating else 0.0
                check.violating, since = not check.violating, time
        check.violated_for += lane(times, LAST) - since if check.violating else 0.0
