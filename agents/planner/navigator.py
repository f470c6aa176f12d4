"""One voyage under the planner: keep a plan up to date, and give the orders that follow it."""

import math

import numpy as np

from ...sim.brief import Limit, Requirement
from ...sim.earth import KNOT, NAUTICAL_MILE, to_normal
from ...sim.plugins import Order, View
from ...sim.records import bearing_of, toward
from .belief import field_of, members_of, plain_weather, spot_reports
from .kernels.belief import assimilate
from .kernels.conn import steer, take_up
from .kernels.tables import BLOCKED, CONTACT, HELM, new_route
from .lookout import Lookout
from .router import Objective, Router
from .rules import WEATHER_SIGNALS

# It plans again when the plan's cost has grown by so many shares of what was left, and at least so often.
_MEND_AT, _REPLAN_AT, _LONGEST_UNPLANNED = 0.003, 0.05, 3 * 3600.0

# Metres within which a sensor's reading counts, in a forecast's place; and the visibility taken without either.
_SPOT_REACH, _CLEAR = 4000.0, 20e3

# Very poor visibility and gale, for a master who is to be careful but has been given no limits.
DEFAULT_LIMITS = (
    Requirement("good visibility", ((Limit("visibility", True, 1000.0),),)),
    Requirement("no gale", ((Limit("wind", False, 34 * KNOT),),)),
)


class Navigator:
    def __init__(self, view: View, objective: Objective, margin: float, careful: bool) -> None:
        """A `careful` one keeps the default limits if its requirements set none on the weather."""
        brief, self._margin = view.brief, margin
        rules = [one for one in brief.requirements if one.within is None]
        if careful and not any(one.signals & WEATHER_SIGNALS for one in rules):
            rules += DEFAULT_LIMITS
        self._stated = len(rules)
        self._sea_room = min(3 * brief.hull.length + brief.hull.turning_radius, NAUTICAL_MILE)
        rules.append(Requirement("sea room", ((Limit("traffic_distance", True, self._sea_room),),)))
        self.rules, self.router = rules, Router(brief, view.land, dict(view.zones), rules, objective)
        self._lookout = Lookout(self.router.chart)
        self._helm, self._route = np.zeros(1, HELM), None
        self._issued, self._planned_at, self._expected, self._warning = math.nan, -math.inf, 0.0, None

    def act(self, view: View) -> Order:
        self._take_bearings(view)
        news = self._take_weather(view)
        route = self._keep_plan(view, news)
        return self._order(view, route)._replace(note=self._note(route))

    def _take_bearings(self, view: View) -> None:
        router, helm = self.router, self._helm[0]
        heading = toward(view.heading)
        helm["place"] = router.chart.place_of(to_normal(view.lat, view.lon))
        helm["heading"], helm["speed"], helm["span"] = heading, view.speed, view.brief.tick
        helm["ordered_speed"] = min(view.route_speed, view.brief.hull.top_speed)
        helm["drift"] = view.ground_speed * toward(view.course) - view.speed * heading
        if self._route is not None and view.brief.strict and view.waypoint > router.waypoint:
            gates = np.flatnonzero(self._route["leash"] < np.inf)
            self._route = self._route[gates[view.waypoint - router.waypoint - 1] :]
        router.set_time(view.time, view.waypoint)
        if view.traffic or len(router.parts["contacts"]):
            router.parts["contacts"] = self._contacts(view)

    def _contacts(self, view: View) -> np.ndarray:
        """Each moving ship has a twin on its starboard side, so that two planners both pass port to port."""
        contacts = np.zeros(len(view.traffic), CONTACT)
        if view.traffic:
            lat, lon, course, speed, _ = np.array(view.traffic).T
            contacts["place"] = self.router.chart.place_of(to_normal(lat, lon))
            contacts["velocity"] = speed * self.router.chart.direction_at(lat, lon, course)
        twins = contacts[contacts["velocity"] != 0]
        twins["place"] -= 0.5j * self._sea_room * twins["velocity"] / abs(twins["velocity"])
        return np.concatenate([contacts, twins], dtype=CONTACT)

    def _take_weather(self, view: View) -> bool:
        """Returns whether a new forecast has come."""
        router, forecasts = self.router, view.forecast.forecasts
        field = field_of(forecasts)
        news = field is not None and field.issued != self._issued
        if field is None:
            helm = self._helm[0]
            north = router.chart.direction_at(view.lat, view.lon, 0.0)
            news = self._lookout.look(view.readings, complex(helm["place"]), north)
            guess = plain_weather(_CLEAR, complex(helm["drift"]), self._lookout.systems(), view.time)
            import os
            router.expect(members_of([guess], self._margin*float(os.environ.get("M",.5)), view.time, 0.0), view.time, math.inf)
        elif news:
            margin = self._margin if field.horizon < math.inf else 0.0
            left = abs(router.chart.waypoints[-1] - self._helm["place"][0]) / router.top_speed
            router.expect(members_of(field.members, margin, view.time, left), field.issued, field.horizon)
            self._issued = field.issued
        # Only the oracle sees without end, and no reading can improve on it.
        if field is None or field.horizon < math.inf or forecasts[0] is not field:
            sites, leads, reports = spot_reports(view.readings, forecasts)
            places, work = router.chart.place_of(view.readings.normals[sites]), router.parts["work"][0]
            work["spot_x"][: len(sites)], work["spot_y"][: len(sites)] = places.real, places.imag
            router.parts["spot_leads"], router.parts["corrections"] = leads, reports
            terms = router.terms
            terms["spots"], terms["spot_reach"] = len(sites), _SPOT_REACH
            # A site forecast is of what the site will meet, wherever it has got to.
            terms["spot_spread"] = 2 * router.top_speed if len(leads) > 2 else 0.0
            assimilate(router.passage)
        return news

    def _keep_plan(self, view: View, news: bool) -> np.ndarray:
        router, route = self.router, self._route
        if route is None:
            start = new_route(self._helm["place"])
            start["time"], start["fuel"], start["pace"] = view.time, view.fuel, 1 / router.top_speed
            route, cost = router.plan(start)
            self._planned_at = view.time
        else:
            spent = np.interp(view.time, route["time"], route["cost"])
            first, cost = take_up(router.passage, route, self._helm, view.fuel)
            route, self._expected = route[first:], self._expected - spent
            surprise = abs(cost - self._expected) / (route["time"][-1] - view.time + 10 * view.brief.tick)
            if news or surprise > _REPLAN_AT or view.time > self._planned_at + _LONGEST_UNPLANNED:
                route, cost = router.plan(route[:1], route)
                self._planned_at = view.time
            elif surprise > _MEND_AT:
                route, cost = router.improve(route)
            else:
                cost = self._expected
        self._route, self._expected = route, cost
        return route

    def _order(self, view: View, route: np.ndarray) -> Order:
        speed, direction, by_course = steer(self.router.passage, self._helm, route)
        bearing = float(bearing_of(direction))
        return Order(speed, course=bearing) if by_course else Order(speed, heading=bearing)

    def _note(self, route: np.ndarray) -> str | None:
        """What it expects to break, when that changes."""
        end, brief = route[-1], self.router.brief
        broken = int(end["broken"])
        troubles = [
            rule.name
            for number, rule in enumerate(self.rules[: self._stated])
            if broken >> min(number, 30) & 1
        ]
        if end["time"] > brief.deadline:
            troubles.append("the deadline")
        warning = (
            f"No safe route. Taking the least bad, which breaks {' and '.join(troubles)}."
            if troubles
            else None
        )
        if end["cost"] >= BLOCKED:
            warning = "No way by water was found."
        said, self._warning = self._warning, warning
        return None if warning == said else warning or "A safe route is open again."
