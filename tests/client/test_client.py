import pickle
import socket

import numpy as np
import pandas as pd
import pytest

import sqerr
from sqerr import Client
from sqerr.engine.encoding import encode
from sqerr.operations.score import ScoreRequest
from tests.support import free_port, refusal


@pytest.mark.parametrize("shape", [(4, 1), (4, 3, 2), (5000, 1, 1), (2000, 2, 2), (2, 3, 32, 32)])
def test_a_tensors_gradient_gets_its_shape_back(any_client, random, shape):
    y, p = random.normal(size=(2, *shape))
    found = any_client.gradient(y_true=y, y_pred=p, reduction="sum", hessian=True)
    np.testing.assert_array_equal(found.gradient, 2 * (p - y), strict=True)
    assert found.hessian.shape == shape
    assert any_client.score(y_true=y, y_pred=p).mse == pytest.approx(np.mean((y - p) ** 2))


def test_tensors_of_unlike_shape_are_not_flattened_into_agreement(client):
    assert (
        refusal(client.score, y_true=np.ones((2, 3, 4)), y_pred=np.ones((2, 4, 3))).code
        == "shape-mismatch"
    )


@pytest.mark.parametrize(
    ("shape", "word"),
    [((10,), "json"), ((9000,), "arrow"), ((9000, 3), "arrow"), ((3, 9000), "json")],
)
def test_large_arrays_travel_as_arrow(shape, word):
    assert (
        word
        in encode(
            ScoreRequest.parse({"y_true": np.ones(shape), "y_pred": np.ones(shape)})
        ).media_type
    )


@pytest.mark.parametrize("rows", [3, 9000])
def test_errors_are_alike_on_both_transports(client, server, rows):
    fields = {"y_true": np.ones(rows), "y_pred": np.append(np.ones(rows - 1), np.nan)}
    here, there = refusal(client.score, **fields), refusal(Client(server.url).score, **fields)
    assert (type(there), there.code, there.errors) == (
        sqerr.InvalidInputError,
        here.code,
        here.errors,
    )
    assert str(pickle.loads(pickle.dumps(there))).startswith(f"/y_pred/{rows - 1}: ")


@pytest.mark.parametrize("n", [40, 2000])
def test_both_transports_agree(server, random, n):
    rows = pd.DataFrame(random.normal(size=(n, 4)), columns=["y", "new", "old", "size"])
    rows["at"] = pd.date_range("2026-03-30", periods=n, freq="h", tz="Europe/Berlin")
    options = {"bins": {"at": "month"}, "cross": [("at", "size")], "min_rows": 3}
    arrays = {"y_true": rows.y, "time": rows["at"], "segments": rows[["size", "at"]]}
    columns = {"y_true": "y", "time": "at", "segments": ["size", "at"]}
    remote = pickle.loads(pickle.dumps(Client(server.url)))
    evaluation = sqerr.evaluate(rows, **columns, **options, y_pred="new", baseline="old")
    ranking = sqerr.compare(rows, **columns, **options, models=["new", "old"])
    assert remote.evaluate(**arrays, **options, y_pred=rows.new, baseline=rows.old) == evaluation
    assert remote.compare(**arrays, **options, models=rows[["new", "old"]]) == ranking


def test_segment_names_cannot_collide_with_other_columns(client, server, random):
    y, p = random.normal(size=(2, 4000))
    fields = {
        "y_true": y,
        "y_pred": p,
        "segments": {"c2": y > 0, "y_true": p > 0, "A & b": y > 1, "a & B": p > 1},
    }
    assert Client(server.url).evaluate(**fields) == client.evaluate(**fields)


def test_connections_are_reused(server, monkeypatch):
    opened, connect = [], socket.socket.connect
    monkeypatch.setattr(
        socket.socket, "connect", lambda s, to: (opened.append(to), connect(s, to))[1]
    )
    client = Client(server.url)
    assert [client.score(y_true=[k], y_pred=[0]).mse for k in range(3)] == [0, 1, 4]
    assert len(opened) == 1


def test_connection_errors_are_retried_but_time_outs_are_not(monkeypatch):
    pauses = []
    monkeypatch.setattr("sqerr.engine.service.time.sleep", pauses.append)
    error = refusal(
        Client(f"http://127.0.0.1:{free_port()}", retries=3).score, y_true=[1], y_pred=[1]
    )
    assert (type(error), len(pauses)) == (sqerr.ServiceError, 3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        client = Client(f"http://127.0.0.1:{silent.getsockname()[1]}", timeout=0.05)
        assert "Timeout" in str(refusal(client.score, y_true=[1], y_pred=[1]))
    assert len(pauses) == 3
