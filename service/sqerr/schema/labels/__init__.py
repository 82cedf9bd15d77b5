"""Labels: of segments, clusters, ids, factors and keys. Times are read through them too.

A caller's array becomes an Arrow column in `arrays`, or value by value in `items`. `chunks` joins
such columns, and `column` holds one. `spelling` gives each label its one text, and `measures` and
`instants` read labels as numbers or times.

A request of numbers needs no pyarrow. So what is exported here imports it, and the modules built
on it, only on use.
"""

from sqerr.schema.labels.column import Labels, canonical_labels
from sqerr.schema.labels.items import MISSING_WORDS
from sqerr.schema.labels.twins import case_twins, zero_twins

__all__ = ["MISSING_WORDS", "Labels", "canonical_labels", "case_twins", "zero_twins"]
