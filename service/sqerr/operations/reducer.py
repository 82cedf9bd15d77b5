"""How an operation runs on rows that come a batch at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from sqerr.schema.origins import Start
from sqerr.schema.requests import Request
from sqerr.schema.results import Result

RequestT = TypeVar("RequestT", bound=Request)
ResultT = TypeVar("ResultT", bound=Result)
StateT = TypeVar("StateT")
ReadAll = Callable[[], Iterable[RequestT]]


class Reducer(ABC, Generic[RequestT, StateT, ResultT]):
    """A reducer runs an operation on batches, each of which is a request with the run's options.

    A state's size does not grow with the rows. States merge as a tree, always a state with the one
    that follows it. They travel by pickle.
    """

    # Whether several files are always added one by one, however few their rows.
    keeps_files_apart = False

    def settle(self, first: RequestT, read_all: ReadAll[RequestT]) -> dict[str, Any]:
        """Return the options that every batch must agree on.

        `first` has the first rows. `read_all` costs a pass over the data.
        """
        return {}

    @abstractmethod
    def add(self, batch: RequestT, origin: Start) -> StateT:
        """Return the state of one batch, which may have no usable row."""

    @abstractmethod
    def merge(self, earlier: StateT, later: StateT) -> StateT:
        """Return the state of the rows of both."""

    @abstractmethod
    def finish(self, state: StateT, options: RequestT) -> ResultT:
        """Return the result. `options` has the first rows, which are in `state` already."""

    def second_pass(self, result: ResultT) -> "Reducer[RequestT, Any, ResultT] | None":
        """Return a reducer that completes the result from all the rows, if it needs one."""
        return None
