"""The costliest requests that the service takes, and some that it must refuse."""

import gzip
import io

import numpy as np
import orjson
import pyarrow as pa
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from sqerr import Client
from sqerr.engine.encoding import encode
from sqerr.operations import OPERATIONS
from tests.tables.test_formats import PARQUET, STREAM, arrow, parquet

MIB = 2**20
JSON = "application/json"
ROWS = {"y_true": [3, 5], "y_pred": [2, 5]}
random = np.random.default_rng(0)


def normal(*shape):
    return random.normal(size=shape)


def pair(*shape):
    return {"y_true": normal(*shape), "y_pred": normal(*shape)}


def as_the_client_sends(name, **fields):
    operation = next(op for op in OPERATIONS if op.name == name)
    content, media_type, query = encode(operation.request.parse(fields))
    return f"{name}?{query}", content, media_type


def as_report(name, **fields):
    return *as_the_client_sends(name, **fields), {"Accept": "text/html"}


def as_json(name, **fields):
    return name, orjson.dumps(fields, option=orjson.OPT_SERIALIZE_NUMPY), JSON


def gapped(n):
    return np.append(np.nan, normal(n - 1))


def evaluation(n, clusters):
    labels = {f"s{k}": random.integers(k, size=n) for k in (3, 30, 3000)}
    fields = pair(n) | {"baseline": gapped(n), "sample_weight": random.random(n), "missing": "drop"}
    return fields | {"segments": labels, "cluster": np.arange(n) % clusters, "row_id": np.arange(n)}


def zeros(n):
    return b'{"y_true":[' + b"0," * n + b'0],"y_pred":[' + b"0," * n + b"0]}"


def uploads(path, **tables):
    """Each table is a dict of columns, which goes as Parquet, or else a summary."""
    files = {
        name: FileStorage(io.BytesIO(orjson.dumps(own)), f"{name}.json")
        if name == "reference"
        else FileStorage(
            io.BytesIO(parquet(pa.table(own), row_group_size=4_000_000 // len(own))),
            f"{name}.parquet",
        )
        for name, own in tables.items()
    }
    boundary, body = encode_multipart(files, boundary="the-next-part-starts-here")
    return path, body, f"multipart/form-data; boundary={boundary}"


def joined(n):
    labels = {"id": np.arange(n), "y_true": normal(n)}
    new = {"id": random.permutation(n), "y_pred": normal(n)}
    return uploads("score?on=id", labels=labels, new=new)


def codes(n, *counts, prefix="s"):
    """A column of whole numbers below each count."""
    return {
        f"{prefix}{at}": random.integers(k, size=n, dtype=np.int32) for at, k in enumerate(counts)
    }


def each(field, names):
    return "".join(f"&{field}={name}" for name in names)


def unnamed(path, n, columns, segments=()):
    """Rows beside twelve columns that nobody names, two of them dates, which the screen takes."""
    days = {name: own.astype("M8[D]") for name, own in codes(n, 900, 90, prefix="d").items()}
    labels, others = codes(n, *segments), codes(n, *[5000] * 10, prefix="u")
    return uploads(path + each("segments", labels), data=columns | labels | days | others)


def screened(name, n, segments=()):
    path = f"{name}?baseline=baseline&sample_weight=sample_weight&missing=drop"
    return unnamed(path, n, compared(n), segments)


def ranked(count, n):
    columns = models(count, n)
    path = f"compare?missing=drop{each('models', columns['models'])}"
    return unnamed(path, n, {"y_true": gapped(n)} | columns["models"])


def by_loss(loss, n, clusters, **fields):
    if loss == "crps":
        fields |= {name: 1 + random.random(n) for name in ("sigma", "baseline_sigma")}
    fields |= {"loss": loss, "missing": "drop", "cluster": np.arange(n) % clusters}
    return as_the_client_sends("evaluate", **compared(n), **fields)


def compared(n):
    return pair(n) | {"baseline": gapped(n), "sample_weight": random.random(n)}


def with_gaps(*shape):
    """One row is dropped and another lacks a baseline, so the rows are held three times."""
    y_true, baseline = np.abs(normal(2, *shape))
    y_true.flat[0] = baseline.flat[-1] = np.nan
    return {"y_true": y_true, "baseline": baseline, "missing": "drop"}


def rescaled(*shape):
    fields = {"y_pred": np.abs(normal(*shape)), "scale": 1 + random.random(shape)}
    fields |= {"sample_weight": random.random(shape[0]), "transform": "log1p"}
    return with_gaps(*shape) | fields


def each_alone(n):
    return rescaled(n) | {"cluster": np.arange(n), "time": np.arange(n)}


def contest(count, n, clusters):
    fields = models(count, n) | with_gaps(n) | {"cluster": np.arange(n) % clusters}
    # Models of unlike worth, which need not be tested in all their pairs.
    fields["models"] = {
        name: (1 + at) * own for at, (name, own) in enumerate(fields["models"].items())
    }
    return fields


def features(n, count):
    return {f"f{k}": normal(n).astype(np.float32) for k in range(count)}


def backtest(n, horizons):
    """Forecasts of 100 days of each series, with the targets and a segment in two lookups."""
    day, row = np.arange(n) // horizons % 100, np.arange(n // horizons)
    keys = {"series": np.arange(n) // (100 * horizons), "day": day, "h": np.arange(n) % horizons}
    order, series = random.permutation(n), np.arange(n // (100 * horizons))
    path = "evaluate?on=series&on=day&cluster=series&time=day&segments=h&segments=s0"
    return uploads(
        f"{path}&baseline=old",
        new=keys | {"y_pred": normal(n)},
        last={name: own[order] for name, own in keys.items()} | {"old": normal(n)},
        truth={"series": row // 100, "day": row % 100, "y_true": normal(len(row))},
        stores={"series": series} | codes(len(series), 3000),
    )


def past(n, series, last=0):
    """A history in no order, which ends before the day `last`."""
    row = random.permutation(n).astype(np.int32)
    return {"series": row % series, "day": last - 1 - row // series, "y_true": normal(n).round(2)}


def with_history(n, rows):
    scored = pair(n) | {"series": np.arange(n) % 1000, "day": np.arange(n) // 1000}
    return uploads("evaluate?cluster=series&time=day", data=scored, history=past(rows, 1000))


def long_form(count, n, path="compare?"):
    row = random.permutation(count * n).astype(np.int32)
    names = pa.DictionaryArray.from_arrays(row % count, [f"m{k}" for k in range(count)])
    return uploads(
        f"{path}&on=id&names_from=model&values_from=value",
        data={"id": row // count, "model": names, "value": normal(count * n).round(2)},
        truth={"id": np.arange(n), "y_true": normal(n)},
    )


def looked_up(n, rows):
    data = {"id": np.arange(n), "y_pred": normal(n), "baseline": normal(n)}
    truth = {"id": random.permutation(rows), "y_true": normal(rows).round(2)}
    return uploads("evaluate?on=id&baseline=baseline", data=data, truth=truth)


def selected(n, count):
    """Rows of which one in `count` meets the condition."""
    columns = {name: own.round(1) for name, own in pair(n).items()} | codes(n, count)
    return uploads("evaluate?where=s0%3D0", data=columns)


def explained(n, count):
    path = "evaluate?explain=true&baseline=baseline&missing=drop"
    columns = {"y_true": gapped(n), "y_pred": normal(n), "baseline": gapped(n)[::-1]}
    return uploads(path, data=columns | features(n, count) | codes(n, 5000, 5000))


def daily(days, n, segments):
    """Summaries of rows with a segment column, and with twelve columns for the screen."""

    def summary():
        rows = pair(n) | {"baseline": normal(n)} | codes(n, segments)
        table = pa.table(rows | codes(n, *[5000] * 12, prefix="u"))
        return Client().summarize(table, baseline="baseline", segments=["s0"]).summary

    return as_json("merge", summaries=[summary() for _ in range(days)])


def with_reference(n, reference):
    path = "evaluate?baseline=baseline&missing=drop&cluster=c&time=t&segments=s0&segments=s1"
    keys = {"c": np.arange(n) % 120, "t": np.arange(n) // 120} | codes(n, 30, 3000)
    return uploads(path, data=pair(n) | {"baseline": gapped(n)} | keys, reference=reference)


def summaries(count, clusters):
    shards = [pair(clusters) | {"cluster": np.arange(clusters)} for _ in range(count)]
    return [Client().summarize(**shard).summary for shard in shards]


def models(count, n):
    return {"y_true": normal(n), "models": {f"m{k}": normal(n) for k in range(count)}}


def requests_at_the_limits():
    """Each is a path, a body, its media type, and perhaps headers."""
    send, n = as_the_client_sends, 2_100_000
    zipped, tiny = {"Content-Encoding": "gzip"}, np.zeros(11_900_000, np.int8)
    half = 500_000  # of the cells that several outputs may have
    fit = {"x": normal(n, 2), "y": gapped(n), "missing": "drop"}
    steps = {"y_true": np.arange(n), "y_pred": np.arange(n) + 1, "sample_weight": random.random(n)}
    return {
        "`score`, 24M values in 256 MiB of JSON": lambda: (
            "score",
            zeros(11_999_000).ljust(256 * MIB),
            JSON,
        ),
        "the same under gzip": lambda: (
            "score",
            gzip.compress(zeros(11_999_000).ljust(256 * MIB), 1),
            JSON,
            zipped,
        ),
        "`score`, 24M values of CSV": lambda: (
            "score",
            b"y_true,y_pred\n" + b"1.23456789,2.3456789\n" * 11_900_000,
            "text/csv",
        ),
        "`score`, 24M values, weights and a gap": lambda: send(
            "score",
            y_true=gapped(7_900_000),
            y_pred=normal(7_900_000),
            sample_weight=random.random(7_900_000),
            missing="drop",
        ),
        "`score`, 256 MiB of JSON records": lambda: (
            "score",
            b"[" + b'{"y_true":1,"y_pred":2},' * 11_000_000 + b'{"y_true":1,"y_pred":2}]',
            JSON,
        ),
        "`score`, two uploads of 5.9M rows, joined": lambda: joined(5_900_000),
        "`score`, 160,000 columns": lambda: as_json(
            "score", **{k: v.round(1) for k, v in pair(74, 160_000).items()}
        ),
        "`gradient` with Hessian": lambda: send("gradient", **pair(3_100_000), hessian=True),
        "`best-constant`, 100,000 groups": lambda: send(
            "best-constant",
            y_true=normal(2_600_000),
            group=np.arange(2_600_000) % 10**5,
            sample_weight=random.random(2_600_000),
        ),
        "`ols`, 1M × 20 with a gap, as a report": lambda: as_report(
            "ols", x=normal(10**6, 20), y=gapped(10**6), missing="drop"
        ),
        "`ols`, 5M × 3, as a report": lambda: as_report(
            "ols", x=normal(5 * 10**6, 3), y=gapped(5 * 10**6), missing="drop"
        ),
        "`ols`, 10,000 × 1,000": lambda: as_json(
            "ols", x=normal(10_000, 1000).round(3), y=normal(10_000)
        ),
        "`ols`, a factor of 1,000 levels, HC3": lambda: send(
            "ols", y=normal(10_000), factors={"f": np.arange(10_000) % 1000}, covariance="hc3"
        ),
        "`decompose`, every row a step": lambda: send("decompose", **steps),
        "`bias-variance`, as a report": lambda: as_report(
            "bias-variance", y_true=normal(5_900_000), y_pred=normal(5_900_000)
        ),
        "`gaussian-nll`": lambda: send("gaussian-nll", **pair(5_900_000)),
        "`evaluate`, every field, as a report": lambda: as_report("evaluate", **evaluation(n, 120)),
        "`evaluate`, every row a cluster and a step": lambda: send(
            "evaluate", **steps, baseline=normal(n), cluster=np.arange(n)
        ),
        "`evaluate`, a panel": lambda: send(
            "evaluate", **evaluation(n, 120) | {"time": np.arange(n) // 120, "row_id": None}
        ),
        "`evaluate` with lags": lambda: send(
            "evaluate", **evaluation(n, 1) | {"cluster": None, "lags": 9}
        ),
        "`merge`, 100,000 clusters": lambda: as_json("merge", summaries=summaries(2, 100_000)),
        "`summarize`, 500,000 clusters": lambda: send(
            "summarize", **pair(n), baseline=normal(n), cluster=np.arange(n) % 500_000
        ),
        "`compare`, 8 models, 500,000 clusters": lambda: send(
            "compare", **models(8, 1_900_000), cluster=np.arange(1_900_000) % 500_000
        ),
        "`compare`, 200 models": lambda: send("compare", **models(200, 99_000)),
        "`compare`, 8 models, gaps, 1M clusters": lambda: send(
            "compare", **contest(8, 1_800_000, 10**6)
        ),
        "`compare`, 4 models, gaps, 1M clusters, every row a time": lambda: send(
            "compare",
            **contest(4, n, 10**6),
            time=np.arange(n),
            sample_weight=random.random(n),
        ),
        "`compare`, 200 models, gaps, 40,000 clusters": lambda: send(
            "compare", **contest(200, 97_000, 40_000)
        ),
        "`compare`, 200 models, 10,000 segments": lambda: send(
            "compare", **models(200, 98_000), segments=codes(98_000, 10_000)
        ),
        "`compare`, 8 models, screened": lambda: ranked(8, 1_500_000),
        "`compare`, 200 models, screened": lambda: ranked(200, 98_000),
        "`compare`, long form, 4M rows": lambda: long_form(4, 1_000_000),
        "`compare`, long form, 200 models": lambda: long_form(200, 22_000),
        "`evaluate`, screened, 10,000 segments": lambda: screened(
            "evaluate", 1_400_000, [2000] * 5
        ),
        "`evaluate`, screened, 32 segment columns": lambda: screened(
            "evaluate", 500_000, [30] * 32
        ),
        "`summarize`, screened, 7,000 segments": lambda: screened(
            "summarize", n, [1000, 1000, 5000]
        ),
        "`evaluate`, `where` keeps 2M of 6M rows": lambda: selected(6_000_000, 3),
        "`evaluate`, a backtest joined from four tables": lambda: backtest(1_800_000, 3),
        "`evaluate`, a lookup of 6M rows": lambda: looked_up(n, 6_000_000),
        "`evaluate`, `history` of 6.6M rows": lambda: with_history(10_000, 6_600_000),
        "`evaluate`, 2.1M rows, `history` of 3.8M": lambda: with_history(n, 3_800_000),
        "`evaluate`, a panel with gaps, `scale` and log1p": lambda: send(
            "evaluate",
            **rescaled(n),
            segments=codes(n, 30, 300),
            cross=[["s0", "s1"]],
            cluster=np.arange(n) % 120,
            time=np.arange(n) // 120,
        ),
        "`evaluate`, a panel with gaps, by CRPS": lambda: by_loss(
            "crps", n, 120, segments=codes(n, 30), time=np.arange(n) // 120
        ),
        "`evaluate`, 625,000 clusters, by CRPS": lambda: by_loss(
            "crps", n, 625_000, time=np.arange(n)
        ),
        "`evaluate`, 1.25M clusters, by MAE": lambda: by_loss(
            "absolute", n, 1_250_000, time=np.arange(n)
        ),
        "`evaluate`, gaps, `scale`, every row a cluster and a time": lambda: send(
            "evaluate", **each_alone(n)
        ),
        "the same on 1.25M rows, with a feature": lambda: send(
            "evaluate", **each_alone(1_250_000), features=features(1_250_000, 1)
        ),
        "`evaluate`, 2 outputs with every field": lambda: send(
            "evaluate",
            **rescaled(half, 2),
            time=np.arange(half),
            cluster=np.arange(half),
            segments=codes(half, 3000),
            features=features(half, 5),
        ),
        "`evaluate`, 10,000 outputs": lambda: as_json(
            "evaluate", **pair(100, 10_000), baseline=normal(100, 10_000)
        ),
        "`evaluate`, `explain` on 6 columns": lambda: explained(950_000, 4),
        "`evaluate`, `explain` on 50 columns": lambda: explained(300_000, 48),
        "`evaluate`, `explain` on 990 columns": lambda: explained(19_000, 988),
        "`evaluate`, a panel and a `reference`": lambda: with_reference(n, summaries(1, 80_000)[0]),
        "`merge`, 30 screened days": lambda: daily(30, 3000, 5),
        "`merge`, 10,000 segments": lambda: daily(2, 100_000, 10_000),
        "`gradient-descent`, as a report": lambda: as_report(
            "gradient-descent", x=normal(n, 4), y=normal(n), standardize=True
        ),
        "`robust-fit`, MM, as a report": lambda: as_report("robust-fit", **fit),
        "`robust-fit`, Huber": lambda: send("robust-fit", **fit, method="huber"),
        "`robust-fit`, Theil–Sen": lambda: send(
            "robust-fit", x=normal(31_000), y=normal(31_000), method="theil_sen"
        ),
        "`validation-curve`, as a report": lambda: as_report(
            "validation-curve", x=normal(n), y=normal(n)
        ),
        "past a limit: 256 MiB of JSON zeros": lambda: ("score", zeros(67_000_000), JSON),
        "past a limit: 256 MiB of labels": lambda: (
            "evaluate",
            b'{"row_id":[' + b'"a",' * 67_000_000 + b"1]}",
            JSON,
        ),
        "past a limit: 2.1M long cluster labels": lambda: send(
            "evaluate", **pair(n), cluster=[f"{k:055}" for k in range(n)]
        ),
        "past a limit: 256 MiB of empty objects": lambda: (
            "merge",
            b'{"summaries":[' + b"{}," * 89_000_000 + b"1]}",
            JSON,
        ),
        "past a limit: a `reference` of empty objects": lambda: with_reference(
            1000, [{}] * 80_000_000
        ),
        "past a limit: `compare`, 2M clusters": lambda: send(
            "compare", **contest(6, 2_000_000, 2_000_000)
        ),
        "past a limit: `summarize`, screened, 32 segment columns": lambda: screened(
            "summarize", 500_000, [128] * 32
        ),
        "past a limit: `explain` on 2.1M rows": lambda: explained(n, 4),
        "past a limit: a lookup of 20M rows": lambda: looked_up(1000, 20_000_000),
        "past a limit: 256 MiB of rows": lambda: (
            "score",
            b'{"y_true":[' + b"[0]," * 67_000_000 + b"[1]]}",
            JSON,
        ),
        "past a limit: 256 MiB of empty lines": lambda: (
            "score",
            b"y_true,y_pred".ljust(256 * MIB, b"\n"),
            "text/csv",
        ),
        "past a limit: 1 GiB under gzip": lambda: (
            "score",
            gzip.compress(bytes(2**30), 1),
            JSON,
            zipped,
        ),
        "past a limit: Parquet of 48M zeros": lambda: (
            "score",
            parquet(pa.table(dict.fromkeys(ROWS, np.tile(tiny, 2)))),
            PARQUET,
        ),
        "past a limit: Arrow that inflates to 380 MB": lambda: (
            "score",
            arrow(pa.table(dict.fromkeys(ROWS, np.zeros(23_750_000))), compression="zstd"),
            STREAM,
        ),
    }
