import pytest


@pytest.fixture
def bank():
    """A steady fog bank with 200 m in its core, at a place in metres."""

    def describe(place, radius=2000, **keys):
        sizes = {"core_radius": f"{radius} m", "influence_radius": f"{3 * radius} m"}
        return {"position": place, "core_visibility": "200 m", **sizes, **keys}

    return describe


@pytest.fixture
def passage(sail):
    """The result of 30 km north at 6 m/s, by default under the planner with the oracle and with 5 h to do it.

    `keep` is a requirement, or the condition of an `always`.
    """

    def run(ship=None, weather=None, keep=None, **keys):
        vessel = {
            "route": [(0, 0), (0, 30_000)],
            "speed": "6 m/s",
            "agent": "planner",
            "forecasters": ["oracle"],
        }
        kept = {"keep": {"always": keep} if isinstance(keep, str) else keep} if keep else {}
        keys = {"duration": "5 h", "requirements": kept | {"arrives": {"eventually": "arrived"}}} | keys
        return sail(vessel | (ship or {}), weather, **keys)

    return run


@pytest.fixture
def strait(rectangles):
    """Land right across the passage, but for a gap of a width in metres whose middle is so far east."""

    def write(width, east=0, south=14_000, north=16_000):
        sides = (-300e3, south, east - width / 2, north), (east + width / 2, south, 300e3, north)
        return rectangles("strait", *sides)

    return write
