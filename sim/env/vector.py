"""`offing/Route-v0` for many worlds in one process."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..errors import InputError
from ..records import joined, opaque
from ..vessels.tables import ARRIVED, OUTCOMES
from .actions import ActionForm, action_space, read_actions
from .common import METADATA, Curriculum, Routing, check_options, checked_seed, random_seed
from .crew import Crew, usable_cores
from .episodes import Episodes
from .layout import Form, observation_space
from .observer import Canvas
from .reward import INFO_KEYS, PORT_KEYS, REPORT

MAX_ENVS = 1 << 18

# With fewer worlds than this, waking a thread costs about what it saves.
_LEAST_PER_THREAD = 256

# A step goes through all its phases for at most this many worlds at a time, so that they stay in cache.
_LARGEST_SHARD = 1024

_MASK_KEYS = [f"_{key}" for key in INFO_KEYS]
_OUTCOMES = np.array([None, *OUTCOMES[1:]], object)


class RouteVectorEnv(Routing, VectorEnv):
    """Its slots are shared out among threads, which does not change any result."""

    def __init__(
        self,
        curriculum: Curriculum,
        num_envs: int = 1,
        observation: Form = "flat",
        action: ActionForm = "continuous",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
    ) -> None:
        for name, value in (("num_envs", num_envs), ("threads", 1 if threads is None else threads)):
            if not (isinstance(value, Integral) and 1 <= value <= MAX_ENVS):
                raise InputError(f"{name} must be a whole number from 1 to {MAX_ENVS:,}, not {value!r}.")
        self.num_envs, self._mode = int(num_envs), _read_mode(autoreset_mode)
        self.metadata = METADATA | {"autoreset_mode": self._mode}
        self.single_observation_space = observation_space(observation)
        self.single_action_space = action_space(action)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

        threads = min(threads or min(usable_cores(), num_envs // _LEAST_PER_THREAD) or 1, num_envs)
        shards = threads * math.ceil(num_envs / threads / _LARGEST_SHARD)
        edges = [num_envs * number // shards for number in range(shards + 1)]
        self._parts, self._crew = [slice(*pair) for pair in pairwise(edges)], Crew(threads)
        super().__init__(curriculum, np.diff(edges).tolist(), observation, action, render_mode)
        self._seeded = np.zeros(num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Slot i takes `seed` + i, or its own from a list. `options["reset_mask"]` picks the slots."""
        check_options(options, "reset_mask")
        seeds, chosen = self._read_seeds(seed), self._read_mask((options or {}).get("reset_mask"))
        VectorEnv.reset(self, seed=int(seed) if isinstance(seed, Integral) else None)
        for slot in np.flatnonzero(chosen & ~self._seeded & (seeds < 0)):
            seeds[slot] = random_seed(self.np_random)
        canvas = Canvas.blank(self.num_envs, self._form)
        try:
            for shard, part in zip(self._shards, self._parts, strict=True):
                given = seeds[part] >= 0
                if len(slots := np.flatnonzero(chosen[part] & given)):
                    shard.begin(slots, seeds[part][slots])
                if len(slots := np.flatnonzero(chosen[part] & ~given)):
                    shard.begin(slots)
                shard.observe(canvas.part(part))
        except BaseException:
            self._abandon()
            raise
        self._seeded |= chosen
        return canvas.shown(self._form, slice(None)), _info(self._reports(), chosen)

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        actions = read_actions(actions, self._action, (self.num_envs,))
        if not self._shards[0].fleets:
            raise ResetNeeded("Call reset before step.")
        canvas, stepped = Canvas.blank(self.num_envs, self._form, np.empty), np.empty(self.num_envs, REPORT)
        finals = np.empty(self.num_envs, object) if self._mode == AutoresetMode.SAME_STEP else None
        jobs = [
            partial(self._step_shard, shard, part, actions, canvas, stepped, finals)
            for shard, part in zip(self._shards, self._parts, strict=True)
        ]
        # Users' plug-ins are not written to be called from several threads.
        try:
            self._crew.run(jobs, in_turn=self._shards[0].runs_python)
        except BaseException:
            self._abandon()
            raise

        everyone, ended = np.ones(self.num_envs, bool), stepped["outcome"] != 0
        if finals is None or not ended.any():
            info = _info(stepped, everyone) | _endings(stepped, ended)
        else:
            final_info = _info(stepped, ended) | _endings(stepped, ended)
            info = _info(self._reports(), everyone)
            info |= {"final_obs": finals, "_final_obs": ended, "final_info": final_info, "_final_info": ended}
        reward, terminated, truncated = (stepped[key].copy() for key in ("reward", "terminated", "truncated"))
        return canvas.shown(self._form, slice(None)), reward, terminated, truncated, info

    def render(self) -> Any:
        return tuple(self._frames()) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        self._crew.dismiss()

    def _step_shard(
        self, shard: Episodes, part: slice, actions: Any, canvas: Canvas, stepped: Any, finals: Any
    ) -> None:
        canvas, outcomes = canvas.part(part), shard.reports["outcome"]
        had_ended = outcomes.nonzero()[0] if self._mode == AutoresetMode.NEXT_STEP else ()
        shard.step(actions[part])
        if len(had_ended):
            shard.begin(np.asarray(had_ended))
        opaque(stepped)[part] = opaque(shard.reports)
        canvas.wipe()  # here, so that each thread does its share
        if finals is not None and len(ended := outcomes.nonzero()[0]):
            shard.observe(canvas, ended)
            last = Canvas(canvas.flat[ended], canvas.cells[ended])
            for number, slot in enumerate((ended + part.start).tolist()):
                finals[slot] = last.shown(self._form, number)
            canvas.flat[ended] = canvas.cells[ended] = 0
            shard.begin(ended)
        shard.observe(canvas)

    def _reports(self) -> np.ndarray:
        return joined([shard.reports for shard in self._shards])

    def _read_seeds(self, seed: Any) -> np.ndarray:
        """−1 for a slot that has none."""
        if seed is None or np.ndim(seed) == 0:
            seed = [None if seed is None else checked_seed(seed) + slot for slot in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError(f"Expected a seed for each of {self.num_envs} worlds, not {len(seed)}.")
        return np.array([-1 if one is None else checked_seed(one) for one in seed], np.int64)

    def _read_mask(self, mask: Any) -> np.ndarray:
        chosen = np.ones(self.num_envs, bool) if mask is None else np.array(mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"reset_mask must be {self.num_envs} booleans.")
        if not (self._shards[0].fleets or chosen.all()):
            raise ResetNeeded("Reset every world before resetting some.")
        return chosen


def _read_mode(mode: AutoresetMode | str) -> AutoresetMode:
    """Gymnasium's own value, or its name in any usual spelling."""
    for known in AutoresetMode:
        if mode == known or "".join(filter(str.isalpha, str(mode))).lower() == known.value.lower():
            return known
    raise InputError(f"Unknown autoreset_mode {mode!r}. Choose from: next_step, same_step, disabled.")


def _info(reports: np.ndarray, mask: np.ndarray) -> dict[str, Any]:
    """Gymnasium pairs each key with a mask of the slots that have it."""
    masks = zip(_MASK_KEYS, mask[None].repeat(len(INFO_KEYS), axis=0), strict=True)
    return {key: reports[key] for key in INFO_KEYS} | dict(masks)


def _endings(reports: np.ndarray, ended: np.ndarray) -> dict[str, Any]:
    if not ended.any():
        return {}
    outcomes = reports["outcome"]
    values = {"outcome": _OUTCOMES[outcomes], "is_success": outcomes == ARRIVED, "passed": reports["passed"]}
    masks = {f"_{key}": ended.copy() for key in values}
    for key in PORT_KEYS:
        if (known := ended & ~np.isnan(reports[key])).any():
            values[key], masks[f"_{key}"] = np.where(known, reports[key], 0).astype(float), known
    return values | masks
