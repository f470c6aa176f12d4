"""What a second costs, for how near it comes to breaking each rule."""

from ....sim import signals as signal
from ....sim.jit import Record, inline, routine
from ....sim.lanes import Lanes, integer, load, maximum, minimum, single, store, where
from ....sim.requirements.margins import margin_of
from ....sim.vessels.power import stopping_distance
from .tables import LAST_RULE_BIT, Passage

# A breach costs up to this much more as it deepens, and half that at so many tolerances.
_DEEPEST, _HALF_DEPTH = 4.0, 6.0

# Caution halves by about this many tolerances from a limit.
_CAUTION_REACH = 5.0


@inline
def _discomfort(margin: Lanes) -> Lanes:
    """0 from a margin of 1, 1 at the limit, and levelling off beyond it."""
    short, depth = minimum(maximum(1.0 - margin, 0.0), 1.0), minimum(maximum(-margin, 0.0), 1e6)
    return short * short + _DEEPEST * depth / (depth + _HALF_DEPTH)


@inline
def _margin(passage: Passage, rule: Record, span: Lanes, timed: bool) -> Lanes:
    margin = margin_of(passage.comparisons, rule.condition, passage.signals)
    trigger = single(1e9)
    if rule.when[1] > rule.when[0]:
        trigger = margin_of(passage.comparisons, rule.when, passage.signals)
    if rule.timer >= 0:
        timer = passage.work[0].held[rule.timer]
        held = where(trigger > -1.0, load(timer) + span, 0.0)
        trigger = minimum(trigger, (held - rule.grace) * (4.0 / rule.grace))
        if timed:
            store(timer, held)
    return maximum(margin, -trigger)


@routine
def hazard(passage: Passage, speed: Lanes, span: Lanes, trying: bool) -> tuple[Lanes, Lanes]:
    """The cost of a second at this speed over a span, and a bit for each rule that is expected to break.

    When only `trying` a speed, it counts the rules that speak of speed, and does not run their timers.
    """
    signals, caution = passage.signals, passage.terms[0].caution
    store(signals[signal.SPEED], speed)
    store(signals[signal.STOPPING_DISTANCE], stopping_distance(passage.hull[0], speed))
    cost, broken = single(0.0), integer(0)
    for number in range(len(passage.members) - 1, -1, -1):
        member = passage.members[number]
        for row in range(signal.RAIN + 1):
            store(signals[row], load(passage.felt[number, row]))
        for index in range(len(passage.rules)):
            rule = passage.rules[index]
            if (trying and not rule.on_speed) or (number > 0 and not rule.on_weather):
                continue
            margin = _margin(passage, rule, span, number == 0 and not trying)
            cost += _discomfort(margin) * (rule.weight * (member.weight if rule.on_weather else 1.0))
            if member.forecast:
                broken |= integer(margin < 0.0) << min(index, LAST_RULE_BIT)
                if caution > 0.0 and rule.on_weather and not rule.on_speed:
                    remote = maximum(margin, 0.0) * (1 / _CAUTION_REACH)
                    cost += caution * member.weight / (1.0 + remote * remote)
    return cost, broken
