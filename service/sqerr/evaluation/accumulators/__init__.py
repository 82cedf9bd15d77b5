"""What a summary keeps of its rows beside their moments. Each kind is one class in one file."""

from sqerr.evaluation.accumulators.base import Accumulator
from sqerr.evaluation.accumulators.clusters import ClusterLabels, ClusterSums, WindowSums
from sqerr.evaluation.accumulators.groupings import GroupingSums
from sqerr.evaluation.accumulators.hash_sample import DistinctIds, DistinctTimes
from sqerr.evaluation.accumulators.listed_rows import RegressedRows, WorstRows
from sqerr.evaluation.accumulators.pairs import PairSums
from sqerr.evaluation.accumulators.positions import PositionSums
from sqerr.evaluation.accumulators.row_sample import RowSample
from sqerr.evaluation.accumulators.screen import Screen
from sqerr.evaluation.accumulators.shards import Shards
from sqerr.evaluation.accumulators.signs import Signs
from sqerr.evaluation.accumulators.sort_keys import SortKeys
from sqerr.evaluation.accumulators.timeline import Timeline
from sqerr.evaluation.accumulators.times import TimeSums

ACCUMULATORS: tuple[type[Accumulator], ...] = (
    ClusterLabels,
    ClusterSums,
    DistinctIds,
    DistinctTimes,
    GroupingSums,
    PairSums,
    PositionSums,
    RegressedRows,
    RowSample,
    Screen,
    Shards,
    Signs,
    SortKeys,
    Timeline,
    TimeSums,
    WindowSums,
    WorstRows,
)
