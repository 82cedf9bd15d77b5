"""Time zones come from Python's zoneinfo, as the system's files may lack a name."""

import shutil
import zoneinfo
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

import sqerr
from sqerr.schema.labels.instants import zone_offsets
from sqerr.schema.labels.spelling import as_written


@pytest.mark.parametrize("unit", ["s", "ns"])
@pytest.mark.parametrize(
    "zone", ["US/Eastern", "CET", "Asia/Calcutta", "Australia/Lord_Howe", "-03:30", "UTC"]
)
def test_offsets_are_those_of_pandas(random, zone, unit):
    change = pd.Timestamp("2026-03-08 07:00Z").value // 10**9
    seconds = [*random.integers(-(10**8), 2 * 10**9, 3000), change - 1, change, None]
    times = pd.to_datetime(seconds, unit="s", utc=True).as_unit(unit).tz_convert(zone)
    offsets = times.tz_localize(None) - times.tz_convert(None)
    assert list(zone_offsets(pa.array(times))[:-1]) == list(offsets.total_seconds()[:-1])
    assert as_written(pa.array(times)).equals(pa.array(times).cast(pa.string()))


def test_a_zone_that_only_python_knows(tmp_path):
    paths = (Path(each, "Asia/Tokyo") for each in zoneinfo.TZPATH)
    if not (known := next(filter(Path.exists, paths), None)):
        pytest.skip("the system has no zone file to copy")
    shutil.copy(known, tmp_path / "Elsewhere")
    zoneinfo.reset_tzpath([tmp_path, *zoneinfo.TZPATH])
    try:
        at = pa.array(range(0, 48 * 3600, 3600), pa.timestamp("s", "Elsewhere"))
        rows = pa.table({"at": at, "y_true": [0] * 48, "y_pred": range(48)})
        asked = {"where": "at=1970-01-02", "row_id": "at", "bins": {"at": "day"}}
        found = sqerr.evaluate(rows, time="at", **asked)
    finally:
        zoneinfo.reset_tzpath()
    assert (found.n, found.worst_rows[0].time) == (24, "1970-01-02T23:00:00+09:00")
