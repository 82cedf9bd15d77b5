"""Fits that a few wild points cannot drag away."""

import math
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from sqerr.core.arrays import EPSILON, SMALLEST, Bools, Floats, norms
from sqerr.core.checkpoints import checkpoint
from sqerr.core.linear.cases import Cases
from sqerr.core.linear.design import Design
from sqerr.core.linear.fit import Fit

Method = Literal["huber", "theil_sen", "ransac"]
HUBER_TUNING = 1.345
OUTLIER_SCALES = 3.0
MAX_ITERATIONS = 500
_MAD_OF_NORMAL = NormalDist().inv_cdf(0.75)
_RANSAC_ROWS, _RANSAC_TRIALS = 2000, (200, 2000)


class RobustFit(NamedTuple):
    parameters: Floats  # the intercept, then the coefficients
    scale: float
    is_outlier: Bools
    is_settled: bool = True


def judged(x: Floats, y: Floats, parameters: Floats, residuals: Floats) -> RobustFit:
    """Add the MAD scale and the outliers. A scale within the rounding of the rows is 0."""
    sizes = np.abs(residuals)
    is_rounded = (x != np.rint(x)).any(axis=0) | (np.abs(x).max(axis=0) > 2.0**53)
    rounding = EPSILON * (np.abs(y) + np.abs(x) @ np.abs(parameters[1:] * is_rounded))
    typical, typical_rounding = float(np.median(sizes)), float(np.median(rounding))
    if typical <= typical_rounding:
        return RobustFit(parameters, 0.0, sizes > 8 * (rounding + typical_rounding))
    scale = typical / _MAD_OF_NORMAL
    return RobustFit(parameters, scale, sizes > np.maximum(OUTLIER_SCALES * scale, 8 * rounding))


def huber(x: Floats, y: Floats) -> RobustFit:
    """Reweighted least squares, with the scale taken anew from each round's residuals."""
    # Starting from clipped targets spares a wild one hundreds of rounds. The limit is the same.
    centre = np.median(y)
    reach = 1e3 * np.median(np.abs(y - centre)) or np.inf
    fit = Fit(Design(x, np.clip(y, centre - reach, centre + reach)))
    basis = fit.basis(Cases(x))
    floor = EPSILON * float(
        np.median(np.abs(y)) or np.abs(y[y != 0]).min(initial=np.inf if y.any() else 0)
    )
    fitted, rounds, is_settled = fit.predict(Cases(x)), 0, False
    while not is_settled and rounds < MAX_ITERATIONS:
        residuals, first_bend = y - fitted, 0.0
        # Each step leaves its rounding behind, so the steps start afresh as the scale shrinks.
        while True:
            sizes, rounds = np.abs(residuals), rounds + 1
            bend = max(HUBER_TUNING * float(np.median(sizes)) / _MAD_OF_NORMAL, floor, SMALLEST)
            pull, first_bend = np.clip(residuals, -bend, bend), first_bend or bend
            if is_settled or rounds >= MAX_ITERATIONS or bend < 1e-3 * first_bend:
                break
            weights = bend / np.maximum(sizes, bend)
            gram = sum(basis[r].T @ (basis[r] * weights[r, None]) for r in fit.design.row_blocks())
            step = basis @ np.linalg.lstsq(gram, pull @ basis)[0]
            residuals -= step
            fitted += step
            is_settled = bool(np.abs(step).max() <= 1e-12 * bend + floor / 16)
        # Huber's fit is least squares on targets that are pulled in to the bend.
        fit = Fit(Design(x, np.where(sizes <= bend, y, fitted + pull)))
        fitted = fit.predict(Cases(x))

    # Where most rows lie on one plane, the scale only tends to 0. That plane is the limit.
    if bend <= 64 * floor or not is_settled:
        exact = _refitted(x, y, sizes <= bend, fit.rank)
        if exact and not exact.scale:
            return exact
    found = judged(x, y, fit.parameters, np.where(sizes <= 2 * floor, 0.0, y - fitted))
    return found._replace(is_settled=is_settled)


def theil_sen(x: Floats, y: Floats) -> RobustFit:
    """The median slope of all pairs with distinct x, and the median of what that leaves."""
    column = x[:, 0]
    order = np.argsort(column)
    slope = _median_slope(column[order], y[order])
    middle = order[len(y) // 2]  # measured from this x, an offset costs the residuals no digits
    left = y - slope * (column - column[middle])
    level = float(np.median(left))
    return judged(x, y, np.array([level - slope * column[middle], slope]), left - level)


def ransac(x: Floats, y: Floats, rank: int, seed: int) -> RobustFit:
    """The exact fit to a few rows with the least median residual, refitted on its consensus."""
    random = np.random.default_rng(seed)
    sample = np.sort(random.permutation(len(y))[:_RANSAC_ROWS])
    centre, target = np.median(x[sample], axis=0), y[sample] - np.median(y[sample])
    spread = np.median(np.abs(x[sample] - centre), axis=0)
    spread = np.where(
        spread > 0, spread, np.maximum(np.abs(x[sample] - centre).max(axis=0), SMALLEST)
    )
    rows = np.column_stack([np.ones(len(sample)), (x[sample] - centre) / spread])
    size = rows.shape[1]
    # Enough trials to draw clean rows once, with probability 0.999, where half are outliers.
    trials = int(np.clip(7 * 2.0 ** min(size, 20), *_RANSAC_TRIALS))
    majority = min((len(sample) + size + 1) // 2, len(sample)) - 1
    best, best_sizes = math.inf, np.zeros(len(sample))
    for _ in range(trials):
        checkpoint()
        chosen = _independent_rows(rows, random)
        sizes = np.abs(target - rows @ np.linalg.lstsq(rows[chosen], target[chosen])[0])
        if (typical := np.partition(sizes, majority)[majority]) < best:
            best, best_sizes = typical, sizes

    # The least of many medians is too low in a small sample; the factor is Rousseeuw and Leroy's.
    scale = best / _MAD_OF_NORMAL * (1 + 5 / max(len(sample) - size, 1))
    is_inlier = np.zeros(len(y), dtype=bool)
    is_inlier[sample] = best_sizes <= OUTLIER_SCALES * scale
    fit = None
    for _ in range(20):
        fit = _refitted(x, y, is_inlier, rank)
        if not fit or np.array_equal(is_inlier, ~fit.is_outlier):
            break
        is_inlier = ~fit.is_outlier
    # A consensus can leave a coefficient open, as where all of a flag's rows lie outside it.
    return fit or huber(x, y)


def _refitted(x: Floats, y: Floats, is_inlier: Bools, rank: int) -> RobustFit | None:
    """Least squares on some rows, if they determine as many parameters as all rows do."""
    fit = Fit(Design(x[is_inlier], y[is_inlier]))
    return judged(x, y, fit.parameters, y - fit.predict(Cases(x))) if fit.rank >= rank else None


def _independent_rows(rows: Floats, random: np.random.Generator) -> list[int]:
    """Random rows that span all the others, which a plain draw misses where a flag is rare."""
    size = min(rows.shape)
    chosen = random.choice(len(rows), size, replace=False).tolist()
    _, singular, directions = np.linalg.svd(rows[chosen] / norms(rows[chosen])[:, None])
    unseen = directions[np.count_nonzero(singular > 1e-9) :]
    for direction in unseen:
        reaching = np.flatnonzero(np.abs(rows @ direction) > 1e-6)
        chosen += random.choice(reaching, 1).tolist() if len(reaching) else []
    return list(chosen)


def _median_slope(x: Floats, y: Floats) -> float:
    """For rising x. Only the slopes near the median are kept, not all n²/2 of them."""
    if x[0] == x[-1]:
        return 0.0
    random, n = np.random.default_rng(0), len(x)
    first, second = random.integers(n, size=(2, min(n * n, 10**6)))
    is_pair = x[first] != x[second]
    sample = np.sort((y[first] - y[second])[is_pair] / (x[first] - x[second])[is_pair])
    middle, margin = len(sample) // 2, 8 * math.isqrt(len(sample))
    low, high = -math.inf, math.inf
    if margin < middle - 1:  # sixteen standard deviations of the sample's median to either side
        low, high = sample[middle - margin], sample[middle + margin]
    pairs = up_to_low = 0
    inside = []
    for gap in range(1, n):
        checkpoint()
        run = x[gap:] - x[:-gap]
        slopes = (y[gap:] - y[:-gap])[run > 0] / run[run > 0]
        inside.append(slopes[(slopes > low) & (slopes < high)])
        pairs += len(slopes)
        up_to_low += int(np.count_nonzero(slopes <= low))
    ranked = np.concatenate([[low], np.sort(np.concatenate(inside)), [high]])
    ranks = np.array([(pairs - 1) // 2, pairs // 2]) - up_to_low + 1
    return float(ranked[np.clip(ranks, 0, len(ranked) - 1)].mean())
