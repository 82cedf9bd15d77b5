import csv
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqerr import SqerrError
from sqerr.operations.evaluate import EvaluateRequest
from sqerr.schema.rows import usable_rows
from sqerr.tables.columns import Column
from sqerr.tables.query import Dialect, TableQuery
from sqerr.tables.readers import chunks, read_pieces
from sqerr.tables.readers.csv import parser
from sqerr.tables.storage.sources import Source
from tests.support import read_batch, refusal

CLEAN = [[3, 2.5], [5, 5], [1208, 10]]


def read(text, encoding="utf-8", **options):
    content = text if isinstance(text, bytes) else text.encode()
    table = read_batch(content, "csv", encoding, **options)
    with table.naming_faults():
        request = EvaluateRequest.parse(table.fields)
        usable_rows(request)
    return request


def values(text, **options):
    request = read(text, **options)
    return np.column_stack([request.y_true, request.y_pred]).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "y_true,y_pred\n3,2.5\n5,5\n1208,10",
        "\ufeffsep=;\r\n Y_TRUE ;y_pred\r\n3;2,5\r\n5;5\r\n1208;10\r\n",
        "y_true,y_pred\r\r\n3,2.5\r\r\n5,5\r\r\n1208,10\r\r\n",
        '"Run "12\n# y_true,y_pred\nExport,,\n\ny_true,y_pred\n'
        "3,2.5\n# a, remark, here\n5,5\n,\n1208,10\n \n",
        "# y_true,y_pred\n3.0e+00,2.5\n5,5\n1.208E3,+10\n",
        '"y_true","y_pred"\n"1",3,2.5\n"2",5,5\n"3",1208,10\n',
        '"";"y_true";"y_pred"\n"1";3;2,5\n"2";5;5\n"3";1208;10\n',
        "y_true\ty_pred\n1\t3\t2.5\n2\t5\t5\n3\t1208\t10\n",
        '"y_true" "y_pred"\n"1" 3 2.5\n"2" 5 5\n"3" 1208 10\n',
        "Of y_true and y_pred\ny_true,y_pred\n3,2.5\n5,5\n1208,10",
        "y_true,y_pred\n3,2.5,\n5,5,\n1208,10,\n",
        'y_true, y_pred\n3, "2,5"\n5, 5\n"1.208,0", 10\n',
        "y_true;y_pred\n3;2,5\n5;5\n1\u202f208;10\n",
        'y_true,y_pred\n3,2.5\n5,5\n"1,208.00",10\n',
        "# y_true y_pred\n3.0e+00 2.5e+00\n5.0e+00 5.0e+00\n# run 2\n1.208e+03 1.0e+01\n",
        "# y_true y_pred old\n3 2.5 9 \n5 5 1 \n1208 10 2 \n",
        "# y_true y_pred\n3\t2.5\n5\t5\n1208\t10\n",
        "#\ty_true\ty_pred\n3\t2.5\n5\t5\n1208\t10\n",
        "# y_true y_pred\n7 3 2.5\n8 5 5\n9 1208 10\n",
        "Run 5, y_true and y_pred\n\n y_true  y_pred\n ------  ------\n"
        "      3     2.5\r\n      5       5  \r\n   1208      10 ",
        '   y_true  y_pred  city\n0       3     2.5  "New  York"\n1  5  5  a\n2  1208  10  b\n',
        "Data:   y_true  y_pred\n   3  2.5\n   5  5\n  1208  10\n",
        " y_true note y_pred\n0 3  2.5\n1 5 a 5\n2 1208  10\n",
        "y_true,y_pred\n3,2.5\ny_true,y_pred\r\n5,5\n\ufeffy_true,y_pred\n1208,10\ny_true,y_pred",
        'y_true,y_pred,note\n3,2.5,"a\n\n# b\ny_true,y_pred,note\n"\n"","",""\n5,5,\n1208,10,\n',
        "area,y_true,y_pred\nMission,3,2.5\nMarina,5,5\nSoma,1208,10\n",
        'id|y_true|y_pred\n#1|3|2.5\n5" pipe|5|5\n"a\n|b"|1208|10\n',
    ],
)
def test_files_as_people_save_them(text):
    assert values(text) == CLEAN


@pytest.mark.parametrize(
    ("rows", "line", "column", "words"),
    [
        ('a,"3,125","3,250"', 2, "y_true", "Set `decimal`"),
        ('a,1.5,2\nb,"3,125",2', 3, "y_true", "Set `decimal`"),
        ('a,1.5,2\nb,1,"2,5"', 3, "y_pred", "one mark"),
        ("a,1,2\n\nb,3,2,5", 4, "y_pred", "4 cells, but the header has 3"),
        ("a,3,2,5\nb,4,1,5", 2, "y_pred", "4 cells"),
        ("a,1,2\nb,3", 3, "y_pred", "2 cells"),
        ('"a\nb",1,2\nc,3,', 4, "y_pred", "missing"),
        ("a,1,2\nb,,", 3, "y_true", "missing"),
        ("a,1,#DIV/0!", 2, "y_pred", "'#DIV/0!' is not a number"),
        ("a,1,0x1F", 2, "y_pred", "not a number"),
        ("a,1.5,inf", 2, "y_pred", "infinite"),
        ("a,1,12%", 2, "y_pred", "not a number"),
        ("a,1,2\n# id,y_pred,y_true\nb,3,4", 3, None, "another order"),
        ("a,1,2\nid,y_pred,y_true", 3, "y_true", "not a number"),
        ("a,1,2\n\n,,\n# c\nid,y_true,y_pred\nb,x,3", 7, "y_true", "not a number"),
        ('a,1,2\n"b,3,4\nc,5,6', 3, None, "quote"),
        ("a,1,2\n# b,100,2\nc,3,5", 3, None, "commented out"),
        ("1,1,2\n#2,100,2\n3,3,5", 3, None, "commented out"),
        ("# 1,1,2\n# 2,NA,NA", 3, "y_true", "missing"),
        ('"a",1,2,5\n"b",3,5,25', 2, "y_pred", "4 cells"),
        ('"a,1,2\nb,3,5\nc",4,9\nd,1,1', 2, None, "joins several lines"),
    ],
)
def test_a_refusal_names_the_line_the_column_and_the_cure(rows, line, column, words):
    fault = refusal(read, f"id,y_true,y_pred\n{rows}\n").errors[0]
    assert (fault.line, fault.column) == (line, column)
    assert words in fault.detail


@pytest.mark.parametrize("ending", ['3,4,"b\n5,6,c\n', '3,4,"b\n5,6,"c\n', '3,4,"b'])
def test_an_open_quote_swallows_no_rows(ending):
    assert refusal(read, f"y_true,y_pred,note\n1,2,a\n{ending}").errors[0].line == 3


def test_data_above_the_header_is_not_skipped():
    assert refusal(read, "1,2\ny_true,y_pred\n3,4\n").errors[0].line == 1


def test_options_settle_what_is_ambiguous():
    text = "y_true;y_pred\n3.125;1\n"
    assert refusal(read, text).code == "ambiguous-table"
    assert (values(text, decimal="."), values(text, decimal=",")) == ([[3.125, 1]], [[3125, 1]])
    assert refusal(read, "y_true\ty_pred\n1.200\t1\n950\t2\n").code == "ambiguous-table"
    assert values("y_true\ty_pred\n1.200\t1\n9.500\t2\n") == [[1.2, 1], [9.5, 2]]
    assert values("y_true y_pred\n1 2\n", delimiter="space") == [[1, 2]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(encoding):
    content = "y_true,y_pred,städt\n1,2,Köln\n".encode(encoding)
    assert "--encoding" in str(refusal(read, content))
    assert read(content, encoding, row_id="STÄDT").row_id.all_texts() == ["Köln"]


def test_a_single_columns_missing_value_is_no_empty_row():
    query = TableQuery([Column("y_true", "y_true", is_label=False)], {}, Dialect())
    pieces = read_pieces(Source(memoryview(b'y_true\n1\n\n""\n3\n'), "csv"), query)
    assert [line for piece in pieces for line in piece.lines] == [2, 4, 5]


def test_a_long_cell_in_another_column():
    assert values(f"y_true,y_pred,text\n1,2,{'a' * 200_000}\n3,4,b\n") == [[1, 2], [3, 4]]


def test_a_workbook_is_told_apart():
    assert "as CSV" in str(refusal(read, b"PK\x03\x04\x14\0\0\0\xff"))


@pytest.mark.parametrize(
    "text",
    [
        'Title\n"";"y_true";"y_pred"\r\n"a;b";3;2,5\r\n"2";5;5\r\n"3";1208;10',
        'id,y_true,y_pred\n"a\n""b""",3,2.5\n\n,,\n \n5" pipe,5,5\n# c\nd,"1,208.0",10\n',
    ],
)
def test_ordinary_files_are_not_split_in_python(monkeypatch, text):
    monkeypatch.delattr(parser, "_rewritten")
    assert values(text) == CLEAN


def test_reading_does_not_load_pandas():
    script = r"""
import sys
from sqerr.tables.columns import Column
from sqerr.tables.query import Dialect, TableQuery
from sqerr.tables.readers import read_pieces
from sqerr.tables.storage.sources import Source
from sqerr.schema.limits import Budget
query = TableQuery([Column("y", "y", False), Column("group", "s", True)], {}, Dialect())
text = b'y,s\n"1,208.5",a\n,\nNA,"b\nc"\n'
for source in Source(text, "csv"), Source(b'[{"y": [1], "s": 2}]', "json"):
    assert list(read_pieces(source, query))
assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_spelling_of_a_number_beside_thousands_marks():
    cells = ["1 208", "+5.", " .5 ", "−1E+02", "0.125", "12,34,567", "1e999", "true"]
    text = "y_true|y_pred\n" + "".join(f"{cell}|0\n" for cell in cells)
    found = read_batch(text.encode(), "csv").fields["y_true"]
    assert found.tolist() == [1208, 5, 0.5, -100, 0.125, 1234567, np.inf, 1]


def test_booleans_are_numbers():
    assert values("y_true,y_pred\nTrue,0.5\nFALSE,0.25\n1,0\n") == [[1, 0.5], [0, 0.25], [1, 0]]


@pytest.mark.parametrize(
    "text", ["1.5,2\n3,5\n", "a,1,2\nb,3,5\n", "1,5;2\n3;5\n", "1.0e+00 2.0e+00\n3.0e+00 5.0e+00\n"]
)
def test_a_file_without_a_header_is_told_so(text):
    assert "line 1: the file has no header" in str(refusal(read, text))


def test_a_hash_that_may_shift_the_columns_is_refused():
    text = "#\ty_true\ty_pred\told\n3\t2.5\t9\t\n5\t5\t1\t\n"
    assert "may or may not name a column" in str(refusal(read, text))


@pytest.mark.parametrize("levels", [(None, None), ("kind", "year"), (None, "year")])
@pytest.mark.parametrize("index", [pd.RangeIndex(3), pd.Index([4, 5, 6], name="id")])
@pytest.mark.parametrize("second", [(2026, 2026), ("", 0.5), ("mean", "mean")])
def test_a_header_of_two_levels_is_no_data(levels, index, second):
    columns = pd.MultiIndex.from_arrays([["y_true", "y_pred"], second], names=levels)
    text = pd.DataFrame(CLEAN, index, columns).to_csv()
    assert "line 2: this line seems to belong" in str(refusal(read, text, missing="drop"))


def test_gaps_below_the_header_are_no_second_level():
    assert read(",y_true,y_pred\na,1,2\nb,,\nc,3,5\n", missing="drop").y_true[2] == 3


@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=20),
    st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
    st.sampled_from("-−"),
)
def test_thousands_marks_change_no_number(cents, marks, minus):
    spelling = str.maketrans(",.-", marks + minus)
    cells = [f"{amount / 100:,.2f}".translate(spelling) for amount in cents]
    text = "y_true;y_pred\n" + "".join(f"{cell};NA\n" for cell in cells)
    found = read_batch(text.encode(), "csv", totals="keep").fields["y_true"]
    assert found.tolist() == [amount / 100 for amount in cents]


def test_a_mark_that_shows_late_holds_for_the_file(monkeypatch):
    text = "y_true;y_pred\n" + "1;2\n" * 500 + "3,125;0,125\n" + "1;2\n" * 500
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1000)
    assert values(text)[500] == [3.125, 0.125]
    assert refusal(read, text + "1.5;2\n").errors[0].line == 1003


finite = st.floats(allow_nan=False, allow_infinity=False)


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.text('a7,;"\n é', max_size=5), finite, finite), min_size=1, max_size=30),
    st.sampled_from(",;\t"),
    st.sampled_from(".,"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([40, 2**20]),
)
def test_whatever_csv_writes_is_read_back(rows, delimiter, mark, line_end, quoting, chunk_bytes):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=line_end, quoting=quoting)
    rows = [("first", 0.5, 0.5), *(row for row in rows if line_end != "\r" or "\n" not in row[0])]
    writer.writerow(["id", "y_true", "y_pred"])
    writer.writerows([label, *(repr(v).replace(".", mark) for v in rest)] for label, *rest in rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK_BYTES", chunk_bytes)
        request = read(text.getvalue(), row_id="id", totals="keep", na_values="none")
    found = zip(request.row_id.all_texts(), request.y_true, request.y_pred, strict=True)
    assert list(found) == [(label.strip() or None, y, p) for label, y, p in rows]


PIECES = [
    *',,,;\n\n\r" #-.eé\t\0',
    "1",
    "25",
    "125",
    "NA",
    "1.5",
    '""',
    "\n7,8.5,9\n",
    "nan(1)",
    "+",
]


@settings(max_examples=600)
@given(st.lists(st.tuples(st.integers(0, 40), st.sampled_from(PIECES)), max_size=3))
def test_a_damaged_file_is_refused_or_read_as_python_reads_it(edits):
    text = "a,1.5,2\nb,3,4\nc,5,6.25\n"
    for at, piece in edits:
        text = text[:at] + piece + text[at:]
    try:
        request = read("id,y_true,y_pred\n" + text, row_id="id")
    except SqerrError:
        return
    rows = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True)
    rows = [row for row in rows if "".join(row).strip(' \t\r\n",') and not row[0].startswith("#")]
    found = zip(request.row_id.all_texts(), request.y_true, request.y_pred, strict=True)
    numbers = [[y, p] for label, y, p in found if not (label or "").startswith("#")]
    assert numbers == [[float(cell.replace(" ", "")) for cell in row[1:3]] for row in rows]


@given(st.binary(max_size=30).map(lambda b: bytes(b"a\r\n"[v % 3] for v in b)).filter(bool))
def test_lines_end_where_python_splits_them(chunk):
    lengths = [len(line) for line in chunk.splitlines(keepends=True)]
    assert np.diff(chunks.line_offsets(chunk)).tolist() == lengths


@pytest.mark.parametrize(
    "text",
    [
        'y_true,y_pred\n"1,207.5","1,211"\n"1,214.5","1,212"\n',
        'y_true,y_pred\n"1,211","1,207.5"\n"1,212","1,214.5"\n',
        "y_true;y_pred\n1.211;1.207,5\n1.212;1.214,5\n",
    ],
)
def test_one_cell_shows_the_marks_of_all_columns(text):
    fields = read_batch(text.encode(), "csv").fields
    assert sorted([*fields["y_true"], *fields["y_pred"]]) == [1207.5, 1211, 1212, 1214.5]


def test_cells_that_disagree_show_no_marks():
    text = 'y_true,y_pred,other\n"1,207.5","1,211","1.207,5"\n'
    assert refusal(read_batch, text.encode(), "csv").code == "ambiguous-table"
