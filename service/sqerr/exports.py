"""These names are the whole public interface. `sqerr` loads them on first use."""

from sqerr.client.methods import Client as Client
from sqerr.errors import BusyError as BusyError
from sqerr.errors import Fault as Fault
from sqerr.errors import GateFailedError as GateFailedError
from sqerr.errors import InvalidInputError as InvalidInputError
from sqerr.errors import LimitError as LimitError
from sqerr.errors import ServiceError as ServiceError
from sqerr.errors import SqerrError as SqerrError
from sqerr.errors import UnauthorizedError as UnauthorizedError
from sqerr.errors import UnreadableError as UnreadableError
from sqerr.errors import UnsupportedMediaError as UnsupportedMediaError
from sqerr.evaluation.decomposition import Calibration as Calibration
from sqerr.evaluation.decomposition import Decomposition as Decomposition
from sqerr.evaluation.results import AdjustedComparison as AdjustedComparison
from sqerr.evaluation.results import Change as Change
from sqerr.evaluation.results import Check as Check
from sqerr.evaluation.results import Comparison as Comparison
from sqerr.evaluation.results import Drift as Drift
from sqerr.evaluation.results import Evaluation as Evaluation
from sqerr.evaluation.results import Finding as Finding
from sqerr.evaluation.results import Gate as Gate
from sqerr.evaluation.results import IntervalCoverage as IntervalCoverage
from sqerr.evaluation.results import RankedModel as RankedModel
from sqerr.evaluation.results import RankedSegment as RankedSegment
from sqerr.evaluation.results import Ranking as Ranking
from sqerr.evaluation.results import RecentDrift as RecentDrift
from sqerr.evaluation.results import Segment as Segment
from sqerr.evaluation.results import SegmentComparison as SegmentComparison
from sqerr.evaluation.results import SliceSearch as SliceSearch
from sqerr.evaluation.results import Span as Span
from sqerr.evaluation.results import Uncertainty as Uncertainty
from sqerr.evaluation.results import WorstRow as WorstRow
from sqerr.evaluation.results import WorstRun as WorstRun
from sqerr.evaluation.scores import Scores as Scores
from sqerr.operations.best_constant import BestConstantResult as BestConstantResult
from sqerr.operations.best_constant import Candidate as Candidate
from sqerr.operations.best_constant import Group as Group
from sqerr.operations.bias_variance import BiasVarianceResult as BiasVarianceResult
from sqerr.operations.decompose import DecomposeResult as DecomposeResult
from sqerr.operations.fitted import Term as Term
from sqerr.operations.gaussian_nll import Coverage as Coverage
from sqerr.operations.gaussian_nll import GaussianNllResult as GaussianNllResult
from sqerr.operations.gradient import GradientResult as GradientResult
from sqerr.operations.gradient_descent import GradientDescentResult as GradientDescentResult
from sqerr.operations.gradient_descent import TracePoint as TracePoint
from sqerr.operations.merge import MergeResult as MergeResult
from sqerr.operations.ols.result import OlsResult as OlsResult
from sqerr.operations.robust_fit import Line as Line
from sqerr.operations.robust_fit import RobustFitResult as RobustFitResult
from sqerr.operations.score import ScoreResult as ScoreResult
from sqerr.operations.summarize import SummarizeResult as SummarizeResult
from sqerr.operations.validation_curve import Degree as Degree
from sqerr.operations.validation_curve import ValidationCurveResult as ValidationCurveResult
from sqerr.schema.results import LeftOut as LeftOut
from sqerr.schema.results import Note as Note
from sqerr.schema.results import Result as Result

# The plain functions are the methods of a client with no URL.
_here = Client()
best_constant = _here.best_constant
bias_variance = _here.bias_variance
compare = _here.compare
decompose = _here.decompose
evaluate = _here.evaluate
gaussian_nll = _here.gaussian_nll
gradient = _here.gradient
gradient_descent = _here.gradient_descent
merge = _here.merge
ols = _here.ols
robust_fit = _here.robust_fit
score = _here.score
summarize = _here.summarize
validation_curve = _here.validation_curve
