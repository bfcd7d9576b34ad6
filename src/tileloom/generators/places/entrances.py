"""Ways down into dungeons, each with a path to a road."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pydantic

from tileloom.core.arrays import Mask
from tileloom.core.errors import about
from tileloom.core.noise import DiscreteNoise
from tileloom.core.rect import Rect
from tileloom.engine.area import Area
from tileloom.engine.context import Context
from tileloom.engine.kinds import Name
from tileloom.engine.model import ParameterError, Share
from tileloom.engine.plan import Plan, Regions
from tileloom.engine.preview import draw_dots
from tileloom.engine.stage import Stage
from tileloom.generators.dungeon.config import DungeonConfig, checked_size
from tileloom.generators.dungeon.stage import FloorSpawns
from tileloom.generators.landscape.formula import Formula
from tileloom.generators.landscape.probe import Probe, check_fields
from tileloom.generators.places.approaches import DungeonEntrance, joined, pinned, surroundings
from tileloom.generators.places.courses import BLOCK
from tileloom.generators.places.network import BORDER, TILE_COST
from tileloom.generators.places.paving import sketch_roads, stamp_roads
from tileloom.generators.places.pins import MAX_PINS, EntrancePin, MarkerKind, check_pins
from tileloom.generators.places.roads import (
    ShireRoads,
    check_stage,
)
from tileloom.generators.places.shires import (
    FURTHEST_PREVIEW,
    covered,
    inside,
    shire_at,
    shire_plan,
    shire_rect,
    size_of,
)
from tileloom.generators.scatter import MarkerProps

MAX_FLOORS = 100

# How many of a shire's best places are tried against `where`.
_TRIED = 64
_CLEARING = 2
_WATERS = "water", "deep_water"


class Entrances(Stage):
    """Dungeon entrances off the roads of an earlier stage; `World.enter` gives their floors."""

    roads: Name = "roads"
    """The name of that stage."""
    chance: Share = 0.8
    """The share of shires with roads that have an entrance."""
    where: Formula | None = None
    path_length: int = pydantic.Field(default=36, ge=8, le=256)
    """About how far from a road they lie, in tiles."""
    pins: Sequence[EntrancePin] = pydantic.Field(default=(), max_length=MAX_PINS)
    """Entrances at chosen places."""
    marker: MarkerKind = "dungeon"
    kind: Name = "entrance"
    path_kind: Name = "road"
    bridge_kind: Name = "bridge"

    min_floors: int = pydantic.Field(default=2, ge=1, le=MAX_FLOORS)
    max_floors: int = pydantic.Field(default=5, ge=1, le=MAX_FLOORS)
    width: int = 80
    """With `height`, the size of each floor."""
    height: int = 50
    layout: DungeonConfig = pydantic.Field(default_factory=DungeonConfig)
    spawns: Sequence[FloorSpawns] = pydantic.Field(default=(), max_length=64)
    marker_props: MarkerProps | None = None
    """A last stage for each floor, which shows what is spawned there."""

    reads: ClassVar = ("ground",)
    writes: ClassVar = ("surface", "reserved", "markers")

    @pydantic.model_validator(mode="after")
    def _floors_can_be_dug(self) -> Self:
        if self.max_floors < self.min_floors:
            problem = f"must be at least min_floors = {self.min_floors}, got {self.max_floors}"
            raise ParameterError("max_floors", problem)
        with about("width and height"):
            checked_size(self.width, self.height, self.layout)
        return self

    @property
    def surfaces(self) -> Sequence[str]:
        return self.kind, self.path_kind, self.bridge_kind

    def prepare(self, context: Context) -> None:
        check_stage(context, "roads", self.roads, "network")
        check_fields(context, self.where)
        check_pins(context, self.pins)

    def plans(self, context: Context) -> Mapping[str, Plan[Any]]:
        return {self.name: shire_plan(self._entrances, size_of(context.plan(self.roads)))}

    def apply(self, area: Area) -> None:
        rect = area.rect
        entrances = self.entrances_in(area.context, rect)
        for building in (building for entrance in entrances for building in entrance.razed):
            area["surface"][(building & rect).within(rect)] = 0
            markers = area["markers"]
            area["markers"] = markers[~inside(building, markers["x"], markers["y"])]
        self._lay_paths(area, entrances)
        for x, y, *_ in entrances:
            area["reserved"][(Rect(x, y, 1, 1).grown(_CLEARING) & rect).within(rect)] = True
            if rect.contains(x, y):
                area["surface"][y - rect.y, x - rect.x] = area.surface(self.kind)
                area.add_markers(self.marker, x, y)

    def preview(self, area: Area) -> None:
        if area.stride <= FURTHEST_PREVIEW:
            for x, y, path, *_ in self.entrances_in(area.context, covered(area)):
                sketch_roads(area, [path] if path else [], self.path_kind)
                draw_dots(area, "surface", area.surface(self.kind), x, y, 1)

    def entrances_in(self, context: Context, rect: Rect) -> list[DungeonEntrance]:
        """The entrances of the shires that `rect` touches, and pins whose paths may come to it."""
        plan, size = context.plan(self.name), size_of(context.plan(self.name))
        shires = plan.plan.touching(rect)
        for pin in self.pins:
            if (surroundings(pin.x, pin.y, size) & rect).area:
                shires.append(shire_at(pin.x, pin.y, size))
        return [each for shire in sorted(set(shires)) for each in plan.region(*shire)]

    def places(self, context: Context, rect: Rect) -> list[tuple[int, int]]:
        """The stage's markers in `rect`, found without reading a tile."""
        return [(x, y) for x, y, *_ in self.entrances_in(context, rect) if rect.contains(x, y)]

    def _lay_paths(self, area: Area, entrances: list[DungeonEntrance]) -> None:
        pins = {(pin.x, pin.y) for pin in self.pins}
        paths = [path for x, y, path, *_ in entrances if path and (x, y) not in pins]
        stamp_roads(area, paths, self.path_kind, self.bridge_kind)
        if forced := [path for x, y, path, *_ in entrances if path and (x, y) in pins]:
            # A plan cannot tell sea from rock, so a pin's path learns only here what it crosses.
            waters = [area.kind(name) for name in _WATERS if name in area.context.kinds]
            open_water = np.isin(area["ground"], waters) & (area["surface"] == 0)
            stamp_roads(area, forced, self.path_kind, self.bridge_kind)
            area["surface"][open_water & (area["surface"] != 0)] = area.surface(self.bridge_kind)

    def _entrances(self, context: Context, col: int, row: int) -> list[DungeonEntrance]:
        plan: Regions[ShireRoads] = context.plan(f"{self.roads} network")
        shire, own = plan.region(col, row), shire_rect(col, row, size_of(plan))
        found = [
            DungeonEntrance(x, y - 1, None, None)
            for x, y in (shire.loose_ends if self.chance else ())
            if not self.where or Probe(np.array(x), np.array(y - 1)).holds(context, self.where)
        ]
        if pins := [pin for pin in self.pins if own.contains(pin.x, pin.y)]:
            return [*(pinned(plan, shire, pin.x, pin.y) for pin in pins), *found]
        if (shire.towns or shire.roads) and context.rng(col, row).chance(self.chance):
            found += self._off_road(context, shire)
        return found

    def _off_road(self, context: Context, shire: ShireRoads) -> list[DungeonEntrance]:
        """One entrance, away from the towns, and for choice with something solid behind it."""
        network = shire.network
        side, rect = network.side, network.rect
        lengths = network.costs / TILE_COST
        blocks = np.flatnonzero(
            (lengths > self.path_length / 2)
            & (lengths < self.path_length * 2)
            & (network.previous >= np.arange(side * side) - 1)  # A path arrives at the front.
        )
        rows, cols = np.divmod(blocks, side)
        x, y = rect.x + cols * BLOCK + 1, rect.y + rows * BLOCK
        edge = BORDER + 1
        fits: Mask = (np.minimum(rows, cols) > edge) & (np.maximum(rows, cols) < side - 1 - edge)
        for town in shire.towns:
            fits &= np.maximum(abs(x - town.x), abs(y - town.y)) > town.rect.w // 2 + BLOCK
        for end_x, end_y in shire.loose_ends:
            fits &= np.maximum(abs(x - end_x), abs(y - end_y)) > 2 * self.path_length
        blocks, x, y = blocks[fits], x[fits], y[fits]
        merit = DiscreteNoise(context.seed).fractions(x, y) + (network.efforts[blocks - side] == 0)
        best = np.argsort(-merit, kind="stable")[:_TRIED]
        # A few steep blocks cost as much as a long path, but would leave it at the roadside.
        for road in shire.roads:
            dx, dy = road.points[::BLOCK, :1] - x[best], road.points[::BLOCK, 1:] - y[best]
            best = best[np.maximum(abs(dx), abs(dy)).min(axis=0) > self.path_length // 3]
        if self.where and len(best):
            best = best[Probe(x[best], y[best]).holds(context, self.where)]
        return [
            joined(shire, int(blocks[index]), int(x[index]), int(y[index])) for index in best[:1]
        ]
