"""python benchmarks/routing.py: the planner on four routing problems whose best times are known.

Each is also turned and mirrored. Times of passage are those of an independent integrator along the route.
"""

import cmath
import time
from typing import NamedTuple

import numpy as np
from scipy.integrate import solve_ivp

from offing.agents import plan_route


class Problem(NamedTuple):
    """Places and currents are complex, and the ship's speed is 1."""

    current: object
    start: complex
    goal: complex
    best: float

    def turned(self, angle, mirrored):
        turn, flip = cmath.exp(1j * angle), np.conj if mirrored else np.asarray
        ends = (complex(turn * flip(end)) for end in (self.start, self.goal))
        return Problem(lambda z, t: turn * flip(self.current(flip(z / turn), t)), *ends, self.best)

    def plan(self):
        def parts(x, y, t):
            flow = self.current(x + 1j * y, t)
            return flow.real, flow.imag

        return plan_route(parts, *((end.real, end.imag) for end in (self.start, self.goal)))

    def passage_time(self, route):
        """Hold each leg of a route at full speed."""
        places, now = route.x + 1j * route.y, 0.0
        for start, leg in zip(places[:-1], np.diff(places), strict=True):

            def pace(along, t, start=start, leg=leg):
                flow = self.current(start + along * leg, t[0]) * abs(leg) / leg
                return abs(leg) / (flow.real + np.sqrt(1 - flow.imag**2))

            now = solve_ivp(pace, (0, 1), [now], rtol=1e-8, atol=1e-10, first_step=1).y[0, -1] if leg else now
        return now


def vortex(z, centre):
    return 1j * (z - centre) / (3 * abs(z - centre) ** 2 + 1)


def four_vortices(z, t):
    return 1.7 * (vortex(z, 5 + 1j) - vortex(z, 2 + 2j) - vortex(z, 4 + 4j) - vortex(z, 2 + 5j))


PROBLEMS = {
    "Four vortices": Problem(four_vortices, 0, 6 + 2j, 8.9495),
    "Circular": Problem(lambda z, t: -0.9j * z, 3**0.5 / 2 + 0.5j, 1j, 1.9749),
    "Techy": Problem(lambda z, t: (-0.3 + 1j * (t - 0.5)) * z, 3**0.5 / 2 + 0.5j, 1j, 1.0301),
    "Shear": Problem(lambda z, t: -np.imag(z) + 0j, 3.5 - 1.8j, 0, 5.2649),
}

if __name__ == "__main__":
    PROBLEMS["Techy"].plan()  # loads the kernels
    headings = "Planned", "Sailed", "Over", "Worst", "Median", "Slowest"
    print(f"{'Problem':14} {'Best':>7}", *(f"{heading:>8}" for heading in headings))
    for name, problem in PROBLEMS.items():
        rows = []
        for number, angle in enumerate(np.linspace(0, 2 * np.pi, 24, endpoint=False) * 1.01):
            posed, began = problem.turned(angle, number % 2), time.process_time()
            route = posed.plan()
            took = time.process_time() - began
            rows.append((route.time[-1], posed.passage_time(route), took))
        planned, sailed, took = np.transpose(rows)
        over = sailed / problem.best - 1
        figures = f"{planned[0]:8.4f} {sailed[0]:8.4f} {over[0]:8.3%} {over.max():8.3%}"
        print(f"{name:14} {problem.best:7.4f} {figures} {np.median(took):6.3f} s {took.max():6.3f} s")
