import pytest

from offing.scenarios.conditions import Comparison, Condition
from offing.sim.errors import InputError


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("visibility >= 2 nmi", ("visibility", True, False, 3704, None, 0)),
        ("visibility≥2nm", ("visibility", True, False, 3704, None, 0)),
        ("wind<10 m/s", ("wind", False, True, 10, None, 0)),
        ("not wind < 10 m/s", ("wind", True, False, 10, None, 0)),
        ("fuel ≤ 2 t", ("fuel", False, False, 2000, None, 0)),
        ("arrived", ("arrived", True, False, 0.5, None, 0)),
        ("not underway", ("underway", False, False, 0.5, None, 0)),
        ("speed > current", ("speed", True, True, 0, "current", 1)),
        ("stopping_distance <= 0.5 * visibility", ("stopping_distance", False, False, 0, "visibility", 0.5)),
        ("stopping_distance <= visibility*.5", ("stopping_distance", False, False, 0, "visibility", 0.5)),
        ("stopping_distance <= visibility / 2", ("stopping_distance", False, False, 0, "visibility", 0.5)),
        (
            "visibility > 2 * stopping_distance - 1 km",
            ("visibility", True, True, -1000, "stopping_distance", 2),
        ),
    ],
)
def test_a_comparison_is_read_into_si(text, fields):
    assert Condition.parse(text) == Condition(text, ((Comparison(*fields),),))


def test_and_binds_tighter_than_or():
    condition = Condition.parse("arrived or wind < 34 kn AND wave_height <= 3 m or not underway")
    groups = [[comparison.signal for comparison in group] for group in condition.any_of]
    assert groups == [["arrived"], ["wind", "wave_height"], ["underway"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("visiblity > 1 km", "Did you mean 'visibility'"),
        ("visibility > 1000", "needs a unit"),
        ("visibility > 1,5 km", "comma"),
        ("wind < 3 m", "Expected a speed"),
        ("wind < visibility", "do not compare"),
        ("wind == 3 kn", "one of < <= > >="),
        ("1 kn < wind < 3 kn", "Cannot read"),
        ("wind", "needs a limit"),
        ("arrived > 0", "is a flag"),
        ("arrived and", "Cannot read"),
        ("speed < wind / 0", "not a finite number"),
        ("(arrived or underway) and arrived", "no parentheses"),
        (" or ".join(["arrived"] * 9), "at most 8"),
        ("", "Cannot read"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError, match=message):
        Condition.parse(text)
