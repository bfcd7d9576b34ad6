"""Sample fields that are built from other fields, working each one out only once.

A field with a `step` is worked out on a coarse lattice and blended in between:

    o-------o      along x first, on the lattice rows above and below,
    |  .    |      then along y. Points and grids take the same steps,
    o-------o      so they give the same bits.
"""

from collections import deque
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, cast

import numpy as np
import pydantic
from numpy.typing import NDArray

from tileloom.core import perlin
from tileloom.core.arrays import Floats, Ints
from tileloom.core.errors import real, whole
from tileloom.core.jit import kernel
from tileloom.core.rect import MAX_COORDINATE, Rect
from tileloom.engine.context import Context
from tileloom.engine.field import Field, Sampler
from tileloom.generators.landscape.formula import parse

_Blend = Callable[[Floats], Floats]

FURTHEST = 2 * MAX_COORDINATE
"""Stages and warps look past the last tile."""

_PIECE = 512
_KEPT_GRIDS, _LARGEST_KEPT = 16, 160 * 160


class Probe:
    """Some positions, and the values there of every field that has been asked for."""

    grid: tuple[Rect, int] | None = None
    """The samples and their stride, if the positions are a grid."""
    step = 1
    """The step of the lattice that these positions are the points of, if they are."""

    def __init__(self, x: NDArray[Any], y: NDArray[Any]) -> None:
        self.x, self.y, self.shape = x, y, np.broadcast(x, y).shape
        self._values: dict[Sampler, Floats] = {}
        self._lattices: dict[int, tuple[Probe, _Blend]] = {}

    @classmethod
    def on_grid(cls, samples: Rect, stride: int) -> "Probe":
        _, _, w, h = samples
        x = whole("x", samples.x, -FURTHEST, FURTHEST - (w - 1) * stride)
        y = whole("y", samples.y, -FURTHEST, FURTHEST - (h - 1) * stride)
        rows = np.arange(y, y + h * stride, stride)[:, np.newaxis]
        probe = cls(np.arange(x, x + w * stride, stride), rows)
        probe.grid = Rect(x, y, w, h), stride
        return probe

    def read(self, sampler: Sampler) -> Floats:
        if (values := self._values.get(sampler)) is None:
            if _is_probed(type(field := sampler.field)):
                values = cast(ProbedField, field).sample(sampler.context, self)
            elif self.grid:
                values = sampler.grid(*self.grid[0], stride=self.grid[1])
            else:
                values = sampler.at(self.x, self.y)
            self._values[sampler] = values
        return values

    def noise(self, key: np.uint64, scale: float, octaves: int, persistence: float) -> Floats:
        """What `PerlinNoise` gives here. On a chunk, its checks would cost more than the noise."""
        values, look = np.zeros(self.shape, dtype=np.float32), (key, scale, octaves, persistence)
        if self.grid:
            (x, y, _, _), stride = self.grid
            perlin.add_on_grid(values, x, y, stride, *look)
        else:
            xs, ys = self._points
            perlin.add_at_points(values.reshape(-1), xs, ys, *look)
        return values

    @cached_property
    def _points(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        points = np.empty((2, *self.shape), dtype=np.float64)
        points[0], points[1] = self.x, self.y
        real("a position", float(abs(points).max(initial=0)), -FURTHEST, FURTHEST)
        return points[0, ...].reshape(-1), points[1, ...].reshape(-1)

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
            self._lattices[step][0].step = step
        return self._lattices[step]

    def _covering(self, step: int) -> tuple["Probe", _Blend]:
        (cols, across), (rows, down) = _locate(self.x, step), _locate(self.y, step)
        col, row = int(cols[0]), int(rows[0, 0])
        cols, rows, down = cols - col, rows.ravel() - row, down.ravel()

        def blend(values: Floats) -> Floats:
            blended = np.empty((len(rows), len(cols)), dtype=np.float32)  # `self` would be a cycle.
            lines = np.empty((len(values), len(cols)), dtype=np.float32)
            _blend_grid(blended, lines, np.array(values, order="C"), cols, across, rows, down)
            return blended

        samples = Rect(col * step, row * step, int(cols[-1]) + 2, int(rows[-1]) + 2)
        return Probe.on_grid(samples, step), blend

    def _corners(self, step: int) -> tuple["Probe", _Blend]:
        x, y = np.broadcast_arrays(self.x, self.y)
        (cols, across), (rows, down) = _locate(x, step), _locate(y, step)

        def blend(values: Floats) -> Floats:
            with np.errstate(all="ignore"):  # A formula may have divided by zero.
                upper, lower = _mix(values[0::2], values[1::2], across)
                return _mix(upper, lower, down)

        corner_cols = np.array([cols, cols + 1, cols, cols + 1])
        corner_rows = np.array([rows, rows, rows + 1, rows + 1])
        return Probe(corner_cols * step, corner_rows * step), blend


class ProbedField(Field):
    """A field that shares its work with the others of a probe. Subclasses define `compute`."""

    step: int = pydantic.Field(default=1, ge=1, le=256)
    """Work it out only every `step` tiles, and blend in between."""

    @cached_property
    def _recent(self) -> deque[tuple[Context, Rect, Floats]]:
        return deque(maxlen=_KEPT_GRIDS)

    def compute(self, context: Context, probe: Probe) -> Floats:
        raise NotImplementedError

    def sample(self, context: Context, probe: Probe) -> Floats:
        if self.step in (1, probe.step):
            return self.compute(context, probe)
        lattice, blend = probe.lattice(self.step)
        return blend(self._on_lattice(context, lattice))

    def _on_lattice(self, context: Context, lattice: Probe) -> Floats:
        """A stage often asks for a part of what a plan or a stage just did, so grids are kept."""
        if lattice.grid is None:
            return self.compute(context, lattice)
        (x, y, w, h), step = lattice.grid
        col, row = x // step, y // step
        for owner, (left, top, cols, rows), values in tuple(self._recent):
            if left <= col <= left + cols - w and top <= row <= top + rows - h and owner is context:
                return values[row - top : row - top + h, col - left : col - left + w]
        values = self.compute(context, lattice)
        if values.size <= _LARGEST_KEPT:
            self._recent.appendleft((context, Rect(col, row, w, h), values))
        return values

    def at(self, context: Context, x: NDArray[Any], y: NDArray[Any]) -> Floats:
        return self.sample(context, Probe(x, y))

    def grid(self, context: Context, samples: Rect, stride: int) -> Floats:
        if samples.area <= _PIECE * _PIECE:
            return self.sample(context, Probe.on_grid(samples, stride))
        # In pieces, or every field behind this one would take as much memory again.
        values, frame = np.empty(samples.shape, dtype=np.float32), Rect(0, 0, samples.w, samples.h)
        w = max(_PIECE, _PIECE * _PIECE // samples.h)
        for piece in frame.pieces(w, _PIECE * _PIECE // min(w, samples.w)):
            part = piece._replace(x=samples.x + piece.x * stride, y=samples.y + piece.y * stride)
            values[piece.within(frame)] = self.sample(context, Probe.on_grid(part, stride))
        return values

    def for_preview(self, stride: int) -> Field:
        # Once samples are a step apart, blending four lattice points for each only costs time.
        return self.model_copy(update={"step": 1}) if 1 < self.step <= stride else self


@cache
def _is_probed(sort: type[Field]) -> bool:
    """`isinstance` is slow on models, and a chunk would ask it dozens of times."""
    return issubclass(sort, ProbedField)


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


@kernel
def _blend_grid(
    out: Floats, lines: Floats, values: Floats, cols: Ints, across: Floats, rows: Ints, down: Floats
) -> None:
    """`_mix` along each lattice row into `lines`, and then between the lines."""
    for row in range(len(lines)):
        for x in range(len(cols)):
            start = values[row, np.uint64(cols[x])]
            lines[row, x] = (values[row, np.uint64(cols[x] + 1)] - start) * across[x] + start
    for y in range(len(rows)):
        upper, lower, share = np.uint64(rows[y]), np.uint64(rows[y] + 1), down[y]
        for x in range(len(cols)):
            out[y, x] = (lines[lower, x] - lines[upper, x]) * share + lines[upper, x]
