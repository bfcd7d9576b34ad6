"""Fields: named functions of position, such as elevation, that stages and plans share."""

from typing import Annotated, Any

import numpy as np
import pydantic
from numpy.typing import ArrayLike, NDArray

from tileloom.core.arrays import Floats
from tileloom.core.errors import TileloomError, whole
from tileloom.core.noise import MAX_OCTAVES, MAX_SCALE, MIN_SCALE, UniformNoise
from tileloom.core.rect import MAX_COORDINATE, Rect, checked_window
from tileloom.engine.context import Context
from tileloom.engine.model import Model, Share

Scale = Annotated[float, pydantic.Field(ge=MIN_SCALE, le=MAX_SCALE)]
Level = Annotated[float, pydantic.Field(ge=-1e30, le=1e30)]
"""A number to compare a field with, and so one that `float32` can hold."""
Octaves = Annotated[int, pydantic.Field(ge=1, le=MAX_OCTAVES)]


class Field(Model):
    """A number at every position. Subclasses define `at`, and may read earlier fields."""

    def prepare(self, context: Context) -> Any:
        """Do the work that is needed once per world. The result becomes `context.prepared`."""

    def at(self, context: Context, x: NDArray[Any], y: NDArray[Any]) -> ArrayLike:
        """The values at points; `x` and `y` are `float64` and broadcast together."""
        raise NotImplementedError(f"{type(self).__name__} must define at(self, context, x, y)")

    def grid(self, context: Context, samples: Rect, stride: int) -> ArrayLike:
        """The values on a grid. Override it only with a faster way to the same bits."""
        x = samples.x + stride * np.arange(samples.w)
        y = samples.y + stride * np.arange(samples.h)
        return _at(self, context, x, y[:, np.newaxis])

    def for_preview(self, stride: int) -> "Field":
        """A field that looks the same on samples `stride` tiles apart, and may be quicker."""
        return self


class NoiseField(Field):
    """Perlin noise spread evenly from 0 up to 1: a cut at 0.3 leaves 30% of the tiles below."""

    scale: Scale = 0.05
    """Cycles per tile."""
    octaves: Octaves = 3
    persistence: Share = 0.5
    """The weight of each octave relative to the one before."""

    def prepare(self, context: Context) -> UniformNoise:
        return UniformNoise(
            context.seed, scale=self.scale, octaves=self.octaves, persistence=self.persistence
        )

    def at(self, context: Context, x: NDArray[Any], y: NDArray[Any]) -> Floats:
        noise: UniformNoise = context.prepared
        return noise.at(x, y)

    def grid(self, context: Context, samples: Rect, stride: int) -> Floats:
        noise: UniformNoise = context.prepared
        return noise.grid(*samples, stride=stride)


class Sampler:
    """A field in one world. A position has one value, at a point, on a grid or with a stride."""

    def __init__(self, field: Field, context: Context) -> None:
        self.field, self.context = field, context

    def at(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """The values at points. `x` and `y` are numbers, or arrays that broadcast together."""
        return _at(self.field, self.context, np.asarray(x), np.asarray(y))[()]

    def grid(self, x: int, y: int, w: int, h: int, *, stride: int = 1) -> Floats:
        """`h` rows of `w` samples, `stride` tiles apart, starting at `(x, y)`."""
        samples = Rect(x, y, *checked_window(0, 0, w, h)[2:])
        stride = whole("stride", stride, 1, MAX_COORDINATE)
        return np.asarray(self.field.grid(self.context, samples, stride), dtype=np.float32)


def _at(field: Field, context: Context, x: NDArray[Any], y: NDArray[Any]) -> Floats:
    values = np.empty(np.broadcast_shapes(x.shape, y.shape), dtype=np.float32)
    # One type for points and grids, so that `x * x` cannot overflow in one and not in the other.
    x, y = np.asarray(x, np.float64), np.asarray(y, np.float64)
    found: ArrayLike | None = field.at(context, x, y)
    if found is None:  # NumPy would take it for NaN.
        raise TileloomError(f"{type(field).__name__}.at gave None; return the values")
    values[...] = found  # A field of y alone still fills the grid.
    return values
