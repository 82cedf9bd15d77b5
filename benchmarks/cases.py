"""Inputs for every operation, and the check of an answer against a peer's."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pandas as pd

from benchmarks import tuned
from benchmarks.tuned.script import NAMED
from sqerr import Client
from tests.support import as_json, leaves

_PAIR = {"y_true": "y", "y_pred": "new"}
_COMPARED = _PAIR | {"baseline": "old"}
_FIT = {"x": ["x1", "x2", "x3", "x4"], "y": "y"}
_MODELS = ["new", "old", "third", "fourth"]
_SEGMENTS = {"segments": ["region", "shop"]}
_WEIGHTS = {"sample_weight": "weight"}

# The columns of each operation's fields, and the fields that give it weights and labels.
OPERATIONS = {
    "score": (_PAIR, _WEIGHTS, None),
    "gradient": (_PAIR, _WEIGHTS, None),
    "best-constant": ({"y_true": "y"}, _WEIGHTS, {"group": "shop"}),
    "bias-variance": ({"y_true": "y", "y_pred": _MODELS}, _WEIGHTS, None),
    "gaussian-nll": (_PAIR, _WEIGHTS, None),
    "decompose": (_PAIR, _WEIGHTS, None),
    "evaluate": (_COMPARED, _WEIGHTS, _SEGMENTS),
    "summarize": (_COMPARED, _WEIGHTS, _SEGMENTS),
    "merge": (_COMPARED, _WEIGHTS, _SEGMENTS),
    "compare": ({"y_true": "y", "models": _MODELS}, _WEIGHTS, _SEGMENTS),
    "ols": (_FIT, _WEIGHTS, {"factors": ["region"]}),
    "robust-fit": (_FIT, None, None),
    "gradient-descent": (_FIT, None, None),
    "validation-curve": ({"x": "x1", "y": "y"}, None, None),
}
_SHARDS = 4


@lru_cache(maxsize=2)
def table(rows):
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, (4, rows))
    signal = 100 + np.array([10, 20, 30, 40]) @ x
    columns = {"y": signal + random.normal(0, 5, rows), "weight": random.uniform(0.1, 2, rows)}
    columns |= dict(zip(_FIT["x"], x, strict=True))
    columns |= {name: signal + random.normal(0, 3 + k, rows) for k, name in enumerate(_MODELS)}
    columns["y_with_gaps"] = np.where(np.arange(rows) % 100 == 37, np.nan, columns["y"])

    def codes(count):
        """Each shard has every code, and begins with them in order."""
        drawn = random.integers(count, size=(_SHARDS, rows // _SHARDS))
        drawn[:, :count] = np.arange(count)[: rows // _SHARDS]
        return drawn.ravel()

    columns |= {f"of_{count}": codes(count) for count in (5, 20, 40)}
    columns["customer"] = random.permutation(rows) // 10
    for name, count in (("region", 5), ("shop", min(rows // 10, 200))):
        texts = np.array([f"{name} {number}" for number in range(count)])
        columns[name] = pd.array(texts[codes(count)], dtype="str")
    return columns


@dataclass(frozen=True)
class Case:
    operation: str
    rows: int
    columns: dict  # a field's column, or its list of columns
    options: dict = field(default_factory=dict)

    @classmethod
    def plain(cls, operation, rows, **more):
        return cls(operation, rows, OPERATIONS[operation][0] | more)

    def used_columns(self):
        """Each field with each of its columns."""
        for name, columns in self.columns.items():
            for column in [columns] if isinstance(columns, str) else columns:
                yield name, column

    def arrays(self):
        source = table(self.rows)
        arrays = {}
        for name, columns in self.columns.items():
            if isinstance(columns, str):
                arrays[name] = source[columns]
            elif name in NAMED:
                arrays[name] = {column: source[column] for column in columns}
            else:
                arrays[name] = np.column_stack([source[column] for column in columns])
        return arrays

    def requests(self):
        """sqerr's fields and the peer's. They differ only for `merge`: each reads its own."""
        arrays = self.arrays()
        if self.operation != "merge":
            return arrays | self.options, arrays | self.options
        ours, theirs = [], []
        for rows in np.split(np.arange(self.rows), _SHARDS):
            shard = tuned.map_columns(lambda column, rows=rows: column[rows], arrays)
            ours.append(as_json(Client().summarize(**shard))["summary"])
            theirs.append(tuned.run("summarize", shard)["summary"])
        return {"summaries": ours}, {"summaries": theirs}

    def check(self, ours, theirs):
        if self.operation == "summarize":
            ours = as_json(Client().merge(summaries=[ours["summary"]]))
            theirs = tuned.run("merge", {"summaries": [theirs["summary"]]})
        # Two MM-estimators start from different samples, and so have slightly different scales.
        assert_agree(ours, theirs, 1e-2 if self.operation == "robust-fit" else 1e-7)


def variants(operation, rows):
    """The operation's cases, by name."""
    columns, weights, labels = OPERATIONS[operation]
    found = {"plain": Case(operation, rows, columns)}
    if weights:
        found["weights"] = Case(operation, rows, columns | weights)
    if labels:
        found["labels"] = Case(operation, rows, columns | labels)
    if operation not in ("gradient", "merge"):
        gaps = {"y_true" if "y_true" in columns else "y": "y_with_gaps"}
        found["gaps"] = Case(operation, rows, columns | gaps, {"missing": "drop"})
    return found


def assert_agree(ours, theirs, tolerance, path=""):
    """Our answer has every figure of theirs. Records may come in another order."""
    if isinstance(theirs, dict):
        for name, value in theirs.items():
            assert_agree(ours[name], value, tolerance, f"{path}/{name}")
    elif isinstance(theirs, list) and theirs and isinstance(theirs[0], dict):
        first = next(iter(leaves(theirs[0])))
        ordered = (
            sorted(side, key=lambda record: leaves(record)[first]) for side in (ours, theirs)
        )
        for our_record, their_record in zip(*ordered, strict=True):
            assert_agree(our_record, their_record, tolerance, path)
    else:
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, err_msg=path)
