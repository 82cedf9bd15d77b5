"""Figures as text, for the gate and the presenters."""

from sqerr.evaluation.results import Comparison


def percent(fraction: float) -> str:
    value = 100 * fraction
    return f"{value:+,.1f}%" if 1 <= abs(value) < 1e6 else f"{value:+.2g}%"


def level(confidence: float) -> str:
    return f"{100 * confidence:.10g}%"


def apart(first: float, second: float, least: int = 4) -> tuple[str, str]:
    """Both numbers, with as many digits as it takes to tell them apart."""
    differing = (d for d in range(least, 18) if f"{first:.{d}g}" != f"{second:.{d}g}")
    digits = next(differing, least)
    # A large number keeps its whole part, which reads better than an exponent.
    digits = max(digits, min(len(f"{max(abs(first), abs(second)):.0f}"), 12))
    return f"{first:.{digits}g}", f"{second:.{digits}g}"


def p_text(p_value: float) -> str:
    return "p < 0.0001" if p_value < 1e-4 else f"p = {p_value:.3g}"


def change(comparison: Comparison) -> str:
    if comparison.relative_change is None:
        return f"{comparison.difference:+.4g}"
    return percent(comparison.relative_change)
