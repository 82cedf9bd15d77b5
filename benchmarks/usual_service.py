"""The service that teams write today: FastAPI, pydantic lists and scikit-learn."""

from fastapi import FastAPI
from pydantic import BaseModel
from sklearn.metrics import mean_squared_error

app = FastAPI()


class Rows(BaseModel):
    y_true: list[float]
    y_pred: list[float]


# `async` spares it the thread that a plain `def` would run in, so this is the peer at its fastest.
@app.post("/v1/score")
async def score(rows: Rows):
    return {"mse": mean_squared_error(rows.y_true, rows.y_pred)}


@app.get("/health/ready")
def ready():
    return {}
