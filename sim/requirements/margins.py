"""Signed margins of conditions, and the running verdict on a requirement."""

import math

from ..events import VIOLATION_BEGAN, VIOLATION_ENDED
from ..jit import Record, Table, inline, routine
from ..lane_math import mix
from ..lanes import (
    LAST,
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

# Seconds. A change of `when` is hunted down until 16 samples cover no more than this.
_SHORTEST_SPAN = 2.0


@inline
def _margin_of_one(comparison: Record, signals: Table) -> Lanes:
    bound = comparison.threshold + comparison.factor * load(signals[comparison.other])
    margin = (load(signals[comparison.signal]) - bound) * comparison.sign
    tolerance = maximum(abs(bound) * _ROUNDING, 1e-12)
    margin = where(abs(margin) <= tolerance, -tolerance if comparison.strict else single(0.0), margin)
    return where(margin == margin, margin, -math.inf)  # unknown is not good enough


@inline
def margin_of(comparisons: Table, span: Table, signals: Table) -> Lanes:
    """By how much a condition holds in each lane: negative where it does not."""
    best, weakest = single(-math.inf), single(math.inf)
    for index in range(span[0], span[1]):
        comparison = comparisons[index]
        weakest = minimum(weakest, _margin_of_one(comparison, signals))
        if comparison.ends_alternative:
            best, weakest = maximum(best, weakest), single(math.inf)
    return best


@inline
def _first(mask: Lanes, times: Lanes) -> float:
    return least(where(mask, times, math.inf))


@inline
def _zero_at(before: float, after: float) -> float:
    """The share of the way from one value to another, of the opposite sign, at which they pass zero."""
    return before / (before - after)


@inline
def _between(before: float, after: float, share: float) -> float:
    """A margin between two samples. Where it is zero by construction, it must not round below that."""
    margin = mix(before, after, share)
    return 0.0 if 0.0 < share < 1.0 and abs(margin) < 1e-4 * abs(after - before) else margin


@inline
def _mark(check: Record, violating: bool, time: float, events: Log, vessel: int, subject: int) -> None:
    if violating != check.violating:
        check.violating = violating
        check.breaches += violating
        note(events, time, vessel, VIOLATION_BEGAN if violating else VIOLATION_ENDED, subject)


@routine
def _judge_intervals(
    check: Record, times: Lanes, margin: Lanes, trigger: Lanes, events: Log, vessel: int, subject: int
) -> Lanes:
    """Follow an `always` between its samples, where `when` and `grace` begin and end at their own times."""
    violated = single(0.0)
    for number in range(LAST):
        start, span = lane(times, number), lane(times, number + 1) - lane(times, number)
        held, holds = lane(trigger, number), lane(trigger, number + 1)
        # The requirement binds between these shares of the interval.
        first, last = 0.0, 1.0 if holds >= 0.0 else _zero_at(held, holds) if held >= 0.0 else -1.0
        if held < 0.0:
            check.when_since = start + span * (_zero_at(held, holds) if holds >= 0.0 else 1.0)
        if check.when_since + check.grace > start:
            first = (check.when_since + check.grace - start) / span
        if first > last:
            _mark(check, False, start, events, vessel, subject)
            continue
        opening = _between(lane(margin, number), lane(margin, number + 1), first)
        closing = _between(lane(margin, number), lane(margin, number + 1), last)
        if min(opening, closing) < check.margin:
            check.margin = min(opening, closing)
            check.margin_at = start + span * (first if opening <= closing else last)
        turn = mix(first, last, _zero_at(opening, closing)) if (opening < 0.0) != (closing < 0.0) else last
        seconds = span * ((turn - first) * (opening < 0.0) + (last - turn) * (closing < 0.0))
        check.violated_for += seconds
        violated = where(lane_numbers() == number, seconds, violated)
        _mark(check, opening < 0.0, start + span * first, events, vessel, subject)
        _mark(check, closing < 0.0, start + span * turn, events, vessel, subject)
        if holds < 0.0:
            _mark(check, False, start + span * last, events, vessel, subject)
    return violated


@routine
def _judge_eventually(check: Record, times: Lanes, margin: Lanes) -> None:
    if count(margin >= 0.0):
        check.met_at = min(check.met_at, _first(margin >= 0.0, times))
    margin = where(times <= check.within, margin, -math.inf)
    if count(margin > check.margin):
        check.margin = greatest(margin)
        check.margin_at = _first(margin == check.margin, times)


@routine
def _follow_parts(check: Record, comparisons: Table, signals: Table) -> None:
    """The least of several margins hides the others, above all in other units. A search needs each."""
    binds = margin_of(comparisons, check.when, signals) if check.when[1] > check.when[0] else single(0.0)
    for comparison in comparisons[check.condition[0] : check.condition[1]]:
        margin = where(binds >= 0.0, _margin_of_one(comparison, signals), math.inf)
        comparison.least = min(comparison.least, least(margin))


@inline
def next_cut(check: Record, comparisons: Table, signals: Table, times: Lanes) -> float:
    """Where to end these samples, so that one falls on a deadline or by a change of `when`; or inf."""
    start, end, conditional = lane(times, 0), lane(times, LAST), check.when[1] > check.when[0]
    due = (check.when_since if conditional else 0.0) + check.grace if check.always else check.within
    cut = due if due > start else math.inf
    if conditional and end - start > _SHORTEST_SPAN:
        trigger = margin_of(comparisons, check.when, signals)
        changed = _first(trigger < 0.0 if lane(trigger, 0) >= 0.0 else trigger >= 0.0, times)
        if changed < math.inf:
            before = greatest(where(times < changed, times, -math.inf))
            cut = min(cut, before if before > start else changed)
    return cut


@inline
def judge(
    check: Record, comparisons: Table, signals: Table, times: Lanes, events: Log, vessel: int, subject: int
) -> Lanes:
    """Take in 16 samples of the track, of which the first repeats the last of the call before.

    Returns the seconds of violation after each sample.
    """
    margin = margin_of(comparisons, check.condition, signals)
    conditional = check.when[1] > check.when[0]
    if check.has_parts:
        _follow_parts(check, comparisons, signals)
    if not check.always:
        if count((margin > check.margin) | (margin >= 0.0)):
            _judge_eventually(check, times, margin)
    elif conditional or check.violating or check.grace > 0.0 or count(margin < 0.0):
        trigger = margin_of(comparisons, check.when, signals) if conditional else single(0.0)
        return _judge_intervals(check, times, margin, trigger, events, vessel, subject)
    elif count(margin < check.margin):
        check.margin = least(margin)
        check.margin_at = _first(margin == check.margin, times)
    return single(0.0)
