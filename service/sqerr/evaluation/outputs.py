"""Several outputs are evaluated as one, with a row for each cell and a segment for each output."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sqerr.evaluation.layout import OUTPUT
from sqerr.evaluation.requests import OF_THE_BASELINE, EvaluationData, check_segment_count
from sqerr.evaluation.segmenting.bands import Bin, segment_columns
from sqerr.schema.labels import Labels
from sqerr.schema.origins import column_names
from sqerr.schema.rows import usable_rows
from sqerr.schema.times import Times


def by_cell(
    data: EvaluationData, bins: Mapping[str, Bin] | None, *, is_batch: bool
) -> EvaluationData:
    """Return the request with a row for each cell, row by row."""
    import pyarrow as pa

    # Faults are found here, where their pointers are still the caller's.
    usable = usable_rows(data, optional=OF_THE_BASELINE, allow_none=is_batch, by_cell=True)
    data.check_domain(usable.kept)
    segment_columns(data.segments, bins, data.cross)
    check_segment_count(data.outputs)
    rows, outputs = np.divmod(np.arange(data.y_true.size), data.outputs)

    def spread(values: Any) -> Any:
        if isinstance(values, dict):
            return {name: spread(each) for name, each in values.items()}
        if isinstance(values, Labels):
            return Labels(values.column.take(rows))
        if isinstance(values, Times):
            return Times(values.values[rows], values.scale)
        if isinstance(values, np.ndarray):
            return values.ravel() if values.ndim == 2 else values[rows]
        return values

    fields = {name: getattr(data, name) for name in EvaluationData.model_fields}
    fields |= {name: spread(fields[name]) for name in EvaluationData.data_fields()}
    names = column_names(data.names or {}, "y_true")
    if not len(names) == len(set(names)) == data.outputs:
        names = list(map(str, range(data.outputs)))
    labels = pa.DictionaryArray.from_arrays(outputs.astype(np.int32), names)
    fields["segments"] = {OUTPUT: labels, **(fields["segments"] or {})}
    fields["independent"] = False  # rows can be, but not the cells of one
    if data.lags and data.time is None:
        fields["lags"] = min(data.lags * data.outputs, 2**53)
    return EvaluationData.parse(fields)
