"""The tuned peers over HTTP: FastAPI with msgspec, which logs and validates nothing."""

import msgspec
import numpy as np
import orjson
import pandas  # noqa: F401 (the peers load these on first use, which would be timed)
import scipy.optimize  # noqa: F401
from fastapi import FastAPI, Request, Response

from benchmarks import tuned

app = FastAPI()


def as_array(values):
    if not isinstance(values, list) or isinstance(values[0], dict):
        return values
    if isinstance(values[0], list):
        return np.array(values, dtype=float)
    return np.fromiter(values, object if isinstance(values[0], str) else float, len(values))


@app.post("/v1/{operation}")
async def operate(operation: str, request: Request):
    fields = tuned.map_columns(as_array, msgspec.json.decode(await request.body()))
    answer = orjson.dumps(tuned.run(operation, fields), option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(answer, media_type="application/json")


@app.get("/health/ready")
def ready():
    return {}
