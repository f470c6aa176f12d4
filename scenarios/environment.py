"""Gymnasium's entry points for `offing/Route-v0`."""

from collections.abc import Callable
from inspect import signature
from typing import Any, TypeVar

from ..sim.env.single import RouteEnv
from ..sim.env.vector import RouteVectorEnv
from ..sim.errors import InputError, suggest
from .curriculum import read_curriculum

Made = TypeVar("Made")


def make_env(**arguments: Any) -> RouteEnv:
    return _make(RouteEnv, arguments)


def make_vector_env(**arguments: Any) -> RouteVectorEnv:
    if "max_episode_steps" in arguments:
        raise InputError("A scenario has its own time limit. Change it with overrides={'duration': …}.")
    return _make(RouteVectorEnv, arguments)


def _make(kind: Callable[..., Made], arguments: dict[str, Any]) -> Made:
    shared, (_, *own) = list(signature(read_curriculum).parameters), signature(kind).parameters
    for name in arguments:
        if name not in (*shared, *own):
            raise InputError(f"The environment has no option {name!r}. {suggest(name, [*shared, *own])}")
    curriculum = read_curriculum(**{name: arguments[name] for name in shared if name in arguments})
    return kind(curriculum, **{name: arguments[name] for name in own if name in arguments})


# Gymnasium reads the render modes from the entry point.
vars(make_env)["metadata"] = RouteEnv.metadata
