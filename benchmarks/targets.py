"""The paths that have a bound on their CPU time, as a multiple of a tuned peer's."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import polars as pl
import statsmodels.api as sm

from benchmarks import defaults
from benchmarks.cases import Case, assert_agree, table, variants
from benchmarks.measure import Work, cpu_ratio, duration, header, one_thread, row
from benchmarks.surfaces import as_command, in_python, services
from benchmarks.tuned import map_columns
from sqerr import Client
from tests.support import as_json

MILLION = 10**6
client = Client()


def report(work, peer, bound, found):
    verdict = "" if found.ratio <= bound else ", **missed**"
    times = duration(found.ours), duration(found.theirs)
    row(work, peer, *times, f"{found.ratio:.2f}", f"{bound}{verdict}")


def kernels():
    weights = {"sample_weight": "weight"}
    report("Weighted `score`", "NumPy", 2, in_python(Case.plain("score", MILLION, **weights)))
    for operation in ("bias-variance", "gaussian-nll"):
        case = Case.plain(operation, MILLION)
        report(f"`{operation}`", "NumPy", 2, in_python(case))
        case = Case.plain(operation, MILLION, **weights)
        report(f"Weighted `{operation}`", "NumPy", 2, in_python(case))
    case = Case.plain("validation-curve", 10**5)
    report("`validation-curve`, 100,000 rows", "One QR in NumPy", 5, in_python(case))
    case = Case.plain("summarize", MILLION, cluster="customer")
    report("`summarize`, 100,000 clusters", "NumPy", 10, in_python(case))
    for operation, bound in (("evaluate", 2.8), ("compare", 4)):
        report(
            f"`{operation}`", "NumPy and SciPy", bound, in_python(Case.plain(operation, MILLION))
        )
    report("`evaluate`, 100 rows", "NumPy and SciPy", 6, in_python(Case.plain("evaluate", 100)))


def against_statsmodels():
    fields = Case.plain("ols", 10_000).arrays()

    def peer():
        fit = sm.OLS(fields["y"], sm.add_constant(fields["x"])).fit()
        return fit.bse[1:], fit.pvalues, fit.rsquared

    assert_agree(client.ols(**fields).standard_errors, peer()[0], 1e-9)
    return cpu_ratio(Work(partial(client.ols, **fields)), Work(peer))


def many_outputs():
    def work(operation, outputs):
        values = np.random.default_rng(0).normal(size=(200, 2 * outputs))
        frame = pd.DataFrame(values).add_prefix("column ")
        names = {"y_true": [*frame.columns[:outputs]], "y_pred": [*frame.columns[outputs:]]}
        return Work(partial(getattr(client, operation), frame, **names))

    for operation in ("score", "evaluate"):
        found = cpu_ratio(work(operation, 2000), work(operation, 250))
        report(f"`{operation}`, 200 rows of 2,000 outputs in a frame", "sqerr on 250", 12, found)


def daily_summaries():
    fields = Case.plain("summarize", 365 * 2000, segments=["of_5", "of_20"]).arrays()
    texts = []
    for day in np.split(np.arange(365 * 2000), 365):
        shard = map_columns(lambda column, day=day: column[day], fields)
        texts.append(json.dumps(as_json(client.summarize(**shard))["summary"]))
    peer = Work(lambda: [json.loads(text) for text in texts])
    ours = Work(partial(client.merge, summaries=peer.call()))
    found = cpu_ratio(ours, peer, rounds=3)
    assert_agree(ours.answer.scores.mse, np.mean((fields["y_true"] - fields["y_pred"]) ** 2), 1e-12)
    report("`merge`, 365 summaries with 25 segments", "`json.loads` of them", 3, found)


def unused_columns():
    random = np.random.default_rng(0)
    sizes = [50, 300, 2000, 20_000, 100_000] * 2
    ids = pl.DataFrame([random.integers(size, size=MILLION) for size in sizes])
    texts = ids.select(pl.format("shop {}", name).alias(name) for name in ids.columns)
    rows = pl.DataFrame(Case.plain("evaluate", MILLION).arrays())
    for kind, unused in (("integers", ids), ("text", texts)):
        frame = rows.hstack(unused).to_pandas()
        evaluate = partial(client.evaluate, frame, baseline="baseline")
        found = cpu_ratio(Work(evaluate), Work(partial(evaluate, independent=True)))
        report(f"`evaluate`, ten unused columns of {kind}", "sqerr with `independent`", 2, found)


def untidy_files():
    source = table(MILLION)
    amounts = {"y_true": (source["y"] * 100).round(2), "y_pred": (source["new"] * 100).round(2)}
    clean = pl.DataFrame(amounts | {"note": ["as planned"] * MILLION})
    now_and_then = pl.int_range(pl.len()) % 1000 == 500
    breaks = pl.when(now_and_then).then(pl.lit("as\nplanned")).otherwise("note").alias("note")
    marked = {name: [f"{value:,.2f}" for value in amounts[name].tolist()] for name in amounts}
    lines = clean.write_csv().splitlines(keepends=True)
    lines[500::1000] = [f"{line},,\n" for line in lines[500::1000]]
    texts = [
        ("empty rows", 2.5, "".join(lines)),
        ("line breaks in cells", 2.5, clean.with_columns(breaks).write_csv()),
        ("thousands marks", 4, clean.with_columns(pl.DataFrame(marked)).write_csv()),
    ]
    with TemporaryDirectory() as folder:
        clean_path, path = Path(folder, "clean.csv"), Path(folder, "untidy.csv")
        clean.write_csv(clean_path)
        for fault, bound, text in texts:
            path.write_text(text)
            assert client.score(path).mse == client.score(clean_path).mse
            works = (Work(partial(client.score, file)) for file in (path, clean_path))
            report(f"CSV with {fault}", "sqerr on the clean file", bound, cpu_ratio(*works))


def over_http():
    cases = variants("score", MILLION)
    with services() as running:
        running.measure(cases["gaps"], rounds=1)  # checks its answer
        works = (running.ours("score", cases[name].requests()[0]) for name in ("gaps", "plain"))
        report("JSON with 1% nulls", "sqerr without them", 1.5, cpu_ratio(*works))
        peer = "FastAPI with msgspec and NumPy"
        report("`score` over HTTP, JSON", peer, 0.53, running.measure(cases["plain"]))
        small = running.measure(replace(cases["plain"], rows=100))
        report("The same, 100 rows", "The same, which logs nothing", 1.7, small)


def everyday():
    header("Work", "Peer", "sqerr", "Peer's", "Ratio", "At most")
    with one_thread():
        work, peer = "`sqerr evaluate` on the wide CSV", "pandas, with a t-test by day"
        report(f"{work}, whole process", peer, 0.5, defaults.command_over_pandas())
        work = "`evaluate` on the wide table, nothing declared"
        report(work, "The same with `cluster`", 2.5, defaults.undeclared_over_declared())
        work = "`compare`, 200 equal models on 10,000 clusters"
        report(work, "20 models", 12, defaults.many_models_over_few())
        work = "Thirty conditions on dates in text"
        report(work, "One", 1.5, defaults.many_conditions_over_one())
        fields = {"sample_weight": "weight", "segments": ["of_5", "of_20", "of_40"]}
        work = "Weighted `summarize`, three segment columns, a million rows"
        report(work, "NumPy's `bincount`", 4, in_python(Case.plain("summarize", MILLION, **fields)))
        report("`ols`, 10,000 × 4", "statsmodels", 0.8, against_statsmodels())
        with services() as running:
            found = running.measure(Case.plain("evaluate", 100))
        report("`evaluate` over HTTP, 100 rows", "The tuned service", 6, found)


def main():
    header("Work, on a million rows unless stated", "Peer", "sqerr", "Peer's", "Ratio", "At most")
    with one_thread():
        kernels()
        many_outputs()
        daily_summaries()
        unused_columns()
        untidy_files()
        over_http()
        whole = as_command(Case.plain("evaluate", MILLION))
        report("`sqerr evaluate` on a CSV, whole process", "A polars script", 1.3, whole)
