"""The base of every result."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from sqerr.schema.origins import Origin


class Record(BaseModel):
    """Any object in an answer. None of its numbers is ever NaN or infinite."""

    model_config = ConfigDict(
        allow_inf_nan=False, defer_build=True, json_schema_serialization_defaults_required=True
    )


class Note(Record):
    code: str = Field(description="A stable name for the kind of note.")
    field: str | None = Field(description="The field of the answer that it concerns.")
    message: str


def note(code: str, field: str | None, message: str) -> Note:
    return Note(code=code, field=field, message=message)


class Result(Record):
    n: int = Field(description="The rows used: complete, and of positive weight.")
    dropped: int = Field(description="The rows left out for a missing value.")
    notes: list[Note] = Field(description="Why a figure is null, or how to read it.")
    names: dict[str, str] = Field(
        default_factory=dict,
        description="The name of each field's column, and under `data`, of the files. "
        "The columns of a matrix are `x.0`, `x.1` and so on.",
    )

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and _are_equal(vars(self), vars(other))

    def locate_rows(self, origin_of: Callable[[int], Origin]) -> None:
        """Renumber the rows that this result lists, where several files were read as one."""


def _are_equal(first: dict[str, Any], second: dict[str, Any]) -> bool:
    return all(
        np.array_equal(value, second[name])
        if isinstance(value, np.ndarray) or isinstance(second[name], np.ndarray)
        else value == second[name]
        for name, value in first.items()
    )
