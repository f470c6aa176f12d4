import json

import pytest

from offing.sim.data.geojson import read_geojson
from offing.sim.errors import InputError

POINT = {"type": "Point", "coordinates": [4, 52]}
LINE = {"type": "LineString", "coordinates": [[4, 52], [5, 53]]}
BOTH = {"type": "GeometryCollection", "geometries": [POINT, LINE]}


def feature(geometry, properties=None):
    return {"type": "Feature", "geometry": geometry, "properties": properties}


@pytest.fixture
def read(tmp_path):
    def read(document, encoding="utf-8"):
        path = tmp_path / "map.geojson"
        path.write_text(document if isinstance(document, str) else json.dumps(document), encoding)
        return read_geojson(path)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_kind_of_document_becomes_a_flat_list(read, encoding):
    assert read(POINT, encoding) == read(feature(POINT), encoding) == [(POINT, {})]
    assert read(BOTH, encoding) == [(POINT, {}), (LINE, {})]
    collection = {"type": "FeatureCollection", "features": [feature(None), feature(BOTH, {"name": "a"})]}
    assert read(collection, encoding) == [(POINT, {"name": "a"}), (LINE, {"name": "a"})]


@pytest.mark.parametrize("name", ["urn:ogc:def:crs:OGC:1.3:CRS84", "EPSG:4326", "urn:ogc:def:crs:EPSG::4326"])
def test_a_legacy_name_for_wgs84_is_accepted(read, name):
    assert len(read(POINT | {"crs": {"type": "name", "properties": {"name": name}}})) == 1


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (POINT | {"crs": {"type": "name", "properties": {"name": "EPSG:3857"}}}, "EPSG:3857.*ogr2ogr"),
        ('{\n"type": Point}', "line 2"),
        ({"type": "Topology"}, "Topology"),
        ({"type": "FeatureCollection"}, "features"),
        ({"type": "Point", "coordinates": 4}, "coordinates"),
        ([1, 2], "expected an object"),
        pytest.param("[" * 100_000, "too deeply", id="deep"),
    ],
)
def test_a_bad_document_is_refused_with_its_cause(read, document, cause):
    with pytest.raises(InputError, match=rf"map\.geojson.*{cause}"):
        read(document)
