"""The normal curve, and what a win or a draw says about a normal difference, far into the tails."""

from __future__ import annotations

import math

from elokit.systems.kernel import clamp, jitable

_HALF_ROOT_2 = math.sqrt(0.5)
_PEAK = 1 / math.sqrt(2 * math.pi)
_TAIL = 5.0  # From here on, ratios of vanishing numbers give way to a continued fraction.
_NARROW = 1e-4  # A draw margin this thin is a point, to eight digits.


@jitable
def density(z: float) -> float:
    return _PEAK * math.exp(-0.5 * z * z)


@jitable
def below(z: float) -> float:
    """Φ. The form with 1 + erf loses every digit near −8."""
    return 0.5 * math.erfc(-z * _HALF_ROOT_2)


@jitable
def _excess(y: float) -> float:
    """φ(y) / Φ(−y) − y in the tail, by Laplace's continued fraction."""
    rest = 0.0
    for term in range(60, 0, -1):
        rest = term / (y + rest)
    return rest


@jitable
def after_win(t: float, e: float) -> tuple[float, float]:
    """V and W, the shift of mean and the loss of variance, once a unit normal about t is known to exceed e."""
    z = t - e
    if z < -_TAIL:
        excess = _excess(-z)
        return excess - z, min((excess - z) * excess, 1.0)
    v = density(z) / below(z)
    return v, v * (v + z)


@jitable
def after_draw(t: float, e: float) -> tuple[float, float]:
    """Likewise, once it is known to lie within e of zero."""
    if e * max(abs(t), 1.0) < _NARROW:
        return -t, 1.0
    a, b = e - abs(t), -e - abs(t)
    if a < -_TAIL:  # Everything is divided through by φ(a).
        at_a, at_b = 1.0, math.exp(-2.0 * e * abs(t))
        mass = 1.0 / (_excess(-a) - a) - at_b / (_excess(-b) - b)
    else:
        at_a, at_b = density(a), density(b)
        mass = below(a) - below(b)
    v = (at_b - at_a) / mass
    return v if t > 0.0 else -v, clamp(v * v + (a * at_a - b * at_b) / mass, 0.0, 1.0)
