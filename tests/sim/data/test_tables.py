import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from offing.sim.data.tables import read_points, write_csv
from offing.sim.data.tables.positions import parse_angle
from offing.sim.errors import InputError

CLEAN = "time,lat,lon\n2024-03-15T12:00:00Z,52.5,-4.25\n2024-03-01T06:30:00Z,-10.5,170\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        path = tmp_path / "points.csv"
        path.write_bytes(text.encode(encoding))
        return read_points(path, **options)

    return read


@pytest.fixture
def times(read):
    def times(*cells, heading="time", **options):
        frame = read("\n".join([f"{heading};x", *cells]), position=(0, 0), **options)
        return list(frame["time"].dt.strftime("%Y-%m-%d %H:%M"))

    return times


def test_points_keep_their_order(read):
    assert read(CLEAN).to_dict("list") == {
        "time": [pd.Timestamp("2024-03-15 12:00Z"), pd.Timestamp("2024-03-01 06:30Z")],
        "lat": [52.5, -10.5],
        "lon": [-4.25, 170],
    }


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("52.5", '"52,5"').replace("-4.25", "−4.25"),
        CLEAN.replace("-4.25", "355.75"),
        CLEAN.replace("lon\n", "lon\n-,-,-\n") + "Total,42,165.75\n",
        CLEAN.replace("\n", ",\n\n,,,\n  \n"),
        "sep=,\nSurvey, spring 2024\nDate,2024-04-01\n\n" + CLEAN + "# end\n",
        CLEAN.replace("time,lat,lon", "Date Time (UTC),LATITUDE [°N],Lon_deg"),
        CLEAN.replace("lon\n", "lon\nUTC,degrees_north,degrees_east\n"),
        "Date,Time,Lat,Long\n15/03/2024,12:00,52°30'N,4°15'W\n01/03/2024,6:30,S 10 30,E170\n",
        "date,hour,minute,lat,lon (°W)\n2024-03-15,12,0,52.5,4.25\n2024-03-01,6,30,-10.5,170 E\n",
        "date,time,tz,lat,lon\n20240315,1300,+01:00,52.5,-4.25\n20240301,0630,UTC,-10.5,170\n",
        "time,lat deg,lat min,N/S,lon,E/W\n202403151200,52,30,N,4.25,W\n202403010630,10,30,S,170,E\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_the_clean_one(read, text):
    pd.testing.assert_frame_equal(read(text), read(CLEAN))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spreadsheets_encodings_are_read(read, encoding):
    pd.testing.assert_frame_equal(read(CLEAN.replace("52.5", "52°30’N"), encoding), read(CLEAN))


@pytest.mark.parametrize(
    "text", ["-76.6875", "76.6875W", "076 41.25W", "W 76°41′15″", "76-41.25 w", "-76:41:15", "76º41,25'W"]
)
def test_every_notation_gives_the_same_angle(text):
    assert parse_angle(text, "lon") == pytest.approx(-76.6875, abs=1e-12)


def test_a_dash_lost_to_a_code_page_does_not_flip_a_sign(read):
    with pytest.raises(InputError, match="line 2"):
        read(CLEAN.replace("-4.25", "–4.25"), "cp1252")


def test_the_sign_of_zero_degrees_reaches_the_minutes():
    assert parse_angle("-0 30", "lat") == -0.5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("time,lat,lon\n", "no rows"),
        ("time,lat\n2024-01-01,5\n", "no column for lon"),
        ("time\n2024-01-01\n", "--position"),
        ("when,lat,lon\n2024-01-01,5,5\n", "--columns time=HEADING"),
        ("time,lat,lat,lon\n2024-01-01,5,6,5\n", "both"),
        (CLEAN.replace("52.5", "52,5"), "line 2: 4 cells.*decimal comma"),
        (CLEAN.replace("52.5", '"52.5'), "line 2: a quotation mark"),
        (CLEAN.replace("-10.5", ""), "line 3.*empty"),
        (CLEAN.replace("-10.5", "nan"), "line 3.*90"),
        (CLEAN.replace("-10.5", "170"), "line 3.*swapped"),
        (CLEAN.replace("-10.5", "10.5E"), "line 3.*N or S"),
        (CLEAN.replace("-10.5", "-10.5S"), "line 3.*minus sign"),
        (CLEAN.replace("-10.5", "10 75S"), "line 3.*over 60"),
    ],
)
def test_a_bad_table_is_refused_with_its_line_and_cause(read, text, cause):
    with pytest.raises(InputError, match=rf"points\.csv.*{cause}"):
        read(text)


def test_columns_can_be_named(read):
    frame = read(CLEAN.replace("time,lat,lon", "Zeit,Y,X"), columns={"time": "zeit", "lat": "Y", "lon": "X"})
    pd.testing.assert_frame_equal(frame, read(CLEAN))
    with pytest.raises(InputError, match="Did you mean 'lat'"):
        read(CLEAN, columns={"latt": "Y"})


def test_a_position_serves_only_a_file_without_one(read):
    assert read("time\n2024-01-01\n", position=(52, 356))[["lat", "lon"]].to_numpy().tolist() == [[52, -4]]
    pd.testing.assert_frame_equal(read(CLEAN, position=(1, 2)), read(CLEAN))


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-15 13:30",
        "2024-03-15T19:00:00+05:30",
        " 2024-03-15 13:30:00.000 UTC",
        "2024/03/15 08:30 -0500",
        "20240315T133000Z",
        "15.03.2024 13:30",
        "3/15/2024 1:30 PM",
        "15 Mar 2024 13:30",
        "March 15, 2024, 1:30 pm",
    ],
)
def test_every_notation_gives_the_same_instant(times, cell):
    assert times(cell) == ["2024-03-15 13:30"]


def test_midnight_may_be_hour_24_or_12_am(times):
    assert times("2024-03-14 24:00", "3/15/2024 12:00 AM") == ["2024-03-15 00:00"] * 2


def test_a_timezone_applies_only_where_the_file_gives_none(times):
    cells = ["2024-01-15 12:00", "2024-07-15 12:00", "2024-07-15 12:00Z", "2024-07-15 12:00-04:00"]
    assert [time[-5:] for time in times(*cells, timezone="Europe/Oslo")] == [
        "11:00",
        "10:00",
        "12:00",
        "16:00",
    ]
    assert (
        times(cells[0], timezone="+02:00") == times(cells[0], heading="Time (UTC+2)") == ["2024-01-15 10:00"]
    )
    assert times(cells[0], heading="time_utc", timezone="Europe/Oslo") == ["2024-01-15 12:00"]


def test_one_clear_date_settles_the_order_of_day_and_month(times):
    assert times("01/02/2024", "13/02/2024")[0] == "2024-02-01 00:00"
    assert times("01/02/2024", "02/13/2024")[0] == "2024-01-02 00:00"


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (["01/01/2024", "01/02/2024"], {}, "line 3.*day/month or month/day.*Write"),
        (["13/01/2024", "01/13/2024"], {}, "line 3.*no such time"),
        (["15/03/24"], {}, "four digits"),
        (["1701011200000"], {}, "line 2.*not a date"),
        (["2024-10-27 02:30"], {"timezone": "Europe/Oslo"}, r"line 2.*happens twice.*\+02:00"),
        (["2024-03-31 02:30"], {"timezone": "Europe/Oslo"}, "line 2.*does not exist"),
        (["2024-03-15"], {"timezone": "Mars/Base"}, "unknown time zone"),
        (["2024-03-15"], {"heading": "Time (CET)"}, "--timezone"),
    ],
)
def test_a_doubtful_time_is_refused_with_the_fix(times, cells, options, cause):
    with pytest.raises(InputError, match=cause):
        times(*cells, **options)


def written(frame):
    stream = io.StringIO(newline="")
    write_csv(frame, stream)
    return stream.getvalue()


def test_times_are_written_in_utc_and_missing_values_empty():
    frame = pd.DataFrame(
        {
            "time": pd.to_datetime(["2024-03-15 13:00+01:00", None]),
            "exact": pd.to_datetime(["2024-03-15 12:00:00.25", "2024-03-15 12:00:01.00"]),
            "lead": pd.to_timedelta(["90s", None]),
            "lon": [-4.25, np.nan],
            "vessel": pd.Categorical(["Å, B", None]),
            "mixed": [-1, "-x"],
        }
    )
    assert written(frame).splitlines() == [
        "time,exact,lead,lon,vessel,mixed",
        '2024-03-15T12:00:00Z,2024-03-15T12:00:00.250Z,90,-4.25,"Å, B",-1',
        ",2024-03-15T12:00:01.000Z,,,,'-x",
    ]
    assert written(frame[:0]) == "time,exact,lead,lon,vessel,mixed\n"


@given(st.text('=+-@\t\r\n",; a1', min_size=1))
def test_text_stays_one_cell_and_never_a_formula(text):
    rows = list(csv.reader(io.StringIO(written(pd.DataFrame({text: [text], "n": [-1]})), newline="")))
    inert = "'" + text if text[0] in "=+-@\t\r" else text
    assert rows == [[inert, "n"], [inert, "-1"]]


def test_written_points_read_back_to_the_last_digit(tmp_path):
    rng, count = np.random.default_rng(0), 100_001
    time = pd.to_datetime(rng.integers(0, 2 * 10**15, count), unit="us", utc=True).as_unit("us")
    frame = pd.DataFrame(
        {"time": time, "lat": rng.uniform(-90, 90, count), "lon": rng.uniform(-180, 180, count)}
    )
    write_csv(frame, tmp_path / "points.csv")
    pd.testing.assert_frame_equal(read_points(tmp_path / "points.csv"), frame, check_exact=True)
