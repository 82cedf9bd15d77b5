"""A case's CPU time in sqerr and in its tuned peer, through Python, HTTP and the command."""

import json
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
import pyarrow as pa
import pyarrow.csv
import requests

from benchmarks import tuned
from benchmarks.cases import table
from benchmarks.measure import ROUNDS, UVICORN, Ratio, Work, cpu_clock, cpu_ratio, run_process
from sqerr import Client
from tests.support import SQERR, Server, as_json


def to_json(fields):
    return orjson.dumps(fields, default=lambda a: a.tolist(), option=orjson.OPT_SERIALIZE_NUMPY)


def in_python(case, rounds=ROUNDS):
    ours, theirs = case.requests()
    method = getattr(Client(), case.operation.replace("-", "_"))
    works = Work(partial(method, **ours)), Work(partial(tuned.run, case.operation, theirs))
    found = cpu_ratio(*works, rounds)
    case.check(as_json(works[0].answer), works[1].answer)
    return found


class Services:
    """sqerr and the tuned service, each with one worker. Only the servers' time counts."""

    def __init__(self, ours, theirs):
        self._session = requests.Session()
        self.ours = partial(self._posting, ours.url, ours.workers[0].pid)
        self.theirs = partial(self._posting, theirs.url, theirs.process.pid)

    def _posting(self, url, pid, operation, fields):
        body = to_json(fields)

        def post():
            headers = {"Content-Type": "application/json"}
            answer = self._session.post(f"{url}/v1/{operation}", body, headers=headers)
            assert answer.ok, answer.text
            return answer.content

        return Work(post, cpu_clock(pid))

    def measure(self, case, rounds=ROUNDS):
        our_fields, their_fields = case.requests()
        works = self.ours(case.operation, our_fields), self.theirs(case.operation, their_fields)
        found = cpu_ratio(*works, rounds)
        case.check(*(orjson.loads(work.answer) for work in works))
        return found


@contextmanager
def services():
    with Server() as ours, Server([*UVICORN, "benchmarks.tuned.service:app"]) as theirs:
        yield Services(ours, theirs)


def as_command(case, rounds=ROUNDS):
    """Whole processes, on a CSV file of the case's columns."""
    with TemporaryDirectory() as folder:
        ours, theirs = _arguments(case, Path(folder))
        commands = (
            [*SQERR, case.operation, *ours, "--json"],
            [sys.executable, "-m", "benchmarks.tuned.script", case.operation, *theirs],
        )
        runs = [[run_process(*command) for command in commands] for _ in range(rounds)]
    case.check(*(json.loads(run.output) for run in runs[0]))
    return Ratio.of([[run.cpu_seconds for run in pair] for pair in runs])


def _arguments(case, folder):
    if case.operation == "merge":
        sides = zip(("ours", "theirs"), case.requests(), strict=True)
        return [_summary_files(folder, side, fields["summaries"]) for side, fields in sides]
    path = folder / "rows.csv"
    source = table(case.rows)
    columns = {name: pa.array(source[name], from_pandas=True) for _, name in case.used_columns()}
    # In a table of one column, a gap would be an empty line, which is no row.
    pyarrow.csv.write_csv(pa.table({"id": range(case.rows)} | columns), path)
    flags = []
    for name, value in [*case.used_columns(), *case.options.items()]:
        flags += [f"--{name.replace('_', '-')}", value]
    return [path, *flags], [path, *flags]


def _summary_files(folder, side, summaries):
    paths = [folder / f"{side}-{number}.json" for number in range(len(summaries))]
    for path, summary in zip(paths, summaries, strict=True):
        path.write_bytes(to_json({"summary": summary}))
    return paths
