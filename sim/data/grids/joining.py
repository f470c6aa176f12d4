"""Pairing the parts of vectors, and joining the layers of many files in time."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from .catalogue import Quantity, Role
from .field import Field, Sample
from .layer import ONE_MEMBER, STEADY, Layer, in_words


class _Offer(NamedTuple):
    preference: tuple[float, ...]  # the lowest wins
    layer: Layer
    step: int


def _forms(quantity: Quantity) -> list[tuple[Role, ...]]:
    """The sets of variables that make a quantity, best first."""
    if not quantity.is_vector:
        return [("value",)]
    if quantity.kind == "bearing":
        return [("from",), ("toward",)]
    return [("east", "north"), ("speed", "from"), ("speed", "toward")]


def join(quantity: Quantity, layers: Sequence[Layer]) -> Field | None:
    """The field in layers that are listed in the order of their files, or None if they make no whole."""
    layers = [layer for layer in layers if layer.part.quantity == quantity]
    offers = _best_offers(layers)
    chosen: dict[float, tuple[tuple[float, ...], Sample]] = {}
    for form in _forms(quantity):
        for key in offers[form[0]]:
            # Both parts of a vector come from the same forecast.
            if all(key in offers[role] for role in form):
                preferences, parts, steps = zip(*(offers[role][key] for role in form), strict=True)
                time, preference = key[0], max(preferences)[:-1]
                if time not in chosen or preference < chosen[time][0]:
                    chosen[time] = preference, Sample(time, parts, steps)

    for role, other in (("east", "north"), ("north", "east")):
        for (time, _), (_, layer, _) in offers[role].items():
            if time not in chosen:
                when = "" if time == STEADY else f" at {in_words(time)}"
                raise InputError(
                    f"{layer.source.label}: {layer.name} has no {other}ward component to go with it"
                    f"{when}. Give the file that holds it too."
                )
    if not chosen:
        return None
    samples = [chosen[time][1] for time in sorted(chosen)]
    _check_alike(
        quantity, layers, list(dict.fromkeys(layer for sample in samples for layer in sample.layers))
    )
    return Field(quantity, samples)


def _best_offers(layers: Sequence[Layer]) -> dict[str, dict[tuple[float, float], _Offer]]:
    """By role, then time and lead: the shallowest, then the shortest lead, the later file, the best name."""
    order = {source: index for index, source in enumerate(id(layer.source) for layer in layers)}
    offers: dict[str, dict[tuple[float, float], _Offer]] = defaultdict(dict)
    for layer in layers:
        best = offers[layer.part.role]
        for step in np.flatnonzero(~np.isnan(layer.times)).tolist():
            key = float(layer.times[step]), float(layer.leads[step])
            preference = (layer.depth, key[1], -order[id(layer.source)], layer.rank)
            if key not in best or preference <= best[key].preference:
                best[key] = _Offer(preference, layer, step)
    return offers


def _check_alike(quantity: Quantity, offered: Sequence[Layer], used: Sequence[Layer]) -> None:
    members = {layer.member: layer for layer in offered if layer.member is not None}
    if len(members) > 1:
        files = " and ".join(list(dict.fromkeys(layer.source.label for layer in members.values()))[:2])
        raise InputError(
            f"{files}: the {quantity.words} is an ensemble of {len(members)} members. {ONE_MEMBER}."
        )

    # What loses every time to another layer is checked too: it may have been meant to cover another area.
    first = used[0]
    sources, names = {id(layer.source) for layer in used}, {layer.name for layer in used}
    for layer in offered:
        if layer.name not in names and id(layer.source) in sources:
            continue  # a second choice among one file's variables
        if not layer.axes.matches(first.axes):
            one, other = (
                f"{each.name} in {each.source.label} "
                f"({each.axes}; {len(each.axes.lat)} × {len(each.axes.lon)} points)"
                for each in (first, layer)
            )
            raise InputError(
                f"The {quantity.words} is on two different grids: {one} and {other}. "
                "Leave one out, or regrid them to one."
            )
        if (layer.times[0] == STEADY) != (first.times[0] == STEADY):
            raise InputError(
                f"The {quantity.words} has times in only one of {first.source.label} and "
                f"{layer.source.label}. Leave one out."
            )
