"""Bounds of any type, as values of a column's type that let the same values pass."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np


def _exact(number: Any) -> Fraction | float:
    """A float only if it is infinite."""
    if isinstance(number, np.ndarray) and not number.ndim:
        number = number[()]
    if isinstance(number, (np.integer, np.bool_)) and not isinstance(number, np.timedelta64):
        return Fraction(int(number))
    try:
        return Fraction(*number.as_integer_ratio())
    except OverflowError:
        return math.inf if number > 0 else -math.inf
    except ValueError:
        raise ValueError("a bound is NaN; None leaves a side open") from None
    except AttributeError:
        raise TypeError(f"a bound is a real number or None, not {number!r}") from None


def _float_from(bound: Fraction | float, dtype: np.dtype[Any]) -> Any:
    """The least value of dtype that is not below bound."""
    info = np.finfo(dtype)
    if isinstance(bound, float):
        return dtype.type(bound)
    if abs(bound) > _exact(info.max):
        return dtype.type(math.inf) if bound > 0 else info.min
    # Python's floats would round a bound twice, and lack the range of long double.
    exponent = abs(bound.numerator).bit_length() - bound.denominator.bit_length()
    exponent -= abs(bound) < Fraction(2) ** exponent
    last_digit = max(exponent, info.minexp) - info.nmant
    digits = math.ceil(bound / Fraction(2) ** last_digit)
    with np.errstate(under="ignore"):
        return np.ldexp(dtype.type(digits), last_digit)


def bounds_in(dtype: np.dtype[Any], low: Any, high: Any) -> tuple[Any, Any] | None:
    """The least and the greatest value of dtype from low to high; None if there is none."""
    least = -math.inf if low is None else _exact(low)
    most = math.inf if high is None else _exact(high)
    if dtype.kind == "f":
        first, last = _float_from(least, dtype), -_float_from(-most, dtype)
        return (first, last) if first <= last else None
    limits = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    least, most = max(least, limits[0]), min(most, limits[1])
    if least > most or math.ceil(least) > math.floor(most):
        return None
    return dtype.type(math.ceil(least)), dtype.type(math.floor(most))
