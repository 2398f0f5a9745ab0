"""From unusual array-likes to arrays that the native module reads in place."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import BadType, BadValue

READABLE = frozenset(np.dtype(code) for code in ("?", "u1", "u2", "u4", "i1", "i2", "i4", "i8", "f4", "f8"))
KINDS = {"c": "complex numbers", "S": "bytes", "U": "strings", "T": "strings", "m": "times", "M": "dates"}


def plain(name: str, expected: str, value: Any) -> NDArray[Any]:
    """The same numbers, contiguous, aligned, in native byte order and of a readable type."""
    rule = f"{name} must be {expected}"
    if _has_masked(value):
        raise BadValue(f"{rule}, not masked values: fill them or leave them out")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise BadValue(f"{rule}, not a ragged sequence") from error
    except (TypeError, RuntimeError) as error:
        raise BadType(f"{rule}, not this {type(value).__name__}: {error}") from error

    kind = array.dtype.kind
    if kind == "O":
        for item in array.flat:
            if not isinstance(item, numbers.Real | np.bool_):
                raise BadType(f"{rule}, not {type(item).__name__}")
    elif kind not in "biuf":
        raise BadType(f"{rule}, not {KINDS.get(kind, array.dtype)}")

    native = array.dtype.newbyteorder("=")
    if native in READABLE:
        return array.astype(native, order="C", copy=not array.flags.aligned)
    if kind == "i" or (kind == "u" and int(array.max(initial=0)) < 2**63):
        # The bits are the same, and a large map is not held twice.
        same = array.dtype == np.uint64 and array.flags.c_contiguous and array.flags.aligned
        return array.view(np.int64) if same else array.astype(np.int64, order="C")
    try:
        with np.errstate(over="raise"):
            return array.astype(np.float64, order="C")
    except (FloatingPointError, OverflowError) as error:
        raise BadValue(f"{rule}, not numbers beyond float64's range") from error


def chosen(name: str, value: Any, count: int | None) -> NDArray[Any]:
    """The numbers of some of `count` things, which may have been given as a boolean mask."""
    array = plain(name, "numbers of shape (N,), or a boolean mask", value)
    if array.dtype != np.bool_:
        return array
    shape = (array.size if count is None else count,)
    if array.shape != shape:
        raise BadValue(f"{name} must have shape {shape} if it is a mask, not {array.shape}")
    return np.flatnonzero(array)


def _has_masked(value: object) -> bool:
    """NumPy would silently use what is under a mask."""
    if isinstance(value, list | tuple):
        # Comparing types first keeps long lists quick.
        suspect = any(_is_subclass(kind) for kind in set(map(type, value)))
        return suspect and any(map(_has_masked, value))
    return _is_subclass(type(value)) and bool(np.ma.is_masked(value))


def _is_subclass(kind: type) -> bool:
    return kind is not np.ndarray and issubclass(kind, np.ndarray)
