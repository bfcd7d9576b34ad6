"""Sample fields that are built from other fields, working each one out only once.

A field with a `step` is worked out on a coarse lattice and blended in between:

    o-------o      along x first, on the lattice rows above and below,
    |  .    |      then along y. Points and grids take the same steps,
    o-------o      so they give the same bits.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pydantic
from numpy.typing import NDArray

from tileloom.core.arrays import Floats
from tileloom.core.rect import Rect
from tileloom.engine.context import Context
from tileloom.engine.field import Field, Sampler
from tileloom.generators.landscape.formula import parse

_Blend = Callable[[Floats], Floats]


class Probe:
    """Some positions, and the values there of every field that has been asked for."""

    def __init__(
        self, x: NDArray[Any], y: NDArray[Any], grid: tuple[Rect, int] | None = None
    ) -> None:
        self.x, self.y, self.grid = x, y, grid
        self.shape = np.broadcast(x, y).shape
        self._values: dict[Sampler, Floats] = {}
        self._lattices: dict[int, tuple[Probe, _Blend]] = {}

    @classmethod
    def on_grid(cls, samples: Rect, stride: int) -> "Probe":
        x, y, w, h = samples
        rows = y + stride * np.arange(h)[:, np.newaxis]
        return cls(x + stride * np.arange(w), rows, (samples, stride))

    def read(self, sampler: Sampler) -> Floats:
        if sampler not in self._values:
            if isinstance(sampler.field, ProbedField):
                values = sampler.field.sample(sampler.context, self)
            elif self.grid:
                values = sampler.grid(*self.grid[0], stride=self.grid[1])
            else:
                values = sampler.at(self.x, self.y)
            self._values[sampler] = values
        return self._values[sampler]

    def evaluate(self, context: Context, formula: str) -> NDArray[Any]:
        values = parse(formula).evaluate(lambda name: self.read(context.field(name)))
        return values if values.shape == self.shape else np.full(self.shape, values)

    def holds(self, context: Context, formula: str) -> NDArray[np.bool_]:
        return self.evaluate(context, formula).astype(np.bool_, copy=False)

    def lattice(self, step: int) -> tuple["Probe", _Blend]:
        """The lattice points around the positions, and how to blend their values back."""
        if step not in self._lattices:
            dense = self.grid is not None and self.grid[1] < 2 * step
            self._lattices[step] = self._covering(step) if dense else self._corners(step)
        return self._lattices[step]

    def _covering(self, step: int) -> tuple["Probe", _Blend]:
        (cols, across), (rows, down) = _locate(self.x, step), _locate(self.y, step)
        col, row = int(cols[0]), int(rows[0, 0])
        cols, rows = cols - col, rows[:, 0] - row

        def blend(values: Floats) -> Floats:
            lines = _mix(values.take(cols, axis=1), values.take(cols + 1, axis=1), across)
            blended: Floats = (lines[1:] - lines[:-1]).take(rows, axis=0)
            blended *= down  # `_mix`, in place: these are the only passes over every sample.
            blended += lines.take(rows, axis=0)
            return blended

        samples = Rect(col * step, row * step, int(cols[-1]) + 2, int(rows[-1]) + 2)
        return Probe.on_grid(samples, step), blend

    def _corners(self, step: int) -> tuple["Probe", _Blend]:
        x, y = np.broadcast_arrays(self.x, self.y)
        (cols, across), (rows, down) = _locate(x, step), _locate(y, step)

        def blend(values: Floats) -> Floats:
            return _mix(
                _mix(values[0], values[1], across), _mix(values[2], values[3], across), down
            )

        corner_cols = np.array([cols, cols + 1, cols, cols + 1])
        corner_rows = np.array([rows, rows, rows + 1, rows + 1])
        return Probe(corner_cols * step, corner_rows * step), blend


class ProbedField(Field):
    """A field that shares its work with the others of a probe. Subclasses define `compute`."""

    step: int = pydantic.Field(default=1, ge=1, le=256)
    """Work it out only every `step` tiles, and blend in between."""

    def compute(self, context: Context, probe: Probe) -> Floats:
        raise NotImplementedError

    def sample(self, context: Context, probe: Probe) -> Floats:
        if self.step == 1:
            return self.compute(context, probe)
        lattice, blend = probe.lattice(self.step)
        values = self.compute(context, lattice)
        with np.errstate(all="ignore"):  # A formula may have divided by zero.
            return blend(values)

    def at(self, context: Context, x: NDArray[Any], y: NDArray[Any]) -> Floats:
        return self.sample(context, Probe(x, y))

    def grid(self, context: Context, samples: Rect, stride: int) -> Floats:
        return self.sample(context, Probe.on_grid(samples, stride))


def check_fields(context: Context, *formulas: str | None) -> None:
    """Make a misspelt field fail on loading, not at the first read."""
    for formula in filter(None, formulas):
        for name in parse(formula).names:
            context.field(name)


def _locate(positions: NDArray[Any], step: int) -> tuple[NDArray[np.int64], Floats]:
    cells, rest = np.divmod(positions, step)
    return cells.astype(np.int64), (rest / step).astype(np.float32)


def _mix(start: Floats, end: Floats, share: Floats) -> Floats:
    mixed: Floats = (end - start) * share + start
    return mixed
