"""The cases of a campaign: each agent with each forecaster and each value of every sweep."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from ruamel.yaml.nodes import SequenceNode

from ...sim.errors import InputError
from .. import yaml_tree
from ..batch import batch_size, labels
from ..compiler import CompiledScenario
from ..loader import load_scenario
from ..opening import AgentSource, one_or_more, with_choices
from ..registry import PluginSource, Registry
from ..schema.base import repeats

MAX_CASES = 1000

# As a value of a sweep, it leaves the key as the scenario has it.
AS_IS = "as-is"


@dataclass(frozen=True)
class Case:
    number: int
    compiled: CompiledScenario
    sweep: dict[str, str]  # the value of each swept key, as text
    batch_size: int

    @classmethod
    def of(cls, compiled: CompiledScenario, number: int = 0, sweep: dict[str, str] | None = None) -> "Case":
        return cls(number, compiled, sweep or {}, batch_size(compiled))

    def describe(self) -> dict[str, Any]:
        return {"case": self.number, **labels(self.compiled), "sweep": self.sweep}


def parse_sweeps(settings: Iterable[str]) -> dict[str, list[str]]:
    """From texts such as "vessels.0.speed=10 kn,12 kn". Commas within brackets or quotes do not separate."""
    sweeps: dict[str, list[str]] = {}
    for setting in settings:
        key, equals, values = (part.strip() for part in setting.partition("="))
        expected = 'Expected KEY=A,B, as in vessels.0.speed="10 kn,12 kn".'
        text = f"[{values}]"
        try:
            listed = yaml_tree.compose(text)
        except InputError:
            listed = None
        if not (key and equals and isinstance(listed, SequenceNode) and listed.value):
            raise InputError(f"Cannot read the sweep {setting!r}. {expected}")
        if key in sweeps:
            raise InputError(f"{key} is swept twice. Give all its values at once, as in KEY=A,B,C.")
        sweeps[key] = [text[node.start_mark.index : node.end_mark.index].strip() for node in listed.value]
    return sweeps


def make_cases(
    source: str | Path,
    agents: Any,
    forecasters: Any,
    sweeps: Mapping[str, Sequence[Any]],
    overrides: Mapping[str, Any],
    plugins: Iterable[PluginSource],
) -> tuple[CompiledScenario, list[Case]]:
    """The scenario before any sweep, and its cases."""
    for key, values in sweeps.items():
        if key in ("seed", "uniforms"):
            raise InputError(f"{key} cannot be swept: every case meets the same weather.")
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise InputError(f"The sweep of {key} needs a list of values, not {values!r}.")
    chosen = [one_or_more(agents), one_or_more(forecasters)]
    swept = [list(values) for values in sweeps.values()]
    if not 1 <= (count := math.prod(map(len, (*chosen, *swept)))) <= MAX_CASES:
        raise InputError(f"These options make {count:,} cases. A campaign has 1 to {MAX_CASES:,}.")
    for option, given in zip(("agent", "forecaster"), chosen, strict=True):
        for key in sweeps:
            if given != [None] and (
                key in ("vessels", "vessels.0") or key.rstrip("s") == f"vessels.0.{option}"
            ):
                raise InputError(f"The {option}s are given both by --{option} and by the sweep of {key}.")

    plugins = Registry(plugins).sources
    cases: list[Case] = []
    for agent, forecaster, *values in product(*chosen, *swept):
        changes = {key: value for key, value in zip(sweeps, values, strict=True) if _text(value) != AS_IS}
        kept = {key: value for key, value in overrides.items() if key not in changes}
        compiled = open_unsteered(source, agent, forecaster, kept, plugins, changes)
        cases.append(Case.of(compiled, len(cases), dict(zip(sweeps, map(_text, values), strict=True))))
    for index, _ in repeats(json.dumps(case.describe() | {"case": None}) for case in cases):
        about = cases[index].describe()
        twice = ", ".join([about["agent"], about["forecaster"], *about["sweep"].values()])
        raise InputError(f"The case {twice} is asked for twice. Give each agent, forecaster and value once.")
    if sweeps:
        with suppress(InputError):  # it may need a key that only the sweep gives
            return open_unsteered(source, chosen[0][0], chosen[1][0], overrides, plugins), cases
    return cases[0].compiled, cases


def open_unsteered(
    source: str | Path,
    agent: AgentSource | None,
    forecasters: Any,
    overrides: Mapping[str, Any],
    plugins: Iterable[PluginSource],
    last: Mapping[str, Any] | None = None,
) -> CompiledScenario:
    """Without the uniforms of an earlier search, which would bias every estimate."""
    registry, changes = with_choices(agent, forecasters, overrides, plugins)
    scenario = load_scenario(source, changes := changes | dict(last or {}))
    if scenario.uniforms is not None:
        scenario = load_scenario(source, changes | {"uniforms": None})
    return CompiledScenario(scenario, registry)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)
