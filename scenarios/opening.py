"""The choices that every function taking a scenario accepts."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from ..sim.env.policy import as_agent
from ..sim.plugins import Agent
from .compiler import CompiledScenario
from .loader import load_scenario
from .registry import PluginSource, Registry

AgentSource = str | Path | type[Agent] | Callable[[Any], Any]


class Choices(TypedDict, total=False):
    """The keyword arguments of `open_scenario`."""

    seed: int | None
    agent: AgentSource | None
    forecasters: Sequence[str] | None
    overrides: Mapping[str, Any] | None
    plugins: Iterable[PluginSource]


def open_scenario(
    source: str | Path,
    *,
    seed: int | None = None,
    agent: AgentSource | None = None,
    forecasters: Sequence[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    plugins: Iterable[PluginSource] = (),
) -> CompiledScenario:
    """Load and compile a YAML file, or the bundled scenario of that name.

    `agent` and `forecasters` replace the first vessel's, as `NAME` or `NAME:key=value,key=value`. `overrides`
    has dotted keys, as `--set` does. `plugins` are Python files, or subclasses of Agent and Forecaster.
    `agent` may also be such a subclass, or a function from the environment's observation to its action.
    """
    changes = dict(overrides or {})
    if seed is not None:
        changes["seed"] = str(seed)
    if callable(agent):
        own = agent if isinstance(agent, type) else as_agent(agent)
        agent, plugins = getattr(own, "name", own.__name__), [*plugins, own]
    if agent is not None:
        # An override's text is read as YAML.
        changes["vessels.0.agent"] = json.dumps(str(agent), ensure_ascii=False)
    if forecasters is not None:
        changes["vessels.0.forecasters"] = (
            [forecasters] if isinstance(forecasters, str) else list(forecasters)
        )
    return CompiledScenario(load_scenario(source, changes), Registry(plugins))
