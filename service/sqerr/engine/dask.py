"""A stream on an existing Dask cluster. Each part is a task, and the states merge as a tree."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from sqerr.engine.streaming import Reduced, Stream, batches_of
from sqerr.errors import clipped, problem, quoted
from sqerr.numerics.tree import reduce_as_tree
from sqerr.tables.batching.copies import FilePrint
from sqerr.tables.batching.datasets import Tables

_CONNECT_SECONDS = 10
# Long enough for a cluster that starts its workers only once it has tasks.
WAIT_FOR_A_WORKER_SECONDS = 30


class _Part(NamedTuple):
    reduced: Reduced
    prints: list[FilePrint]


def reduce_on_dask(
    address: str, stream: Stream[Any], tables: Tables, advance: Callable[[int], None]
) -> Reduced:
    """Return what `Stream.reduce` does, from the cluster whose scheduler is at the address."""
    with _connect(address) as client, client.as_current():
        return _reduce(client, stream, tables, advance)


def _reduce(
    client: Any, stream: Stream[Any], tables: Tables, advance: Callable[[int], None]
) -> Reduced:
    parts = tables.split()
    # Not pure: a file may have changed since another run read it.
    leaves = [client.submit(_reduce_part, stream, part, pure=False) for part in parts]
    root = reduce_as_tree(leaves, partial(client.submit, _merge, stream))
    try:
        for part, leaf in zip(parts, leaves, strict=True):
            _wait_for(client, leaf)
            advance(part.size)
        _wait_for(client, root)
        whole: _Part = root.result()
    finally:
        client.cancel(leaves)
    tables.finish_reading(whole.prints, whole.reduced.found)
    return whole.reduced


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        detail = "this needs the extra dask. In sqerr's checkout, run: pip install '.[dask]'"
        raise problem("invalid-value", detail, "/scheduler") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        detail = f"no Dask scheduler answers at {quoted(address)}: {clipped(str(error), 200)}"
        raise problem("service-failure", detail) from None


def _wait_for(client: Any, future: Any) -> None:
    """Wait for the task, but give up on a cluster without workers, as Dask itself never does."""
    from distributed import wait

    idle_since = None
    while not future.done():
        with suppress(TimeoutError):
            wait(future, timeout=1)
        if future.done() or client.nthreads():
            idle_since = None
        elif idle_since is None:
            idle_since = time.monotonic()
            message = "The Dask cluster has no workers. Waiting up to %d seconds for one."
            logging.getLogger("sqerr").warning(message, WAIT_FOR_A_WORKER_SECONDS)
        elif time.monotonic() - idle_since > WAIT_FOR_A_WORKER_SECONDS:
            detail = "the Dask cluster has no workers. Start one with: dask worker ADDRESS"
            raise problem("service-failure", detail)
    if future.status == "error":
        raise future.exception()


def _reduce_part(stream: Stream[Any], part: Tables) -> _Part:
    prints: list[FilePrint] = []

    def states() -> Iterator[Reduced]:
        for batch in batches_of(part):
            if batch.has_several_files:
                prints.append((part.tables[0].name, batch.fingerprint()))
            yield stream.add(batch)

    return _Part(reduce_as_tree(states(), stream.merge), prints)


def _merge(stream: Stream[Any], earlier: _Part, later: _Part) -> _Part:
    return _Part(stream.merge(earlier.reduced, later.reduced), earlier.prints + later.prints)
