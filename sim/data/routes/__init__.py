"""Route files: RTZ, GPX, KML, GeoJSON and CSV in; RTZ and GeoJSON out."""

from .geojson import tracks_geojson
from .reading import read_route, read_routes
from .route import Route
from .rtz import rtz_text

__all__ = ["Route", "read_route", "read_routes", "rtz_text", "tracks_geojson"]
