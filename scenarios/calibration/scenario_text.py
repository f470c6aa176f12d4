"""The calibrated scenario as YAML that a person can read and change."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from ...forecasters.models import spoken
from ...sim.variables import SENSED
from ..schema.climate import Climate, Seasons
from ..schema.values import MAX_NAME_LENGTH
from .record import Record

_WIDTH, _COMMENT_COLUMN = 110, 48
_PLAIN = re.compile(r"[\w.+-][\w.+/ -]*")


def scenario_text(record: Record, climate: Mapping[str, Any], notes: Sequence[str]) -> str:
    name, (first, last) = _one_line(record.name)[:MAX_NAME_LENGTH], record.times[[0, -1]]
    place, credit = {"lat": record.lat, "lon": record.lon}, _one_line(record.credit)
    header = [
        f"The climate of {name}, fitted by `offing calibrate` to its reports from {first:%Y-%m-%d} to "
        f"{last:%Y-%m-%d}.",
        f"Data: {credit}." * bool(credit),
        "It needs no data file, and each seed gives new weather. To sail in it, change the vessel below, or "
        "name this file in another scenario's weather.climate.",
        f"Lists by season: {Seasons.__doc__}",
        *notes,
    ]
    interval = spoken(record.interval)
    earliest = min(f"{time:%H:%M}" for time in record.times[:24])
    sensors = [
        f"interval: {interval}",
        "ideal: true  # the station's own errors are in the statistics already",
        *[f"visibility: {{cap: {record.ceiling:g} m}}"] * (record.ceiling < float("inf")),
    ]
    if lacking := [one for one in SENSED[1:] if one not in record.table]:
        sensors += ["# The station does not report these.", *(f"{one}: {{dropout: 1}}" for one in lacking)]
    lines = [
        *(f"# {line}" for paragraph in header for line in textwrap.wrap(_one_line(paragraph), _WIDTH - 2)),
        "version: 1",
        f"name: {_quoted(name)}",
        f"description: {_quoted(f'A fortnight at {name}, in weather calibrated on its record.')}",
        f'start: {{between: [{first:%Y-%m-%d}, {last:%Y-%m-%d}], times: ["{earliest}"]}}',
        "duration: 14 d",
        f"step: {interval}",
        "land: none  # the station may stand ashore",
        "weather:",
        "  climate:",
        *_described(climate, Climate.model_validate(_as_text(climate)), "    "),
        "vessels:",
        "  - name: station",
        f"    route: {_flow([place])}",
        "    sensors:",
        *(f"      {line}" for line in sensors),
    ]
    return "\n".join(lines) + "\n"


def _described(section: Mapping[str, Any], model: BaseModel, indent: str) -> Iterator[str]:
    """Each key with the schema's words for it."""
    for key, value in section.items():
        own = getattr(model, key)
        if isinstance(value, Mapping) and key != "position":
            yield from ("", f"{indent}# {type(own).__doc__}", f"{indent}{key}:")
            yield from _described(value, own, f"{indent}  ")
            continue
        line, about = f"{indent}{key}: {_flow(value)}", type(model).model_fields[key].description
        yield f"{line:{_COMMENT_COLUMN}}  # {about}"


def _flow(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key}: {_flow(item)}' for key, item in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_flow, value))}]"
    text = _as_text(value)
    return text if _PLAIN.fullmatch(text) else _quoted(text)


def _as_text(value: Any) -> Any:
    """As the schema gets it from a file."""
    if isinstance(value, Mapping):
        return {key: _as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _one_line(text: str) -> str:
    """A name from a data file must not end a comment and go on as YAML."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
