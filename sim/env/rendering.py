"""A picture of one world: its true visibility and gales, the chart, the track, the ships and the drones."""

from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..earth import KNOT, MEAN_RADIUS, NAUTICAL_MILE, to_lat_lon, to_normal
from ..engine import Engine
from ..land import Area
from ..sensors.tables import DOCKED, DRONE, LOST
from ..traffic.passages import passages
from ..vessels.tables import OUTCOMES
from ..weather.model import Weather

SIZE = 512  # pixels; a multiple of 16, as video encoders want
_FINER, _CELLS, _BANNER = 2, 128, 26  # lines are drawn larger and then reduced, to smooth them
_DRAWN = SIZE * _FINER, SIZE * _FINER

_VISIBILITIES = np.log([200, 1000, 2 * NAUTICAL_MILE, 5 * NAUTICAL_MILE, 10 * NAUTICAL_MILE])
_SHADES = np.array([(55, 48, 95), (90, 85, 144), (140, 148, 192), (197, 209, 230), (240, 247, 252)])
_GALE, _GALE_TINT, _NO_DATA = 34 * KNOT, (224, 123, 0), (213, 213, 213)
_INK, _LAND, _ZONE, _ROUTE, _ALARM, _TRAFFIC = (
    "#17222e",
    "#e9dfc4",
    "#b5179e",
    "#5a6775",
    "#d1242f",
    "#0b63c5",
)


class _Chart:
    """A square around a route, seen from straight above its middle."""

    def __init__(self, route: np.ndarray) -> None:
        self._up = self._axes(route.mean(axis=0) + 1e-9)
        flat = route @ self._up[:2].T
        self._up = self._axes(self._up[2] + (flat.min(axis=0) + flat.max(axis=0)) / 2 @ self._up[:2])
        self.half = min(max(1.35 * np.abs(route @ self._up[:2].T).max(), 5000 / MEAN_RADIUS), 0.7)
        east, north = np.meshgrid(
            *(self.half * sign * np.linspace(-1, 1, 2 * _CELLS + 1)[1::2] for sign in (1, -1))
        )
        self.normals = np.stack([east, north, np.sqrt(1 - east**2 - north**2)], axis=-1) @ self._up

    @staticmethod
    def _axes(middle: np.ndarray) -> np.ndarray:
        up, east = middle / np.linalg.norm(middle), np.cross([0, 0, 1], middle)
        east /= np.linalg.norm(east)
        return np.array([east, np.cross(up, east), up])

    def pixels(self, normals: Any) -> np.ndarray:
        flat = np.reshape(normals, (-1, 3)) @ self._up[:2].T * (1, -1)
        return (flat / self.half + 1) * (SIZE * _FINER / 2)

    def mask(self, area: Area) -> Image.Image:
        lat, lon = to_lat_lon(self.normals)
        middle, margin = lon[_CELLS // 2, _CELLS // 2], np.degrees(self.half) / 16
        lon = (lon - middle + 180) % 360 - 180 + middle
        box = lat.min() - margin, lat.max() + margin, lon.min() - 4 * margin, lon.max() + 4 * margin
        pen = ImageDraw.Draw(mask := Image.new("L", _DRAWN))
        for polygon in area.polygons(*box, np.degrees(self.half) / SIZE):
            for number, ring in enumerate((polygon.exterior, *polygon.interiors)):
                lon, lat = np.transpose(ring.segmentize(margin).coords)
                pen.polygon(self.pixels(to_normal(lat, lon)).ravel().tolist(), fill=0 if number else 255)
        return mask


@lru_cache(maxsize=8)
def _chart_of(route: bytes, land: Area, zones: tuple[Area, ...]) -> tuple[_Chart, Image.Image]:
    """The chart, and its land and zones as a layer."""
    chart, layer = _Chart(np.frombuffer(route).reshape(-1, 3)), Image.new("RGBA", _DRAWN)
    for zone in zones:
        layer.paste(f"{_ZONE}50", mask=chart.mask(zone))
    layer.paste(_LAND, mask=chart.mask(land))
    return chart, layer


class Camera:
    """It draws the track through the places at which it has taken frames in this episode."""

    def __init__(self) -> None:
        self._track: list[
            tuple[np.ndarray, bool]
        ] = []  # and whether a requirement was broken on the way there
        self._last = (-1, 0.0, 0.0)

    def frame(self, engine: Engine, world: int) -> np.ndarray:
        setup, worlds = engine.setup, engine.worlds
        clock, ships, ship = worlds.clocks[world], worlds.ships[world], worlds.ships[world, 0]
        now, (seed, before, violated_for) = min(clock["now"], ship["ended_at"]), self._last
        if clock["seed"] != seed or now < before:
            self._track = []
        self._track.append((ship["position"].copy(), ship["violated_for"] > violated_for))
        self._last = clock["seed"], now, ship["violated_for"]

        route = worlds.waypoints["position"][world, ship["first_waypoint"] : ship["last_waypoint"] + 1]
        chart, layer = _chart_of(route.tobytes(), setup.land, tuple(setup.zones.values()))
        weather = Weather(worlds.skies[world : world + 1], worlds.systems[world], setup.replay)
        image = _weather_image(weather.at_normals(now, chart.normals, ["visibility", "wind_speed"])[0])
        image.paste(layer, mask=layer)
        pen = ImageDraw.Draw(image)
        pen.line(chart.pixels(route).ravel().tolist(), _ROUTE, 2)
        reach = max(ship["arrival_radius"] / MEAN_RADIUS / chart.half * SIZE * _FINER / 2, 8)
        _circle(pen, chart.pixels(route[-1])[0], reach, outline=_INK, width=3)
        track = chart.pixels([place for place, _ in self._track])
        for start, end, (_, broke) in zip(track, track[1:], self._track[1:], strict=False):
            pen.line([*start, *end], _ALARM if broke else _INK, 7 if broke else 4)
        for site in worlds.sites[world, slice(*ship["sites"])]:
            if site["kind"] == DRONE and site["state"] not in (DOCKED, LOST):
                offset = site["offset"] / MEAN_RADIUS / chart.half * SIZE * _FINER / 2
                _circle(pen, track[-1] + (offset.real, -offset.imag), 4, fill=_TRAFFIC)
        for passage in passages(setup, clock["traffic_start"], now, now):
            _hull(pen, chart.pixels(passage.normals[0])[0], passage.bows[0], _TRAFFIC)
        for number, other in reversed(list(enumerate(ships))):
            _hull(pen, chart.pixels(other["position"])[0], other["heading"], _TRAFFIC if number else _INK)
        return _captioned(image.reduce(_FINER), ship, now, clock["seed"])


def _weather_image(values: dict[str, np.ndarray]) -> Image.Image:
    visibility, wind = (
        np.asarray(Image.fromarray(field).resize((SIZE // 2, SIZE // 2), Image.Resampling.BILINEAR))
        for field in (np.log(values["visibility"]), values["wind_speed"])
    )
    colours = np.stack([np.interp(visibility, _VISIBILITIES, shades) for shades in _SHADES.T], axis=-1)
    colours += (_GALE_TINT - colours) * (0.45 * np.clip(2 * (wind - _GALE) + 0.5, 0, 1))[..., None]
    colours[np.isnan(visibility + wind)] = _NO_DATA
    return Image.fromarray(colours.astype(np.uint8)).resize(_DRAWN, Image.Resampling.BILINEAR)


def _circle(pen: Any, centre: np.ndarray, radius: float, **style: Any) -> None:
    pen.ellipse([*(centre - radius), *(centre + radius)], **style)


def _hull(pen: Any, place: np.ndarray, heading: complex, colour: str) -> None:
    corners = heading * np.array([16, -10 + 9j, -5, -10 - 9j])
    pen.polygon([(place[0] + corner.real, place[1] - corner.imag) for corner in corners], colour, "white")


def _captioned(image: Image.Image, ship: Any, now: float, seed: int) -> np.ndarray:
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(13)
    pen.rectangle((0, 0, SIZE, _BANNER), _INK)
    state = OUTCOMES[ship["outcome"]].replace("_", " ") or f"{ship['speed'] / KNOT:.1f} kn"
    caption = (
        f"{int(now // 3600)} h {int(now % 3600 // 60):02} min     {state}     "
        f"visibility {ship['visibility'] / NAUTICAL_MILE:.1f} nmi     wind {abs(ship['wind']) / KNOT:.0f} kn"
    )
    pen.text((10, _BANNER / 2), caption, "white", font, "lm")
    pen.text((SIZE - 8, SIZE - 6), f"seed {seed}", _ROUTE, font, "rd")
    return np.array(image)
