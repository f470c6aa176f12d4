"""Training an agent or a forecaster, into a folder that then stands for it."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from ..agents.ppo import Ppo
from ..sim.errors import InputError, suggest
from .registry import PluginSource, Registry
from .schema import Use
from .training_record import Training

__all__ = ["Training", "train"]


def train(
    name: str,
    sources: Any,
    *,
    plugins: Iterable[PluginSource] = (),
    progress: Callable[[float, str], None] | None = None,
    **options: Any,
) -> Training:
    """Train `ppo` or a forecaster that learns, as `NAME` or `NAME:key=value,…`.

    Both take `out`, `seed`, `overrides` and `format`. `ppo` learns on scenarios, and takes `forecasters`;
    with `resume` it goes on from the checkpoint in `out`. A forecaster learns on scenarios or station files,
    and takes `leads`, `cap`, `until`, `runs`, `interval`, `neighbours`, `columns`, `timezone` and `position`.
    A forecaster of wind maps learns on scenarios or NetCDF and GRIB files, and takes `regions` too.
    One of clearing takes `thresholds` and `lasting` in place of `cap`.
    """
    use, registry = Use.parse(name), Registry(plugins)
    if use.name == Ppo.name:
        from .agent_training import train_agent as trainer

        taken = set(inspect.signature(trainer).parameters)
    elif use.name in (learners := registry.forecasters.learners(use.name)):
        from .backtesting.fitting import train_forecaster as trainer
        from .backtesting.sources import Reading

        taken = {*inspect.signature(trainer).parameters, *Reading.__annotations__}
    else:
        raise InputError(f"{use.name!r} cannot be trained. {suggest(use.name, [Ppo.name, *learners])}")
    given = {key: value for key, value in options.items() if value is not None and value is not False}
    for key in given.keys() - taken:
        raise InputError(f"Training {use.name} does not take the option {key!r}.")
    return trainer(use, sources, registry, progress=progress or (lambda *_: None), **given)
