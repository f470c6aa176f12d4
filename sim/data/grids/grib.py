"""Finding and reading the layers of a GRIB1 or GRIB2 file, with ecCodes."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError
from .axes import Axes, Floats, Indices
from .catalogue import BY_GRIB_CODE, Match, is_at_grib_level
from .grib_messages import Content, DamagedError, Message, split
from .layer import NOT_REGULAR, Contents, Layer, UnusableError
from .sources import MAX_BYTES, Source
from .units import conversion

_MISSING = 1e30
# Products that are values of the parameter itself, not probabilities or percentiles of it.
_PLAIN_TEMPLATES = (0, 1, 2, 8, 11, 12, 60, 61)
_ERROR_PROCESSES = (6, 7)
_COUNTS = ("numberOfValues", "numberOfGroupsOfDataValues")
_WIDTHS = (
    "bitsPerValue",
    "referenceForGroupWidths",
    "numberOfBitsUsedForTheGroupWidths",
    "numberOfBitsForScaledGroupLengths",
)


class _Keys:
    """The keys of one decoded message."""

    def __init__(self, eccodes: Any, handle: int) -> None:
        self.eccodes, self.handle = eccodes, handle

    def text(self, key: str) -> str:
        return self.eccodes.codes_get_string(self.handle, key)

    def whole(self, key: str) -> int:
        """0 for a key that this kind of message does not have."""
        return self.eccodes.codes_get_long(self.handle, key) if self.has(key) else 0

    def number(self, key: str) -> float:
        return self.eccodes.codes_get_double(self.handle, key)

    def array(self, key: str) -> Floats:
        return self.eccodes.codes_get_double_array(self.handle, key)

    def has(self, key: str) -> bool:
        return bool(self.eccodes.codes_is_defined(self.handle, key))


class _Series(NamedTuple):
    """What the messages of one layer have in common."""

    name: str
    match: Match
    rank: int
    axes: Axes
    depth: float
    member: int | None


@contextmanager
def _opened(source: Source) -> Iterator[Content]:
    try:
        import eccodes
    except (ImportError, RuntimeError) as error:  # the second when the bindings are there but not the library
        raise InputError(
            f'{source.label}: is GRIB, which needs ecCodes: pip install "offing[grib]"'
        ) from error
    try:
        with source.content() as content:
            yield content
    except DamagedError as error:
        raise source.damaged(f"the message at byte {error.args[0]:,} is not whole") from error
    except (eccodes.CodesInternalError, OSError, ValueError, MemoryError) as error:
        raise source.damaged(error) from error


@contextmanager
def _decoded(message: Message, content: Content) -> Iterator[_Keys]:
    import eccodes

    handle: Any = eccodes.codes_new_from_message(message.assemble(content))
    try:
        yield _Keys(eccodes, handle)
    finally:
        eccodes.codes_release(handle)


def scan(source: Source) -> Contents:
    found: dict[_Series, list[tuple[float, float, Message]]] = defaultdict(list)
    with _opened(source) as content:
        messages = list(split(content))
        editions = " and ".join(sorted({f"GRIB{message.edition}" for message in messages}))
        contents = Contents(editions, partial(_names, source, messages))
        for message in messages:
            if message.is_on_pressure_level or not (match := BY_GRIB_CODE.get(message.code)):
                continue
            with _decoded(message, content) as keys:
                try:
                    if series := _series(keys, message, match):
                        valid = _time(keys, "validity")
                        found[series].append((valid, valid - _time(keys, "data"), message))
                except UnusableError as reason:
                    contents.refusals.setdefault(
                        match.part, f"{source.label}: {_name(keys, message)} {reason}."
                    )

    for (name, match, rank, axes, depth, member), samples in found.items():
        times, leads, stored = zip(*samples, strict=True)
        to_si = conversion(match.unit or "", match.part.kind)
        assert to_si, "every GRIB code in the catalogue has a unit"
        read = partial(_read, source, stored)
        contents.layers.append(
            Layer(
                source,
                name,
                match.part,
                rank,
                to_si,
                axes,
                np.array(times),
                np.array(leads),
                read,
                depth,
                member,
            )
        )
    return contents


def _name(keys: _Keys, message: Message) -> str:
    name, level_type = keys.text("shortName"), keys.text("typeOfLevel")
    name = f"parameter {message.code}" if name == "unknown" else name
    if level_type == "heightAboveGround":
        level = f"{keys.number('level'):g}"
        return name if level in name else f"{name} ({level} m)"
    return name if level_type in ("surface", "meanSea", "unknown") else f"{name} ({level_type})"


def _names(source: Source, messages: list[Message]) -> list[str]:
    names = []
    aloft = {message.code: message for message in messages if message.is_on_pressure_level}
    with _opened(source) as content:
        for message in [*(each for each in messages if not each.is_on_pressure_level), *aloft.values()]:
            with _decoded(message, content) as keys:
                names.append(_name(keys, message))
    return names


def _series(keys: _Keys, message: Message, match: Match) -> _Series | None:
    if keys.whole("indicatorOfUnitOfTimeRange") == 255:  # ecCodes would never return from the valid time
        raise UnusableError("has a forecast step with no unit")
    if (
        keys.whole("productDefinitionTemplateNumber") not in _PLAIN_TEMPLATES
        or keys.whole("derivedForecast") > 1  # an ensemble's spread, not its mean
        or keys.whole("typeOfGeneratingProcess") in _ERROR_PROCESSES
    ):
        return None
    level_type, level, step_type = keys.text("typeOfLevel"), keys.number("level"), keys.text("stepType")
    # ECMWF's GRIB1 codes fix the level themselves, and are all filed under "surface".
    is_level_fixed = message.edition == 1 and "@" in message.code
    if not (is_level_fixed or is_at_grib_level(match.part.quantity, level_type, level)):
        return None
    if not step_type.startswith(("instant", "avg")):
        return None
    depth = level if level_type == "depthBelowSea" else 0.0
    member = keys.whole("perturbationNumber") if keys.has("perturbationNumber") else None
    rank = match.rank + 1000 * (step_type != "instant") + 500 * (level_type == "surface")
    return _Series(_name(keys, message), match, rank, _axes(keys), depth, member)


def _time(keys: _Keys, prefix: str) -> float:
    date, clock = keys.whole(f"{prefix}Date"), keys.whole(f"{prefix}Time")
    return datetime(
        date // 10_000, date // 100 % 100, date % 100, *divmod(clock, 100), tzinfo=UTC
    ).timestamp()


def _axes(keys: _Keys) -> Axes:
    if (grid_type := keys.text("gridType")) not in ("regular_ll", "regular_gg"):
        raise UnusableError(f"is on a {grid_type} grid. {NOT_REGULAR}")
    rows, columns = keys.whole("Nj"), keys.whole("Ni")
    if rows * columns != keys.whole("numberOfDataPoints") or not 0 < 8 * rows * columns <= MAX_BYTES:
        raise ValueError(f"a grid of {rows} × {columns} points")
    # The corners are used and the increments are not: those are rounded, and zyGrib gives them a sign.
    first_lat, last_lat, first_lon, last_lon = (
        keys.number(f"{axis}Of{corner}GridPointInDegrees")
        for axis in ("latitude", "longitude")
        for corner in ("First", "Last")
    )
    sign = -1 if keys.whole("iScansNegatively") else 1
    span = sign * (sign * (last_lon - first_lon) % 360 or 360)
    if grid_type == "regular_gg":
        lat = np.sort(keys.array("distinctLatitudes"))[:: 1 if last_lat > first_lat else -1]
    else:
        lat = np.linspace(first_lat, last_lat, rows)
    if not (axes := _shared_axes(lat.tobytes(), first_lon, first_lon + span, columns)):
        raise ValueError(f"latitudes from {first_lat:g} to {last_lat:g}")
    return axes


@lru_cache(maxsize=64)
def _shared_axes(lat: bytes, first_lon: float, last_lon: float, columns: int) -> Axes | None:
    return Axes.from_stored(np.frombuffer(lat), np.linspace(first_lon, last_lon, columns))


def _read(
    source: Source, messages: tuple[Message, ...], samples: Indices, rows: Indices, columns: Indices
) -> Floats:
    values = np.empty((len(samples), len(rows), len(columns)))
    with _opened(source) as content:
        for target, sample in zip(values, samples, strict=True):
            with _decoded(messages[sample], content) as keys:
                target[...] = _values(keys)[np.ix_(rows, columns)]
    values[values == _MISSING] = np.nan
    return values


def _values(keys: _Keys) -> Floats:
    """[row, column], each counted from the first grid point."""
    # ecCodes trusts these, and crashes the process when they are wrong.
    if max(map(keys.whole, _COUNTS)) > keys.whole("numberOfDataPoints") or max(map(keys.whole, _WIDTHS)) > 64:
        raise ValueError("its packing does not fit its grid")
    keys.eccodes.codes_set_double(keys.handle, "missingValue", _MISSING)
    by_column = keys.whole("jPointsAreConsecutive")
    shape = keys.whole("Nj"), keys.whole("Ni")
    lines = keys.array("values").reshape(shape[::-1] if by_column else shape)
    if keys.whole("alternativeRowScanning"):
        lines[1::2] = lines[1::2, ::-1]
    return lines.T if by_column else lines
