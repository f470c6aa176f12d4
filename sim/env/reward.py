"""The reward. A voyage has a score at every moment, and a step's reward is the change in it.

So no loop can earn anything, and any agent's voyage has the return that the environment would have paid.
"""

import math

import numpy as np

from ..jit import Record, Table, inline, kernel
from ..records import record
from ..vessels.power import Seaway, steady_power
from ..vessels.tables import ARRIVED, CANCELLED, COLLIDED, FIXED, GROUNDED, LEFT_DATA, PENDING
from ..world import RewardWeights, Setup, Worlds
from .outset import route_left

PARTS = ("progress", "time", "fuel", "violation", "outcome")
_PROGRESS, _TIME, _FUEL, _VIOLATION, _OUTCOME = range(len(PARTS))

# What a step tells the learner: the keys that `info` always has, and then the rest.
INFO_KEYS = (*(f"reward_{part}" for part in PARTS), "cost", "seed", "scenario", "lat", "lon")
# And those that it has at the end of a voyage that calls at a port.
PORT_KEYS = ("waiting_s", "late_s", "fuel_kg")
REPORT = record(
    **dict.fromkeys(INFO_KEYS, "f8") | {"seed": "i8", "scenario": "i8"},
    reward="f8",
    terminated="?",
    truncated="?",
    passed="?",
    outcome="i4",
    **dict.fromkeys(PORT_KEYS, "f4"),  # NaN where it does not apply
)

# A voyage as of its last report.
TALLY = record(score=("f8", len(PARTS)), elapsed="f8", violated_for="f8")


@inline
def _breaches(ship: Record, checks: Table, now: float) -> int:
    total = 0
    for check in checks[ship.checks[0] : ship.checks[1]]:
        too_late = now > check.within or ship.outcome != PENDING
        total += check.breaches if check.always else too_late and check.met_at > check.within
    return total


@inline
def _passage_fuel(ship: Record, waypoints: Table) -> float:
    speed = waypoints[ship.first_waypoint].remaining / ship.passage_time
    power = steady_power(ship, Seaway(0.0, 0.0, 0.0, 0.0, 0.0), speed, 0.0, 1.0) + ship.auxiliary_power
    return max(power * ship.passage_time * ship.fuel_consumption, 1e-9)


@inline
def _outcome_score(ship: Record, weights: RewardWeights, passages_left: float, way_left: float) -> float:
    """A voyage that is thrown away pays for all that going on might have cost, and more."""
    if ship.outcome == ARRIVED:
        return weights.arrival
    if ship.outcome == GROUNDED or ship.outcome == COLLIDED or ship.outcome == LEFT_DATA:
        return -weights.wreck - (weights.time + weights.violation) * passages_left - weights.fuel * way_left
    return -weights.time * passages_left if ship.outcome == CANCELLED else 0.0


@inline
def _settle(tally: Record, part: int, score: float) -> float:
    change, tally.score[part] = score - tally.score[part], score
    return change


@inline
def _clear(report: Record) -> None:
    report.reward = report.reward_progress = report.reward_time = report.reward_fuel = 0.0
    report.reward_violation = report.reward_outcome = report.cost = 0.0
    report.terminated = report.truncated = report.passed = False
    report.outcome = PENDING


@inline
def _report_calls(report: Record, ship: Record, elapsed: float) -> None:
    report.waiting_s = report.late_s = report.fuel_kg = math.nan
    if ship.calls[1] > ship.calls[0]:
        report.waiting_s = ship.waited + max(min(ship.admitted_at, elapsed) - ship.queued_at, 0.0)
        report.late_s = elapsed - ship.due_at if ship.outcome == ARRIVED else math.nan
        report.fuel_kg = ship.fuel


@kernel
def report_steps(
    weights: RewardWeights,
    clocks: Table,
    ships: Table,
    waypoints: Table,
    checks: Table,
    tallies: Table,
    stepped: bool,
    rows: Table,
    reports: Table,
) -> None:
    """Report on the first vessel of the worlds in `rows`, and stop those in which its voyage has ended.

    Unless they `stepped`, they have just begun.
    """
    for world in rows:
        clock, ship, tally, report = clocks[world], ships[world, 0], tallies[world], reports[world]
        x, y, z = ship.position[0], ship.position[1], ship.position[2]
        report.seed = clock.seed
        report.lat, report.lon = math.degrees(math.asin(z)), math.degrees(math.atan2(y, x))
        if not stepped:
            tally.elapsed = tally.violated_for = 0.0
            for part in range(len(tally.score)):
                tally.score[part] = 0.0
            _clear(report)
            continue
        elapsed, per_passage = min(clock.now, ship.ended_at), 1.0 / ship.passage_time
        left, breaches = route_left(ship, waypoints[world]), _breaches(ship, checks[world], clock.now)
        fuel = ship.fuel / _passage_fuel(ship, waypoints[world]) if ship.status != FIXED else 0.0
        violation = weights.violation * ship.violated_for * per_passage + weights.breach * breaches
        ending = _outcome_score(ship, weights, (clock.duration - elapsed) * per_passage, left)
        report.reward_progress = _settle(tally, _PROGRESS, weights.progress * (1.0 - left))
        report.reward_time = _settle(tally, _TIME, -weights.time * elapsed * per_passage)
        report.reward_fuel = _settle(tally, _FUEL, -weights.fuel * fuel)
        report.reward_violation = _settle(tally, _VIOLATION, -violation)
        report.reward_outcome = _settle(tally, _OUTCOME, ending)
        report.reward = report.reward_progress + report.reward_time + report.reward_fuel
        report.reward += report.reward_violation + report.reward_outcome
        report.cost = min((ship.violated_for - tally.violated_for) / max(elapsed - tally.elapsed, 1e-9), 1.0)
        tally.elapsed, tally.violated_for = elapsed, ship.violated_for

        if ship.outcome != PENDING:
            wrecked = ship.outcome == GROUNDED or ship.outcome == COLLIDED
            cancelled = ship.outcome == CANCELLED and elapsed < clock.duration
            report.terminated = wrecked or cancelled or ship.outcome == ARRIVED
            report.truncated, report.outcome = not report.terminated, ship.outcome
            report.passed = breaches == 0 and not wrecked and ship.outcome != LEFT_DATA
            _report_calls(report, ship, elapsed)
            clock.over = True


def returns(setup: Setup, worlds: Worlds) -> np.ndarray:
    """The sum of the rewards of each world's first vessel, once its voyage has ended."""
    w, reports, tallies = worlds, np.zeros(worlds.size, REPORT), np.zeros(worlds.size, TALLY)
    rows = np.arange(w.size)
    report_steps(setup.reward, w.clocks, w.ships, w.waypoints, w.checks, tallies, True, rows, reports)
    return reports["reward"]
