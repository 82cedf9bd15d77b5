"""Labels that are kept apart, though a reader might take them for one."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa


def case_twins(labels: "Sequence[str | None] | pa.Array") -> list[tuple[str, str]]:
    """Return the pairs of labels that differ only in letter case."""
    import pyarrow.compute as pc

    return _twins(labels, pc.utf8_lower)


def zero_twins(labels: "Sequence[str | None] | pa.Array") -> list[tuple[str, str]]:
    """Return pairs such as 1.5 and 1.50, which are one number but may be two versions or codes."""
    from sqerr.schema.labels.instants import replaced

    return _twins(labels, lambda texts: replaced(texts, r"^(-?\d+[.,]\d*[1-9])0+$", r"\1"))


def _twins(
    labels: "Sequence[str | None] | pa.Array", simplify: "Callable[[pa.Array], pa.Array]"
) -> list[tuple[str, str]]:
    import pyarrow as pa

    from sqerr.schema.labels.chunks import factorize

    texts = labels if isinstance(labels, pa.Array) else pa.array(labels, pa.string())
    simplified = simplify(texts)
    if simplified.equals(texts):
        return []
    codes, _ = factorize(simplified)
    shared = np.flatnonzero(np.bincount(codes)[codes] > 1)
    first_spelling: dict[int, str] = {}
    pairs = []
    for code, text in zip(codes[shared].tolist(), texts.take(shared).to_pylist(), strict=True):
        if first_spelling.setdefault(code, text) != text:
            pairs.append((first_spelling[code], text))
    return pairs
