"""Making one vessel's observation, in any of its forms, for any worlds of a batch."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..forecasts.feed import Feed
from ..forecasts.feeds import FieldFeed, SiteFeed
from ..forecasts.forecast import median_weights
from ..forecasts.map_feed import MapFeed
from ..jit import bind
from ..land import stack_outlines
from ..ports.feeds import ClearingFeed
from ..traffic.tables import ECHO
from ..world import Setup, Worlds
from . import layout
from .layout import FORECAST_VARIABLES, GROUPS, NAMES, OBSERVATION, RASTER_CHANNELS, RASTER_SIZE, Form
from .port_call import observe_clearing, observe_port
from .probes import SITE_VARIABLES, probe_fields, probe_sites, probe_winds
from .raster import paint_land
from .surroundings import observe_surroundings

_RASTER_SHAPE = (len(RASTER_CHANNELS), RASTER_SIZE, RASTER_SIZE)
_SIGNED = np.array([layout.is_signed(name) for name in RASTER_CHANNELS], np.float32)[:, None, None]
_GAIN, _ZERO = 255 - 128 * _SIGNED, 128 * _SIGNED + 0.5
_CELLS = {"raster": len(FORECAST_VARIABLES) + math.prod(_RASTER_SHAPE), "port": len(layout.PORT_NAMES)}


class Canvas(NamedTuple):
    """Room for the observations of a batch. `cells` has what a form adds to the flat one."""

    flat: np.ndarray
    cells: np.ndarray

    @classmethod
    def blank(cls, size: int, form: Form, make: Callable[..., np.ndarray] = np.zeros) -> "Canvas":
        cells = _CELLS.get(form, 0)
        return cls(make((size, len(NAMES)), np.float32), make((size, cells), np.float32))

    def part(self, rows: slice) -> "Canvas":
        return Canvas(self.flat[rows], self.cells[rows])

    def wipe(self) -> None:
        for numbers in self:
            numbers.view(np.uint8).fill(0)  # as bytes, which is twice as quick

    def shown(self, form: Form, rows: Any) -> Any:
        """The observations of some rows, or of one."""
        flat = self.flat[rows]
        if form == "flat":
            return flat
        if form == "port":
            return np.concatenate([flat, self.cells[rows]], axis=-1)
        if form == "dict":
            return {group: flat[..., part].copy() for group, part in GROUPS.items()}
        cells = self.cells[rows, len(FORECAST_VARIABLES) :].reshape(*flat.shape[:-1], *_RASTER_SHAPE)
        raster = np.empty(cells.shape, np.uint8)
        for image, own in zip(
            raster.reshape(-1, *_RASTER_SHAPE), cells.reshape(-1, *_RASTER_SHAPE), strict=True
        ):
            image[:] = own * _GAIN + _ZERO  # one at a time, to stay in cache
        return {"raster": raster, "vector": flat}


def observer(
    setup: Setup,
    worlds: Worlds,
    vessel: int,
    feeds: Sequence[Feed],
    clearing: Sequence[ClearingFeed],
    form: Form,
) -> Callable[[np.ndarray, Canvas], None]:
    """A function that draws the worlds in some rows on the same rows of a blank canvas.

    It holds views of arrays, so it is never pickled.
    """
    w, land, zones = worlds, setup.land.outline, stack_outlines(setup.zones.values())
    rows, numbers = np.zeros(0, np.intp), np.zeros((1, 1), np.float32)
    own = vessel, setup.step, w.clocks, w.ships, w.waypoints

    def probes(offsets: np.ndarray, column: int) -> list[Callable[..., None]]:
        bound = []
        for feed in feeds:
            if isinstance(feed, FieldFeed):
                source = *feed.fields(), setup.replay, feed.horizon
                return [*bound, bind(probe_fields, *own, *source, offsets, column, later=(rows, numbers))]
            if isinstance(feed, MapFeed):
                source = feed.issued, feed.layout, feed.values
                bound.append(bind(probe_winds, *own, *source, offsets, column, later=(rows, numbers)))
                continue
            assert isinstance(feed, SiteFeed)
            for board in reversed(feed.boards):  # a map says more than the sites within it
                gives, weights = list(board.gives), median_weights(board.quantiles)
                given = np.array([gives.index(name) if name in gives else -1 for name in SITE_VARIABLES])
                source = feed.issued, board.positions, board.reach, board.leads, board.values, weights, given
                bound.append(bind(probe_sites, *own, *source, offsets, column, later=(rows, numbers)))
        return bound

    chart = w.limits, w.sites, land, zones, setup.traffic, np.zeros(layout.TRAFFIC_SLOTS, ECHO)
    surroundings = bind(observe_surroundings, *own, *chart, later=(rows, np.zeros(1, OBSERVATION)))
    on_flat, on_cells = probes(layout.probe_offsets(), GROUPS["forecast"].start), []
    if form == "raster":
        offsets = layout.raster_offsets()
        areas = w.ships, w.waypoints, w.limits, land, zones, offsets
        on_cells = [*probes(offsets, 0), bind(paint_land, vessel, setup.step, *areas, later=(rows, numbers))]
    on_call = _port_observers(worlds, vessel, clearing) if form == "port" else []

    def observe(rows: np.ndarray, canvas: Canvas) -> None:
        surroundings(rows, np.frombuffer(canvas.flat, OBSERVATION))
        for call in on_flat:
            call(rows, canvas.flat)
        for call in on_cells:
            call(rows, canvas.cells)
        for call in on_call:
            call(rows, np.frombuffer(canvas.cells, layout.PORT_CALL))

    return observe


def _port_observers(w: Worlds, vessel: int, clearing: Sequence[ClearingFeed]) -> list[Callable[..., None]]:
    own, later = (
        (vessel, w.clocks, w.ships, w.waypoints, w.ports),
        (np.zeros(0, np.intp), np.zeros(1, layout.PORT_CALL)),
    )
    forecasts = ((feed.call, feed.issued, feed.times, feed.chances) for feed in clearing)
    return [
        bind(observe_port, *own, w.servers, w.calls, w.sites, later=later),
        *(bind(observe_clearing, *own, w.calls, w.sites, *forecast, later=later) for forecast in forecasts),
    ]
