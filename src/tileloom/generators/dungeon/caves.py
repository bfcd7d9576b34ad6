"""Caves: speckle the rock, then let a cellular automaton wear it smooth.

#.##..#.      ####....      Each step, a tile counts the rock among its eight neighbours.
###...#.  ->  ###.....      News travels one tile a step, so the number of steps is the
#.#.....      ###.....      reach, and an endless cave has no seams.
"""

from collections.abc import Sequence

import numpy as np
import pydantic
from numpy.typing import ArrayLike

from tileloom.core.arrays import Ints, Mask, as_grid
from tileloom.engine.area import Area
from tileloom.engine.context import Context
from tileloom.engine.field import Level
from tileloom.engine.kinds import Name
from tileloom.engine.model import Model, Share
from tileloom.engine.stage import Stage


class _Rule(Model):
    steps: int = pydantic.Field(default=4, ge=0, le=64)
    birth: int = pydantic.Field(default=5, ge=0, le=9)
    """An open tile with this many solid neighbours, or more, becomes solid."""
    survival: int = pydantic.Field(default=4, ge=0, le=9)
    """A solid tile with fewer solid neighbours opens."""


def smooth_caves(solid: ArrayLike, steps: int = 4, *, birth: int = 5, survival: int = 4) -> Mask:
    """Return `solid` after some steps of the automaton. Beyond the array, all is solid.

    >>> smooth_caves([[1, 1, 1, 0, 0, 0], [1, 0, 1, 0, 1, 0], [1, 1, 1, 0, 0, 0]], 1).astype(int)
    array([[1, 1, 1, 1, 0, 1],
           [1, 1, 1, 0, 0, 0],
           [1, 1, 1, 1, 0, 1]])
    """
    rule = _Rule(steps=steps, birth=birth, survival=survival)
    # A cast and not a view, since Pillow stores true as 255.
    padded = np.pad(as_grid("solid", solid, np.bool_).astype(np.uint8), 1, constant_values=1)
    tiles = padded[1:-1, 1:-1]
    for _ in range(rule.steps):
        triples = padded[:-2] + padded[1:-1] + padded[2:]
        block = triples[:, :-2] + triples[:, 1:-1] + triples[:, 2:]  # The tile itself included.
        tiles[...] = tiles & (block > rule.survival) | (1 - tiles) & (block >= rule.birth)
    return tiles.astype(np.bool_)


def _from_rim(area: Area) -> Ints:
    """How many tiles lie between each tile and the outside of a bounded world."""
    bounds, (x, y) = area.context.bounds, area.coordinates()
    assert bounds is not None
    return np.minimum(
        np.minimum(x - bounds.x, bounds.right - 1 - x),
        np.minimum(y - bounds.y, bounds.bottom - 1 - y),
    )


class Speckle(Stage):
    """Turn random tiles into one kind: the raw material for `SmoothCaves`."""

    kind: Name = "cave_wall"
    chance: Share = 0.45
    on: Sequence[Name] = pydantic.Field(default=(), max_length=255)
    """The kinds that may be turned. Without any, all may."""
    rim: int = pydantic.Field(default=0, ge=0, le=1024)
    """Within this many tiles of a bounded map's edge, any tile may turn; the nearer, the surer."""

    @property
    def kinds(self) -> Sequence[str]:
        return self.kind, *self.on

    def apply(self, area: Area) -> None:
        dice = area.random()
        turned = dice < self.chance
        if self.on:
            turned &= np.isin(area["ground"], [area.kind(name) for name in self.on])
        if self.rim and area.context.bounds:
            nearness = np.maximum(self.rim - _from_rim(area), 0) / self.rim
            turned |= dice < nearness * nearness
        area["ground"][turned] = area.kind(self.kind)


class CaveStage(Stage):
    wall_kind: Name = "cave_wall"
    floor_kind: Name = "cave_floor"

    @property
    def kinds(self) -> Sequence[str]:
        return self.wall_kind, self.floor_kind


class SmoothCaves(_Rule, CaveStage):
    """Wear walls smooth; see `smooth_caves`. A bounded map's rim becomes wall.

    Other kinds, such as water, count as open, and stay unless the wall grows over them.
    """

    @property
    def reach(self) -> int:
        return self.steps

    def apply(self, area: Area) -> None:
        ground, wall = area["ground"], area.kind(self.wall_kind)
        before = ground == wall
        after = smooth_caves(before, self.steps, birth=self.birth, survival=self.survival)
        if area.context.bounds:
            after |= _from_rim(area) == 0
        ground[before] = area.kind(self.floor_kind)
        ground[after] = wall


class Pools(Stage):
    """Flood the floor where a field is low. Walls stay, so pools lap against them."""

    field: Name
    below: Level = 0.08
    """The water level, in the field's units."""
    floor_kind: Name = "cave_floor"
    water_kind: Name = "water"

    reads = ("reserved", "markers")

    @property
    def kinds(self) -> Sequence[str]:
        return self.floor_kind, self.water_kind

    def prepare(self, context: Context) -> None:
        context.field(self.field)  # A misspelt name fails on loading, not at the first read.

    def apply(self, area: Area) -> None:
        ground = area["ground"]
        low = (area.field(self.field) < self.below) & ~area.taken()
        ground[low & (ground == area.kind(self.floor_kind))] = area.kind(self.water_kind)
