import gzip
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sqerr import Client
from sqerr.operations import OPERATIONS
from sqerr.schema.json_body import write_result
from tests.support import command
from tests.tables.test_binary import FILE, PARQUET, STREAM, arrow, parquet


def encodings(frame):
    table = pa.Table.from_pandas(frame)
    records = "".join(json.dumps(row) + "\n" for row in frame.to_dict("records"))
    return {
        ("csv", "text/csv"): frame.to_csv().encode(),
        ("tsv", "text/tab-separated-values"): frame.to_csv(sep="\t", decimal=",").encode(),
        ("jsonl", "application/x-ndjson"): records.encode(),
        ("ndjson", "application/jsonl"): records.encode(),
        ("pq", "application/x-parquet"): parquet(table),
        ("json", "application/json"): json.dumps(frame.to_dict("records")).encode(),
        ("parquet", PARQUET): parquet(table, row_group_size=1000),
        ("arrows", STREAM): arrow(table, rows=777),
        ("feather", FILE): arrow(table, pa.ipc.new_file, compression="zstd"),
    }


REQUESTS = {
    "score": (
        {"y_true": ["y", "site"], "y_pred": ["a", "b"], "sample_weight": "w"},
        {"data_range": 9.5},
    ),
    "evaluate": (
        {
            "y_true": "y",
            "y_pred": "a",
            "baseline": "b",
            "cluster": "site",
            "segments": ["city", "site"],
            "row_id": "w",
        },
        {"require_better": True, "confidence": 0.9},
    ),
    "compare": ({"y_true": "y", "models": ["a", "b"], "time": "site", "segments": ["city"]}, {}),
    "summarize": ({"y_true": "y", "y_pred": "a", "segments": ["city"]}, {"source": "1", "lags": 3}),
    "gradient": ({"y_true": "y", "y_pred": "a"}, {"loss": "huber", "hessian": True}),
    "best-constant": ({"y_true": "y", "group": "city"}, {"candidates": [1.5, -2]}),
    "ols": (
        {"x": ["a", "b"], "y": "y", "sample_weight": "w", "factors": ["city"]},
        {"fit_intercept": False, "missing": "drop"},
    ),
    "decompose": ({"y_true": "y", "y_pred": "a"}, {}),
    "bias-variance": ({"y_true": "y", "y_pred": ["a", "b"]}, {}),
    "gaussian-nll": ({"y_true": "y", "y_pred": "a"}, {"sigma": 2.5}),
    "gradient-descent": ({"x": ["a", "b"], "y": "y"}, {"optimizer": "sgd", "steps": 20}),
    "robust-fit": ({"x": ["a", "b"], "y": "y"}, {}),
    "validation-curve": ({"x": "a", "y": "y"}, {"max_degree": 2}),
}


def figures(answer):
    """Without the names, which only columns and files have."""
    answer = json.loads(answer)
    for part in (answer, answer.get("summary", {}), *answer.get("terms", ())):
        part.pop("names", None)
        part.pop("name", None)
        part.pop("dependent_on", None)
        part.pop("holds_for", None)
    return answer


def as_flags(fields):
    flags = ["--json"]
    for field, given in fields.items():
        flag = field.replace("_", "-")
        if isinstance(given, bool):
            flags.append(f"--{flag}" if given else f"--no-{flag}")
        else:
            flags += [f"--{flag}={value}" for value in np.atleast_1d(given)]
    return flags


@pytest.mark.parametrize("name", [op.name for op in OPERATIONS if op.takes_tables])
def test_equal_bits_in_every_format_and_on_every_surface(name, random, server, tmp_path):
    n = 2600
    frame = pd.DataFrame(random.normal(size=(n, 3)), columns=["y", "a", "b"])
    frame["w"], frame["site"] = random.integers(0, 5, n), random.integers(0, 30, n)
    frame["city"] = random.choice(["007", "7", "東京", ""], n)
    columns, options = REQUESTS[name]
    arrays = {field: frame[names] for field, names in columns.items()}
    here, there = (getattr(Client(url), name.replace("-", "_")) for url in (None, server.url))
    result = here(**arrays, **options)
    assert there(**arrays, **options) == result
    assert here(frame, **columns, **options) == result
    assert there(frame, **columns, **options) == result
    expected = figures(write_result(result))

    named = ("segments", "models", "factors")
    body = {
        f: a.to_dict("list") if f in named else a.to_numpy().tolist() for f, a in arrays.items()
    }
    assert figures(server.post(name, body | options).content) == expected
    (tmp_path / "request.json").write_text(json.dumps(body | options))
    assert figures(command(name, tmp_path / "request.json", "--json").stdout) == expected

    query = columns | options
    flags = as_flags(query)
    for (extension, media_type), content in encodings(frame).items():
        for suffix, data in (("", content), (".gz", gzip.compress(content, 1))):
            headers = {"Content-Encoding": "gzip"} if suffix else {}
            answer = server.post(name, data, media_type, params=query, headers=headers)
            assert figures(answer.content) == expected
            (path := tmp_path / f"rows.{extension}{suffix}").write_bytes(data)
            assert figures(command(name, path, *flags).stdout) == expected
        assert figures(command(name, "-", *flags, input=data).stdout) == expected
    assert figures(command(name, path, *flags, "--url", server.url).stdout) == expected
