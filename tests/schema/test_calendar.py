"""pandas makes each series, so the steps between two of its times are known."""

import numpy as np
import pandas as pd
import pytest

from sqerr.engine.horizons import Horizons
from sqerr.schema.times import Times


def steps_between(earlier, later):
    fields = {"origin": earlier, "time": later}
    labels = Horizons.of([(earlier, later)], None).segments_for(fields)["horizon"]
    return labels.column.to_numpy()


SERIES = {
    **{freq: pd.date_range("2019-11-01", periods=90, freq=freq) for freq in ["h", "D", "B", "W"]},
    **{
        freq: pd.date_range("2001-01-01", periods=90, freq=freq)
        for freq in ["MS", "ME", "QE", "YS"]
    },
    "close": pd.date_range("2026-02-02 16:00", periods=90, freq="B", tz="America/New_York"),
    "london": pd.date_range("2026-02-02", periods=90, freq="B", tz="Europe/London"),
    "yyyymm": pd.date_range("2001-01-01", periods=90, freq="MS").strftime("%Y%m").astype(int),
    "yyyymmdd": pd.date_range("2001-01-01", periods=90, freq="B").strftime("%Y%m%d").astype(int),
    "counts": pd.Index(5 * np.arange(90)),
}


@pytest.mark.parametrize("name", SERIES)
def test_steps_are_counted_by_the_calendar(random, name):
    starts, ends = random.integers(0, 90, (2, 40))
    earlier, later = (Times.of(SERIES[name][rows], "") for rows in (starts, ends))
    assert list(steps_between(earlier, later)) == list(ends - starts)


def test_a_short_month_does_not_stretch_a_year():
    earlier = Times.of(["2026-02-01", "2026-02-01", None], "")
    later = Times.of(["2026-03-01", "2028-02-01", "2026-03-01"], "")
    np.testing.assert_array_equal(steps_between(earlier, later), [1, 24, np.nan])
