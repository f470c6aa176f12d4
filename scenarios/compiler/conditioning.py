"""Drawing only worlds whose ports are as their `at_start` says.

Each seed has a sequence of stand-ins, of which it is the first, and takes the world of the first that fits.
So everything that is drawn is conditioned together: the start, the weather, the noise and the queue.
"""

from collections.abc import Callable

import numpy as np

from ...sim.hashing import keys
from ...sim.world import Setup, Worlds
from ..schema import Scenario
from .draws import Draws

MAX_TRIES = 20_000
_LEAST_TRIES, _BYTES_AT_ONCE = 24, 20_000_000


class Conditioning:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self.wanted = {
            n: port.at_start == "closed" for n, port in enumerate(scenario.ports) if port.at_start != "any"
        }
        self._key = ("ports", next(iter(self.wanted), 0), "at_start")

    def refuse_search(self) -> None:
        if self.wanted:
            message = "--rare and falsify set the draws themselves. Remove this key, or run a plain campaign."
            raise self._scenario.source.error(self._key, message)

    def stand_ins(
        self, seeds: np.ndarray, setup: Setup, draw_worlds: Callable[[Draws], Worlds]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The seeds whose worlds stand for these, and how many were passed over for each."""
        from ...sim.ports.harbour import WarmUp

        warm_up = WarmUp(setup)
        chosen, passed_over = seeds.copy(), np.zeros(len(seeds), int)
        rows, tried, tries = np.arange(len(seeds)), 0, 1
        while len(rows):
            if tried >= MAX_TRIES:
                message = f"None of {MAX_TRIES:,} worlds for seed {seeds[rows[0]]} starts so. "
                raise self._scenario.source.error(self._key, message + "Change the start or the weather.")
            numbers = np.arange(tried, min(tried + tries, MAX_TRIES), dtype=np.uint64)
            others = keys(keys(seeds[rows], "stand-ins")[:, None] + numbers, "stand-in") >> np.uint64(1)
            candidates = np.where(numbers == 0, seeds[rows, None], others)
            worlds = draw_worlds(draws := Draws(candidates.ravel(), {}))
            if not all(objection.by_chance for objection in draws.objections):
                break  # no world can be sailed, and drawing one says why
            sailable = ~np.any([np.zeros(worlds.size, bool), *(one.rows for one in draws.objections)], axis=0)
            fits = self._fits(warm_up.closed, worlds, np.flatnonzero(sailable)).reshape(candidates.shape)
            found = fits.any(axis=1)
            first = fits[found].argmax(axis=1)
            chosen[rows[found]], passed_over[rows[found]] = candidates[found, first], tried + first
            rows, tried = rows[~found], tried + len(numbers)
            affordable = _BYTES_AT_ONCE * worlds.size // worlds.nbytes // max(len(rows), 1)
            tries = int(np.clip(affordable, 1, max(_LEAST_TRIES, tried // 2)))
        return chosen, passed_over

    def _fits(self, closed: Callable[..., np.ndarray], worlds: Worlds, rows: np.ndarray) -> np.ndarray:
        ports, wanted = list(self.wanted), np.array(list(self.wanted.values()))
        rows = rows[closed(worlds.take(rows), at_a_glance=True)[:, ports][:, wanted].all(axis=1)]
        fits = np.zeros(worlds.size, bool)
        fits[rows] = (closed(worlds.take(rows))[:, ports] == wanted).all(axis=1)
        return fits
