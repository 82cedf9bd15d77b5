"""A stream of batches gives what one request gives."""

import pickle
from itertools import pairwise

import numpy as np
import pytest

from sqerr.numerics.tree import reduce_as_tree
from sqerr.operations.compare import COMPARE
from sqerr.operations.evaluate import EVALUATE
from sqerr.operations.summarize import SUMMARIZE
from sqerr.schema.origins import Start
from tests.evaluation.oracles import comparable, comparable_to, mixed_rows
from tests.support import refusal, sliced

ROWS = 7000
CUTS = [0, 0, 1, 2500, 2600, ROWS]


def streamed(operation, request):
    reducer = operation.reducer
    batches = [sliced(request, slice(*ends)) for ends in pairwise(CUTS)]
    settled = reducer.settle(batches[-1], lambda: batches)
    states = []
    for start, batch in zip(CUTS, batches, strict=False):
        arguments = batch.model_copy(update=settled), Start(None, start)
        with np.errstate(all="ignore"):
            state = reducer.add(*arguments)
        states.append(pickle.loads(pickle.dumps(state)))
    with np.errstate(all="ignore"):
        return reducer.finish(
            reduce_as_tree(states, reducer.merge), request.model_copy(update=settled)
        )


@pytest.fixture
def fields(random):
    rows = mixed_rows(random, ROWS)
    rows["time"] = random.normal(size=ROWS)
    segments = {"a": rows.pop("a"), "b": rows.pop("b").clip(max=4), "price": random.random(ROWS)}
    return rows | {"segments": segments, "cross": [["a", "price"]], "missing": "drop"}


def test_evaluate(fields):
    request = EVALUATE.request.parse(fields | {"min_rows": 1})
    whole = EVALUATE.run(request)
    found = streamed(EVALUATE, request)
    assert comparable(found) == comparable_to(whole)
    assert [row.row for row in found.regressed_rows] == [row.row for row in whole.regressed_rows]
    assert len(whole.sample.y_true) == 5000
    np.testing.assert_array_equal(found.sample, whole.sample)

    from_a_service = EVALUATE.result.model_validate(whole.model_dump())
    EVALUATE.restore(request, from_a_service)
    np.testing.assert_array_equal(from_a_service.sample, whole.sample)


@pytest.mark.parametrize("left_out", [[], ["cluster", "time"]])
def test_compare(fields, random, left_out):
    first = fields.pop("y_pred")
    models = {str(k): first + random.normal(0, 0.03 * k, ROWS) for k in range(8)}
    fields = {name: value for name, value in fields.items() if name not in left_out}
    request = COMPARE.request.parse(fields | {"models": models, "require_better": True})
    whole = COMPARE.run(request)
    assert 1 < len(whole.best_set) < 8
    assert comparable(streamed(COMPARE, request)) == comparable_to(whole)


def test_a_streamed_file_is_recognised_beside_its_whole_summary(client, fields):
    request = SUMMARIZE.request.parse(fields | {"bins": {"price": [0.5]}})
    summaries = [streamed(SUMMARIZE, request).summary, SUMMARIZE.run(request).summary]
    assert len(summaries[0]["whole"]["accumulators"]["shards"]["shards"]) == 1
    assert refusal(client.merge, summaries=summaries).code == "repeated-rows"


def test_the_sample_is_a_copy(client, data):
    assert not np.shares_memory(client.evaluate(**data).sample.y_true, data["y_true"])
