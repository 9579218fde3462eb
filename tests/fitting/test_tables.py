import numpy as np
import pandas as pd
import pytest
from scipy import stats

import proofs
from proofs import InputError

TIMES, EVENTS = [1.5, 2.25, 1300.0, 4.0], [1, 0, 1, 1]
RATE = 3 / sum(TIMES)


@pytest.fixture
def fitted(tmp_path):
    def fit(text, family="exponential", **options):
        (tmp_path / "data.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return proofs.fit(family, tmp_path / "data.csv", **options)

    return fit


@pytest.mark.parametrize(
    "text",
    [
        "time,event\n1.5,1\n2.25,0\n1300,1\n4,1",
        "\ufeffTime, EVENT \r\n1.5, 1\r\n2.25, 0\r\n1300, 1\r\n4, 1\r\n",
        "time,event\r1.5,1\r2.25,0\r1300,1\r4,1\r",
        "Fans, batch 7\n\nevent;time\n1;1,5\n;\n0;2,25\n\n1;1.300,0\n1;4\n\n",
        "time\tevent\n1.5\tTRUE\n2.25\tFALSE\n1300\tTRUE\n4\tTRUE\n",
        "  time  event\n   1.5  yes\n  2.25  no\n  1300  yes\n     4  yes\n",
        '"","time","event"\n"1",1.5,1\n"2",2.25,0\n"3",1.3e3,1\n"4",4,1\n',
        'time,event,remark\n1.5,1,"two\nlines"\n2.25,0\n"1,300",1,\n4,1,"a, b"\n',
        "time,event,\n1.5,1,\n2.25,0,\n1300,1,\n4,1,\n",
        "lower,upper\n1.5,1.5\n2.25,NA\n1300,1300\n4,4\n",
        "lower,upper,count\n1.5,1.5,1\n2.25,inf,1\n1300,1300,1\n4,4,1\n7,7,0\n",
        "time,event,entry\n1.5,1,0\n2.25,0,\n1300,1,0\n4,1,0\n",
        b"time,event,place\n1.5,1,K\xf6ln\n2.25,0,\n1300,1,\n4,1,\n",
    ],
)
def test_files_as_people_save_them(fitted, text):
    assert fitted(text).estimate["rate"] == pytest.approx(RATE, rel=1e-7)


@pytest.mark.parametrize(
    "text",
    ["1.5\n2\n4.5\n", "hours to failure\n1.5\n2\n4.5", "Batch 7\n\nx\n1,5\n2\n4,5\n", "# note\nx\n1.5\n\n2\n4.5"],
)
def test_a_plain_column(fitted, text):
    assert fitted(text).estimate["rate"] == pytest.approx(3 / 8)
    assert fitted(text, censor_right=4).estimate["rate"] == pytest.approx(2 / 7.5)


def test_columns_named_by_option(fitted):
    text = "id,Days,dead,w\n1,2,1,3\n2,5,0,1\n"
    result = fitted(text, time="days", event="dead", count="w")
    assert result.estimate["rate"] == pytest.approx(3 / 11)
    assert result.notes == ("columns not used: id",)
    assert fitted(text, column="Days").estimate["rate"] == pytest.approx(2 / 7)
    assert fitted("Batch 7\nx\n2\n5\n", column="x").estimate["rate"] == pytest.approx(2 / 7)


def test_an_ambiguous_mark_is_asked_about(fitted):
    text = "time;event\n1.250;1\n750;1\n"
    with pytest.raises(InputError, match=r"line 2.*--decimal"):
        fitted(text)
    assert fitted(text, decimal=",").estimate["rate"] == pytest.approx(1e-3)
    assert fitted(text, decimal=".").estimate["rate"] == pytest.approx(2 / 751.25)


def test_what_is_skipped_is_noted(fitted):
    notes = fitted("Title\nlower,upper\n1,1\n,\n2,NA\n").notes
    assert notes == ("empty lines skipped: 1", "the rows begin after line 2", "NA is read as an empty cell")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,event\n1,1\n\nsoon,0\n", "line 4: time is 'soon'"),
        ('time,event,remark\n1,1,"a\nb"\n2,2,\n', "line 4: event is 2"),
        ("time,event\n1,\n2,\n", r"line 2: event is empty.*1 more row"),
        ("time,event\n1,1\n,0\n", "line 3: the time is empty"),
        ("time,event\n1,1\n-2,0\n", "line 3.*outside the support"),
        ("time,event\n1,1\n2,5,1\n", "line 3.*3 fields"),
        ("time,event\n1,5,1\n2,5,1\n", "line 2.*3 fields"),
        ("lower,upper\n1\n3,4,5\n", "line 2.*1 field"),
        ("lower,upper\n1,1\n3\n", "line 3.*1 field"),
        ("lower,upper\n1,1\n3,2\n", "line 3: lower 3 is above upper 2"),
        ("lower,upper\n1,1\n,0\n", "line 3.*outside the support"),
        ("lower,upper,count\n1,1,1\n,,4\n", "line 3.*give at least one"),
        ("lower,upper,count\n1,1,1\n2,2,-1\n", "line 3: count is -1"),
        ("lower,upper,count\n1,1,1.5\n", "line 2: count is 1.5"),
        ("time,event,entry\n5,1,2\n3,0,4\n", "line 3.*after its entry 4"),
        ("time,event,entry\n5,1,2\n3,1,3\n", "line 3.*after its entry 3"),
        ("x\nn/a\n2\n", "line 2: the value is empty"),
        ("x\nabout 3\n2\n", "line 2: value is 'about 3'"),
        ("NA\n2\n", "line 1.*neither a header nor a number"),
        ("3x\n2\n", "line 1: value is '3x'"),
        ("1,1\n2,0\n", "no header"),
        ("time,status\n1,1\n2,0\n", r"\(time, status\).*--event"),
        ("time,event,time\n1,1,2\n", "two columns are named time"),
        ("time,event,lower,upper\n1,1,1,1\n", "cannot tell which"),
        ('time,event\n1,1\n"2,0\n3,1\n', "line"),
        ("time,event\n", "no rows"),
        ("\n\n", "empty"),
        ("time,event\n1,1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_row_is_reported_with_its_line(fitted, text, message):
    with pytest.raises(InputError, match=message):
        fitted(text)


def test_every_form_of_data_from_python():
    frame = pd.DataFrame({"t": TIMES, "dead": pd.array(EVENTS, dtype="boolean")}, index=list("abcd"))
    upper = pd.Series([1.5, None, 1300, 4], dtype="Float64")
    for data in (
        {"time": np.array(TIMES), "event": np.array(EVENTS, dtype=bool)},
        {"time": frame["t"], "event": frame["dead"]},
        {"data": TIMES, "event": EVENTS},
        {"data": frame, "time": "t", "event": "dead"},
        {"data": {"time": TIMES, "event": EVENTS}},
        {"lower": TIMES, "upper": upper},
        {"lower": TIMES, "upper": [1.5, None, 1300, 4]},
        {"data": stats.CensoredData(uncensored=[1.5, 1300, 4], right=[2.25])},
        {"data": TIMES, "censor_right": [9, 2.25, 2000, 9]},
    ):
        assert proofs.fit("exponential", **data).estimate["rate"] == pytest.approx(RATE, rel=1e-7)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"time": [1, 2], "event": [1]}, "event has 1 values, but time has 2"),
        ({"time": [1, np.nan], "event": [1, 1]}, "index 1"),
        ({"time": [1, "a"], "event": [1, 1]}, "must hold numbers"),
        ({"time": [[1, 2]], "event": [1, 1]}, "one column"),
        ({"time": [1, 2]}, "time and event"),
        ({"data": []}, "no rows"),
        ({"data": np.array([1, 2], dtype="timedelta64[D]")}, "convert them"),
        ({"data": pd.DataFrame({"time": [1, -1], "event": [1, 1]}, index=["a", "b"])}, "row b"),
        ({"data": [1, 5], "truncate_right": 4}, "index 1.*past the truncation point 4"),
        ({"time": [1, 5], "event": [1, 1], "censor_right": 4}, "index 1.*past a censoring threshold"),
        ({"data": "missing.csv"}, "missing.csv: No such file"),
    ],
)
def test_bad_arrays(data, message):
    with pytest.raises(InputError, match=message):
        proofs.fit("exponential", **data)
