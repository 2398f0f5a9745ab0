"""How particles are thrown."""

from dataclasses import dataclass

from numpy.typing import ArrayLike


@dataclass(frozen=True, kw_only=True)
class Emitter:
    """How the rows of `Scene.emitters` throw particles. A *range* is (least, most), or one number.

    Attributes:
        rate: Particles a tick, from a row's `start` until its `stop`.
        burst: Particles at a row's `start`.
        life: A range of ticks. The default is 60.
        speed: A range of units of the plane a tick.
        spread: The width of the fan that they leave in, in radians, about the row's x axis. The default is
            a full turn.
        area: The width and height of the box that they start in.
        gravity: What each tick adds to their velocity, however the row is turned. Its y is the scene's.
        drag: The part of its velocity that a particle loses in a tick, from 0 to 1.
        size: A range: the scale of a frame, by default 1, or with no sheet the diameter of a disc, by
            default 4.
        growth: What its size is multiplied by at the end of its life. The default is 1.
        spin: A range of radians a tick.
        frames: It plays this many frames over its life, from the row's `frame`.
    """

    rate: float = 0
    burst: int = 0
    life: ArrayLike | None = None
    speed: ArrayLike | None = None
    spread: float | None = None
    area: ArrayLike | None = None
    gravity: ArrayLike | None = None
    drag: float = 0
    size: ArrayLike | None = None
    growth: float | None = None
    spin: ArrayLike | None = None
    frames: int = 1
