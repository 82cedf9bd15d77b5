"""The same summaries on an existing Dask cluster. They merge in the same tree, to the same bits."""

from collections.abc import Sequence

from sqerr.core.tree import reduce_as_tree
from sqerr.engine.files import Part
from sqerr.engine.streaming import Advance, Job, merge_two
from sqerr.errors import clipped, problem, quoted
from sqerr.evaluation.summary import Summary

_CONNECT_SECONDS = 10


def run_on_dask(address: str, job: Job, parts: Sequence[Part], advance: Advance) -> Summary:
    try:
        from distributed import Client, as_completed
    except ImportError:
        detail = "--scheduler needs the extra dask. In sqerr's checkout, run: pip install '.[dask]'"
        raise problem("invalid-value", detail) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        detail = f"no Dask scheduler answers at {quoted(address)}: {clipped(str(error), 200)}"
        raise problem("service-failure", detail) from None
    with client:
        # Not pure: a file may have changed since another run read it.
        leaves = [client.submit(_summarize_part, job, part, pure=False) for part in parts]
        root = reduce_as_tree(leaves, lambda first, second: client.submit(merge_two, first, second))
        sizes = {leaf.key: part.size for leaf, part in zip(leaves, parts, strict=True)}
        for leaf in as_completed(leaves, loop=client.loop):
            if leaf.status == "error":
                leaf.result()
            advance(sizes[leaf.key])
        summary: Summary = root.result()
    return summary


def _summarize_part(job: Job, part: Part) -> Summary:
    return job.run_part(part)
