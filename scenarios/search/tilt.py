"""A sampling density that leans toward violations, over the uniforms mapped to standard normal scores.

The copies of a storm are alike, so a violation by one says as much about the others. Points are therefore
turned so that the copy at fault comes first, and draws are turned at random.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .lobes import LEAST_POINTS, Mixture, around_each, effective_count, fit_mixture
from .space import FARTHEST, probed

# A share of the draws is the scenario's own, so no weight is over 20. Another probes, if the tilt does.
_OWN_SHARE, _PROBING_SHARE = 0.05, 0.08
_MOST_POINTS, _MOST_TURNS, _ROUNDS = 800, 64, 3

Family = np.ndarray  # the scores of an entry of systems, by copy and key


class Tilt(NamedTuple):
    """With no lobes and no probes, it is the scenario's own distribution."""

    mixture: Mixture
    turns: np.ndarray  # orders of the scores, each as likely as any other
    probes: bool = False

    @classmethod
    def level(cls, dimensions: int, families: Sequence[Family] = ()) -> "Tilt":
        turns = np.arange(dimensions)[None]
        for family in families:
            if len(turns) * len(family) <= _MOST_TURNS:
                shifted = np.tile(np.arange(dimensions), (len(family), 1))
                for copy, order in enumerate(shifted):
                    order[family] = np.roll(family, -copy, axis=0)
                turns = shifted[:, turns].reshape(-1, dimensions)
        return cls(Mixture([], []), turns)

    @property
    def leans(self) -> bool:
        return bool(self.mixture.lobes)

    @property
    def steers(self) -> bool:
        return self.leans or self.probes

    @property
    def _shares(self) -> tuple[float, float]:
        """Of its lobes, and of its probes."""
        probing = self.probes * (_PROBING_SHARE if self.leans else 1 - _OWN_SHARE)
        return self.leans * (1 - _OWN_SHARE - probing), probing

    def probing(self) -> "Tilt":
        return self._replace(probes=True)

    def log_ratio(self, z: np.ndarray) -> np.ndarray:
        """The log of its density over the standard normal's."""
        leaning, probing = self._shares
        rest = np.full(len(z), 1 - leaning - probing)
        if probing:
            normal = np.exp(-0.5 * np.minimum(z**2, FARTHEST**2)) / math.sqrt(math.tau)
            rest += probing * ((abs(z) <= FARTHEST) / (2 * FARTHEST) / normal).mean(axis=1)
        rest = np.log(rest)
        if not leaning:
            return rest
        return np.logaddexp(np.logaddexp.reduce(self._by_turn(z)) + math.log(leaning / len(self.turns)), rest)

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        (leaning, probing), luck = self._shares, rng.random(count)
        z = rng.standard_normal((count, self.turns.shape[1]))
        owners = np.searchsorted(leaning * np.cumsum(self.mixture.shares), luck)
        for number, lobe in enumerate(self.mixture.lobes):
            z[owners == number] = lobe.move(z[owners == number], rng)
        z[luck > 1 - probing] = probed(z[luck > 1 - probing], rng)
        undone = np.argsort(self.turns)[rng.integers(len(self.turns), size=count)]
        return np.take_along_axis(z, undone, axis=1)

    def turned(self, z: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each point in one of its orders, with the chance that it was drawn so."""
        if not self.leans or len(self.turns) == 1:
            return z
        likelihoods = self._by_turn(z)
        chosen = (likelihoods + rng.gumbel(size=likelihoods.shape)).argmax(axis=0)
        return np.take_along_axis(z, self.turns[chosen], axis=1)

    @classmethod
    def blend(cls, tilts: Sequence["Tilt"]) -> "Tilt":
        shares = np.concatenate([tilt.mixture.shares for tilt in tilts])
        lobes = [lobe for tilt in tilts for lobe in tilt.mixture.lobes]
        return cls(Mixture(lobes, (shares / shares.sum()).tolist()), tilts[0].turns)

    def refitted(self, z: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> "Tilt":
        """Around weighted points."""
        if len(z) < LEAST_POINTS:
            return Tilt(around_each(z), self.turns)
        z, weights = z[-_MOST_POINTS:], np.maximum(weights[-_MOST_POINTS:], 1e-100)
        if len(self.turns) == 1:
            return Tilt(fit_mixture(z, weights), self.turns)
        guesses = [self._settled(guess, z, weights, rng, split=False) for guess in self._guesses(z)]
        guesses += [self] * self.leans
        best = max(guesses, key=lambda guess: guess._score(z, weights))
        return self._settled(best.turned(z, rng), z, weights, rng, split=True)

    def _by_turn(self, z: np.ndarray) -> np.ndarray:
        return np.array([np.logaddexp.reduce(self.mixture.terms(z[:, turn])) for turn in self.turns])

    def _guesses(self, z: np.ndarray) -> Iterator[np.ndarray]:
        """The points turned so that the first copy has the extreme of a key, for the most lopsided keys."""
        alike = {tuple(np.unique(scores)) for scores in self.turns.T}
        sums = {keys[0]: z[:, keys].mean() * math.sqrt(len(keys)) for keys in sorted(alike) if keys[1:]}
        for score in sorted(sums, key=lambda score: -abs(sums[score]))[:3]:
            extreme = (np.sign(sums[score]) * z[:, self.turns[:, score]]).argmax(axis=1)
            yield np.take_along_axis(z, self.turns[extreme], axis=1)

    def _settled(
        self, turned: np.ndarray, z: np.ndarray, weights: np.ndarray, rng: np.random.Generator, split: bool
    ) -> "Tilt":
        tilt = Tilt(fit_mixture(turned, weights, split), self.turns)
        for _ in range(1 if split else _ROUNDS):
            tilt = Tilt(fit_mixture(tilt.turned(z, rng), weights, split), self.turns)
        return tilt

    def _score(self, z: np.ndarray, weights: np.ndarray) -> float:
        flattened = np.sqrt(weights)
        gain = effective_count(flattened) * np.average(self.log_ratio(z), weights=flattened)
        return gain - sum(lobe.cost for lobe in self.mixture.lobes)
