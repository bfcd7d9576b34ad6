"""Repair as a stage, so that what is walkable agrees with what is drawn."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import pydantic

from tileloom.core.arrays import Bytes, Mask
from tileloom.core.errors import TileloomError
from tileloom.core.rect import Rect
from tileloom.engine.area import Area
from tileloom.engine.context import Context
from tileloom.engine.kinds import Kind, Name
from tileloom.engine.stage import Stage
from tileloom.generators.handmade.maps import Map
from tileloom.generators.handmade.rules import DrawablePatterns, Rules, Terrain

_NONE = 255


class _Tables(NamedTuple):
    rules: Rules
    ground: Bytes
    surface: Bytes
    becomes: Bytes


class Repair(Stage):
    """Change the ground where a tileset could not draw it. Loading a tileset adds this stage.

    It never changes a hand-made map. It also spares surfaces, kinds that have no terrain, and
    reserved tiles. Of those, only walkable ground may change, by a road, a door or reserved water
    or wall, and it stays walkable.
    """

    drawable: DrawablePatterns
    ground_terrains: Mapping[Name, Terrain]
    """The terrain of each kind. The others count as terrain 0."""
    surface_terrains: Mapping[Name, Terrain] = {}
    """The surfaces that are drawn as a terrain, in place of their ground's."""
    becomes: tuple[Kind, ...]
    """For each terrain, the kind of a tile that is changed to it."""
    handmade: tuple[Rect, ...] = ()
    """Where the maps lie. Each of their tiles is there on purpose."""

    reads = ("surface", "reserved")

    @pydantic.model_validator(mode="after")
    def _terrains_exist(self) -> Self:
        count = len(self.drawable.parents)
        used = [*self.ground_terrains.values(), *self.surface_terrains.values()]
        if len(self.becomes) != count or max(used, default=0) >= count:
            raise TileloomError(
                f"it needs terrains below {count}, and a kind in `becomes` for each"
            )
        return self

    @property
    def reach(self) -> int:
        return self.drawable.reach + 1

    @property
    def kinds(self) -> Sequence[Kind]:
        return self.becomes

    def prepare(self, context: Context) -> _Tables:
        ground, surface = np.full((2, 256), _NONE, dtype=np.uint8)
        for name, terrain in self.ground_terrains.items():
            ground[context.kind(name)] = terrain
        for name, terrain in self.surface_terrains.items():
            surface[context.surface(name)] = terrain
        becomes = np.array([context.kind(kind.name) for kind in self.becomes], dtype=np.uint8)
        return _Tables(Rules(self.drawable), ground, surface, becomes)

    def apply(self, area: Area) -> None:
        tables: _Tables = area.context.prepared
        terrains, on_top = tables.ground.take(area["ground"]), tables.surface.take(area["surface"])
        foreign, covered = terrains == _NONE, on_top != _NONE
        terrains[foreign] = 0
        np.copyto(terrains, on_top, where=covered)
        walkable, reserved = area.context.kinds.walkable, area["reserved"]
        # A verge or doorstep gives way, so that the river or wall beside it need not.
        is_open = walkable.take(area["ground"])
        verge = is_open & _near((area["surface"] != 0) | (reserved & ~is_open))
        spared = (reserved & ~verge) | foreign | covered
        for rect in self.handmade:
            if (shared := rect & area.rect).area:
                spared[shared.within(area.rect)] = True
        repaired = tables.rules.repaired(terrains, spared, area.rect.x, area.rect.y)
        changed = np.nonzero(repaired != terrains)
        kinds, before = tables.becomes[repaired[changed]], area["ground"][changed]
        area["ground"][changed] = np.where(reserved[changed] & ~walkable[kinds], before, kinds)

    def undrawable(self, stage: Map) -> int:
        """How many tiles of a map it would have to change for the tileset to draw it."""
        ground, on_top = self.ground_terrains, self.surface_terrains
        table = [
            on_top.get(t.surface or "", ground.get(t.ground or "", _NONE)) for t in stage.palette
        ]
        terrains = np.array(table, dtype=np.uint8).take(stage.symbols())
        foreign = terrains == _NONE
        terrains[foreign] = 0
        repaired = Rules(self.drawable).repaired(terrains, foreign, stage.x, stage.y)
        return int(np.count_nonzero(repaired != terrains))


def _near(tiles: Mask) -> Mask:
    around = np.pad(tiles, 1)
    rows = around[:-2] | around[1:-1] | around[2:]
    return rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]
