"""What the single and the vector environment share."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Protocol, Self

import numpy as np
from gymnasium.error import ResetNeeded

from ..errors import InputError
from .actions import ActionForm
from .episodes import Episodes
from .layout import Form
from .seeds import FIRST_TRAINING_SEED
from .supply import Source

METADATA = {"render_modes": ["rgb_array"], "render_fps": 12}


class Curriculum(Protocol):
    def changed(self, overrides: Mapping[str, Any] | None, scenario: Any) -> Self: ...

    def sources(self) -> Sequence[Source]: ...


class Routing:
    def __init__(
        self,
        curriculum: Curriculum,
        sizes: Sequence[int],
        form: Form,
        action: ActionForm,
        render_mode: str | None,
    ) -> None:
        if render_mode not in (None, *METADATA["render_modes"]):
            raise InputError(f"Unknown render_mode {render_mode!r}. Use 'rgb_array'.")
        sources = curriculum.sources()
        self._curriculum, self.render_mode = curriculum, render_mode
        self._form: Form = form
        self._action: ActionForm = action
        self._shards = [Episodes(sources, size, form) for size in sizes]
        self._cameras: dict[tuple[int, int], Any] = {}

    def configure(self, overrides: Mapping[str, Any] | None = None, *, scenario: Any = None) -> None:
        """Add to the overrides, or replace the scenarios, from each world's next reset on."""
        curriculum = self._curriculum.changed(overrides, scenario)
        sources = curriculum.sources()
        for shard in self._shards:
            shard.change_sources(sources)
        self._curriculum = curriculum

    def _frames(self) -> list[np.ndarray]:
        from .rendering import Camera

        if not self._shards[0].fleets:
            raise ResetNeeded("Call reset before render.")
        slots = [(number, slot) for number, shard in enumerate(self._shards) for slot in range(shard.size)]
        self._cameras = self._cameras or {slot: Camera() for slot in slots}
        return [
            self._cameras[n, slot].frame(self._shards[n].fleet_of(slot).engine, slot) for n, slot in slots
        ]

    def _abandon(self) -> None:
        for shard in self._shards:
            shard.abandon()


def check_options(options: Mapping[str, Any] | None, *known: str) -> None:
    for name in (options or {}).keys() - known:
        raise InputError(f"reset has no option {name!r}. To change the scenario, call configure first.")


def checked_seed(seed: Any) -> int:
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**63:
        raise InputError(f"A seed is a whole number from 0 to {2**63 - 1}, not {seed!r}.")
    return int(seed)


def random_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(FIRST_TRAINING_SEED, 2 * FIRST_TRAINING_SEED))
