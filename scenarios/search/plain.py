"""One drawn world as a scenario file with no distributions, in the units that its author used."""

import json
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from ...sim.forecasts.derived import Nwp
from .. import yaml_tree
from ..compiler import CompiledScenario, Draw
from ..compiler.draws import TIMES, Draws
from ..compiler.weather import most_copies, system_entries, system_seeds
from ..source import Key, dotted
from ..units import in_unit_of

_ANGLES = ("lon", "from", "toward", "bearings")


def present_systems(compiled: CompiledScenario, drawn: Draw) -> np.ndarray:
    """Which copies the first world has, by entry and copy."""
    masks = [
        drawn.present(dotted(key), most_copies(entry))[0]
        for key, entry in system_entries(compiled.scenario.weather)
    ]
    return np.concatenate([np.zeros(0, bool), *masks])


def plain_text(
    compiled: CompiledScenario, text: str, drawn: Draw, kept: np.ndarray, digits: int, **keys: Any
) -> str:
    """`text` is the scenario's, and `keys` are put at its top. Only the `kept` systems are written."""
    data = json.loads(
        json.dumps(yaml_tree.to_data(yaml_tree.compose(text)))
    )  # nothing is shared in this copy
    seeds = drawn.worlds.clocks["seed"].astype(np.uint64)
    # Only nwp reads a system's seed.
    forecast = any(isinstance(choice.example, Nwp) for _, choice in compiled.uses.values())
    systems: dict[Any, list[Any]] = {"storms": [], "fog": []}
    slots, used = iter(kept), set()
    for key, entry in system_entries(compiled.scenario.weather):
        own = {name: place[3:] for name, place in drawn.places.items() if place[:3] == key}
        used |= own.keys()
        for copy in [copy for copy in range(most_copies(entry)) if next(slots)]:
            typed = json.loads(json.dumps(data["weather"][key[1]][key[2]]))
            for name, place in own.items():
                if place != ("count",):
                    _fix(typed, place, drawn.parameters[name][0, copy], digits)
            typed = {name: value for name, value in typed.items() if name not in ("count", "seed")}
            seed = {"seed": int(system_seeds(entry, key, Draws(seeds, {}))[0, copy])} if forecast else {}
            systems[key[1]].append(typed | seed)
    for name, place in drawn.places.items():
        if name not in used:
            _fix(data, place, drawn.parameters[name][0], digits)
    if data.get("weather"):
        data["weather"] |= {kind: entries or None for kind, entries in systems.items()}
    keys = {"version": data.pop("version"), **keys, "seed": int(seeds[0])}
    root = yaml_tree.to_node(_pruned(keys | data | keys), yaml_tree.Origin(""))
    _lay_out(root)
    return yaml_tree.serialize(root)


def _fix(data: Any, place: Key, value: float, digits: int) -> None:
    path, last = place[:-1], cast(Any, place[-1])
    for part, following in zip(path, place[1:], strict=True):
        if isinstance(data, dict):
            if isinstance(following, int) and isinstance(
                inner := data[part], dict
            ):  # a list, in its long form
                data, part = (inner, "waypoints") if "waypoints" in inner else (data, part)
                data[part] = data[part] if isinstance(data[part], list) else [data[part]]
            data[part] = data.get(part) or {}
        data = data[part]
    if dotted(place) in TIMES:
        data[last] = f"{np.datetime64(round(value * 1e6), 'us').item().isoformat()}Z"
        return
    typed = data[last] if isinstance(data, list) else data.get(last)
    # A sensor's dropout may be drawn without being typed.
    example = next(iter(typed.values()))[0] if isinstance(typed, dict) else "0"
    is_angle = last in _ANGLES or (isinstance(last, int) and path[-1] in _ANGLES)
    if is_angle and not -180 <= value <= 360:
        value %= 360
    cast(Any, data)[last] = in_unit_of(example, value, digits + 3 * (last in ("lat", "lon")))


def _pruned(data: Any) -> Any:
    """Without empty keys, or a package's dropout where it was drawn: each instrument now has its own."""
    if isinstance(data, list):
        return [_pruned(item) for item in data]
    if not isinstance(data, dict):
        return data
    return {
        key: _pruned(value)
        for key, value in data.items()
        if value is not None and not (key == "dropout" and isinstance(value, dict))
    }


def _lay_out(node: Any) -> None:
    """Only what holds nothing but a few single values stays on one line."""
    children = list(_children(node))
    node.flow_style = len(children) <= 4 and all(isinstance(child, ScalarNode) for child in children)
    for child in children:
        if not isinstance(child, ScalarNode):
            _lay_out(child)


def _children(node: Node) -> Iterator[Node]:
    return (value for _, value in node.value) if isinstance(node, MappingNode) else iter(node.value)
