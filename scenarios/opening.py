"""The choices that every function taking a scenario accepts."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from .compiler import CompiledScenario
from .loader import load_scenario
from .registry import PluginSource, Registry


class Choices(TypedDict, total=False):
    """The keyword arguments of `open_scenario`."""

    seed: int | None
    agent: str | None
    forecasters: Sequence[str] | None
    overrides: Mapping[str, Any] | None
    plugins: Iterable[PluginSource]


def open_scenario(
    source: str | Path,
    *,
    seed: int | None = None,
    agent: str | None = None,
    forecasters: Sequence[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    plugins: Iterable[PluginSource] = (),
) -> CompiledScenario:
    """Load and compile a YAML file, or the bundled scenario of that name.

    `agent` and `forecasters` replace the first vessel's, as `NAME` or `NAME:key=value,key=value`. `overrides`
    has dotted keys, as `--set` does. `plugins` are Python files, or subclasses of Agent and Forecaster.
    """
    changes = dict(overrides or {})
    if seed is not None:
        changes["seed"] = str(seed)
    if agent is not None:
        changes["vessels.0.agent"] = json.dumps(
            agent, ensure_ascii=False
        )  # an override's text is read as YAML
    if forecasters is not None:
        changes["vessels.0.forecasters"] = (
            [forecasters] if isinstance(forecasters, str) else list(forecasters)
        )
    return CompiledScenario(load_scenario(source, changes), Registry(plugins))
