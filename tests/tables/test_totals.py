import numpy as np
import pandas as pd
import pytest

import sqerr
from sqerr.tables.readers import chunks
from tests.support import close_to, codes, refusal
from tests.tables.test_csv import read, values


def table(rows):
    return "id,y_true,y_pred\n" + rows.replace(" / ", "\n") + "\n"


@pytest.mark.parametrize(
    ("data", "footer"),
    [
        ("1,3,2.5 / 2,5,5", "Yekun,8,7.5"),
        ("1,3,2.5 / 2,5,5", ",8,7.5 / ,,"),
        ("1,3,2 / 2,5,5", "Summe,8,7 / Mean,4,3.5 / Source: us,,"),
        ("1,3,2 / 2,5,5", "Keskiarvo,4,3.5"),
        ("1,3.33,2.51 / 2,5.33,5.01", "Yekun,8.67,7.53"),
        ("1,10,12 / 2,20,23 / 3,5,6", "Yekun,35,41 / Rata,11.67,13.67 / Count,3,3"),
        ("a,3,2.5 / b,5,5 / c,8,10", "d,16,17.5"),
        ("a,3,2.5 / b,5,5 / c,8,10", "Total of 3 shops,16,"),
        ("a,3,2.5 / b,5,5 / c,1,1", "Összesen,9,8.5"),
        ("a,1.5,2 / b,2.5,3.1 / c,5,4.5", "All,3,3.2"),
        ("a,1.5,-2 / b,-1.2,2.1 / c,0.1,0.1", "Mean,0.13,0.07"),
        ("a,1,-1 / b,-1,1", "TOTAL:,0,0"),
        ("a,3,2", "Grand Total,3,2"),
    ],
)
def test_a_footer_is_refused_or_dropped(data, footer):
    rows = [[float(cell) for cell in row.split(",")[1:]] for row in data.split(" / ")]
    text = table(f"{data} / {footer}")
    fault = refusal(read, text).errors[0]
    assert (fault.line, '"drop" or "keep"' in fault.detail) == (len(rows) + 2, True)
    assert values(text, totals="drop") == rows
    assert len(values(text, totals="keep", missing="drop")) > len(rows)


@pytest.mark.parametrize("choice", ["refuse", "drop"])
@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("a,1,2 / b,3,4 / Subtotal,4,6 / c,5,5 / d,2,1", 4),
        ("a,1,2 / b,3,4 / Total a,4,6 / c,5,5 / d,2,1 / e,1,1 / f,2,2 / Total,14,15", 4),
        ("1,11,12 / 2,13,14 / ,24,26 / 3,5,5 / 4,2,1", 4),
        ("a,10.5,12 / b,20,23.1 / c,4,4 / North,34.5,39.1 / d,5,5 / e,2,1", 5),
        ("Nord,10,12 / Süd,20,23 / Zwischensumme,30,35 / Ost,5,5 / West,2,1", 4),
        ("a,1,2 / b,3,3 / N,4,5 / c,7,9 / S,7,9 / Total,11,14", 7),
        ("a,3,2 / b,5,5 / Total,99,1", 4),
        ("Texas,3,2 / Total,14,12 / Utah,5,5 / Ohio,2,1 / Iowa,1,1 / Maine,3,3", 3),
        ("a,9.5,8 / b,-7,-6.5 / Total,2.5,1.5 / c,3,2 / d,-1,1 / Total,2,3", 4),
        ("Total,99,1 / a,3,2 / b,5,5", 2),
        ("Yekun,35,41 / 1,10,12 / 2,20,23 / 3,5,6", 2),
        ("World,35.5,41.5 / a,10,12 / b,20.5,23 / c,5,6.5", 2),
    ],
)
def test_totals_that_are_no_footer_are_never_dropped(rows, line, choice):
    fault = refusal(read, table(rows), totals=choice).errors[0]
    assert (fault.line, fault.detail.endswith('`totals` to "keep".')) == (line, True)


@pytest.mark.parametrize("choice", ["refuse", "drop"])
@pytest.mark.parametrize(
    "rows",
    [
        "Alien,3,2.5 / Brazil,5,5 / Total Recall,8,11",
        "Total Recall,9,11 / Alien,3,2.5 / Brazil,5,5",
        "34,1,2 / 51,2,2 / ,3,4 / 29,5,4 / 40,2,3",
        "34,1,1 / 51,1,-1 / 29,-1,1 / ,1,1",
        "34,0,0.35 / 51,0,0.35 / 29,0,0.35 / ,0,0.35",
        "a,10,11 / b,20,22 / c,30,33",
        "a,1,1 / b,0,2 / c,2,1 / d,3,4",
        "a,0,0 / b,12,15 / c,0,0 / d,12,15",
        "Ain,1,1 / Somme,5,2",
        "Good,1,2 / Poor,4,4 / Average,3,2",
        "total,1,2 / hdl,4,4 / total,3,2",
        "Total,1,2",
    ],
)
def test_data_that_resembles_totals(rows, choice):
    assert len(values(table(rows), totals=choice)) == rows.count("/") + 1


@pytest.mark.parametrize("chunk_bytes", range(40, 80, 3))
def test_a_footer_is_found_wherever_the_chunks_end(monkeypatch, chunk_bytes):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", chunk_bytes)
    rows = "".join(f"{k},{k}.5,2 / " for k in range(20))
    found = values(table(f"{rows}Yekun,200,40 / Rata,10,2"), totals="drop")
    assert found == [[k + 0.5, 2] for k in range(20)]


@pytest.mark.parametrize("label", ["Total", "Yekun", "", "99"])
@pytest.mark.parametrize("decimals", ["%.0f", "%.2f", None])
def test_sums_of_unrounded_figures_are_totals(random, label, decimals):
    for rows in (5, 30, 3000):
        frame = pd.DataFrame(random.uniform(100, 900, (rows, 2)), columns=["y_true", "y_pred"])
        frame = frame.astype(random.choice(["float32", "float64"]))
        frame.loc[label] = frame.sum()
        assert len(values(frame.to_csv(float_format=decimals), totals="drop")) == rows


def test_a_note_names_the_lines_that_were_dropped(tmp_path):
    labels, model = tmp_path / "labels.csv", tmp_path / "model.csv"
    labels.write_text(table("1,3,2.5 / 2,5,5 / Total,8,7.5 / Mean,4,3.75"))
    model.write_text("id,new\n1,4\n2,7\n")
    alone = sqerr.score(labels, totals="drop")
    joined = sqerr.score(labels, join={"model": model}, on="id", y_pred="new", totals="drop")
    assert (alone.mse, joined.mse) == (close_to(0.125), close_to(np.mean([1, 4])))
    for result in (alone, joined):
        assert codes(result).count("dropped-totals") == 1
        assert f"line 4 of {labels}, line 5 of {labels}." in result.notes[-1].message
    assert "dropped-totals" not in codes(
        sqerr.score(model, y_true="id", y_pred="new", totals="drop")
    )
