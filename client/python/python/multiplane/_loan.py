"""Lending arrays for the length of a `with` block."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Lent = TypeVar("Lent", covariant=True)


class Loan(Generic[Lent]):
    """Draws when its block starts.

    It keeps no reference to the arrays, so a slot is free as soon as the caller lets go of them.
    """

    __slots__ = ("_draw", "_fraction", "_tick")

    def __init__(self, draw: Callable[[Any, Any, bool], Lent], tick: object, fraction: object) -> None:
        self._draw = draw
        self._tick = tick
        self._fraction = fraction

    def __enter__(self) -> Lent:
        return self._draw(self._tick, self._fraction, False)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        pass
