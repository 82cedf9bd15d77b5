"""Gradient descent on the mean squared error of a linear model, beside its exact optimum."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from sqerr.linear.design import Design
from sqerr.linear.fit import Fit
from sqerr.numerics import moments
from sqerr.numerics.arrays import EPSILON, SMALLEST, Floats, norms, representable, with_checkpoints
from sqerr.numerics.runs import Runs

Optimizer = Literal["gd", "sgd", "adam"]
Status = Literal["converged", "unfinished", "diverged"]
TRACE_POINTS = 200
# Each is relative to the MSE at the start, so that units do not matter.
_CONVERGED, _DIVERGED, _HOPELESS = 1e-10, 1e3, 1e100


class QuadraticLoss:
    """The MSE is a quadratic function of θ = (intercept, coefficients).

    It is ‖Aθ − b‖² for a small triangular A, so a full-batch step never touches the rows.
    """

    def __init__(self, x: Floats, y: Floats) -> None:
        self.x, self.y, design = x, y, Design(x, y)
        self.fit = Fit(design)
        triangle = design.triangle() / np.sqrt(len(y))
        exponents = np.concatenate([[0], design.x_scaling.exponent, design.y_scaling.exponent])
        centres = np.concatenate([[0], design.x_scaling.centre, design.y_scaling.centre])
        factor = np.ldexp(triangle, exponents) + triangle[:, :1] * centres
        self.a, self.b = factor[:, :-1], factor[:, -1]
        self.start_mse = representable(float(norms(self.b) ** 2), nonzero=bool(y.any()))
        self.eigenvalue_max = representable(2 * np.linalg.norm(self.a, 2) ** 2, nonzero=True)
        self.eigenvalue_min = 0.0
        if self.fit.rank == design.parameters:
            # From the inverse, where it is the largest and so keeps its digits.
            smallest = 2 / len(y) / np.linalg.norm(self.fit.inverse_gram_root(), 2) ** 2
            self.eigenvalue_min = min(representable(smallest, nonzero=True), self.eigenvalue_max)

    def mse(self, theta: Floats) -> float:
        """Return the MSE at θ."""
        return float(np.maximum(np.square(self.a @ theta - self.b).sum(), self.fit.mse))

    def safe_rate(self, optimizer: Optimizer, batch_size: int) -> float:
        """Return a learning rate at which the optimizer does not diverge."""
        if optimizer == "adam":
            # Adam moves each parameter by about the rate, whatever the gradient.
            return 0.01 * (float(np.sqrt(2 * self.start_mse / self.eigenvalue_max)) or 1.0)
        if batch_size == len(self.y):
            return 1 / self.eigenvalue_max
        # A batch can be steeper than the whole, by its share of the steepest row.
        steepest = 2 * (1 + float(np.einsum("ij,ij->i", self.x, self.x).max()))
        return 1 / (self.eigenvalue_max + steepest / batch_size)


class Descent(NamedTuple):
    """A descent ends at `theta`, and its trace has the MSE at some of the steps."""

    status: Status
    theta: Floats
    trace: list[tuple[int, float]]


def standardized(x: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the columns at mean 0 and variance 1, with their means and standard deviations."""
    columns = moments.accumulate(x.T.ravel(), None, Runs.equal(x.shape[1], len(x)))
    spread = np.ldexp(np.sqrt(columns.variance_in(columns.exponent)), columns.exponent)
    is_constant = spread <= 2 * EPSILON * np.abs(columns.mean)
    spread[is_constant] = 1.0
    scaled = x - columns.mean
    scaled -= columns.mean_low
    scaled /= spread
    scaled[:, is_constant] = 0.0
    return scaled, columns.mean, spread


def descend(
    loss: QuadraticLoss, optimizer: Optimizer, rate: float, steps: int, batch_size: int, seed: int
) -> Descent:
    """Run the optimizer from θ = 0."""
    is_full = batch_size == len(loss.y)
    iterates = _iterates(
        loss, optimizer, rate, None if is_full else _batches(loss, batch_size, seed)
    )
    marks = _traced_steps(steps)
    is_unstable = is_full and optimizer != "adam" and rate > 2 / loss.eigenvalue_max
    trace: list[tuple[int, float]] = []
    for step, theta in zip(with_checkpoints(range(steps + 1)), iterates, strict=False):
        if step in marks:
            if not (mse := loss.mse(theta)) <= _HOPELESS * loss.start_mse or np.isinf(mse):
                return Descent("diverged", theta, trace)
            trace.append((step, mse))
    if is_unstable or mse > _DIVERGED * loss.start_mse:
        return Descent("diverged", theta, trace)
    is_close = mse - loss.fit.mse <= _CONVERGED * loss.start_mse
    return Descent("converged" if is_close else "unfinished", theta, trace)


def _traced_steps(steps: int) -> set[int]:
    """Return each of the first steps, where most happens, and then ever fewer up to the last."""
    last = min(steps, TRACE_POINTS - 1)
    return {point + (steps - last) * point**4 // last**4 for point in range(last + 1)}


def _batches(loss: QuadraticLoss, size: int, seed: int) -> Iterator[tuple[Floats, Floats]]:
    """Each epoch is shuffled. Rows that would not fill a batch wait for a later shuffle."""
    random, n = np.random.default_rng(seed), len(loss.y)
    while True:
        for rows in random.permutation(n)[: n // size * size].reshape(-1, size):
            yield loss.x[rows], loss.y[rows]


def _iterates(
    loss: QuadraticLoss,
    optimizer: Optimizer,
    rate: float,
    batches: Iterator[tuple[Floats, Floats]] | None,
) -> Iterator[Floats]:
    theta, first, second = np.zeros((3, loss.a.shape[1]))
    # Adam sees gradients in units of their natural size, so that its epsilon is a relative one.
    size, step = np.maximum(norms(loss.a.T) * np.sqrt(loss.start_mse), SMALLEST), 0
    while True:
        yield theta
        step += 1
        if batches is None:
            gradient = 2 * ((loss.a @ theta - loss.b) @ loss.a)
        else:
            x, y = next(batches)
            excess = (x @ theta[1:] + theta[0] - y) * (2 / len(y))
            gradient = np.concatenate([[excess.sum()], excess @ x])
        if optimizer == "adam":
            gradient /= size
            first, second = 0.9 * first + 0.1 * gradient, 0.999 * second + 0.001 * gradient**2
            gradient = first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.999**step)) + 1e-8)
        theta = theta - rate * gradient
