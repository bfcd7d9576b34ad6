"""Roads from town to town, around what cannot be crossed and over rivers."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tileloom.core.arrays import Ints, Mask
from tileloom.core.errors import TileloomError, quote
from tileloom.core.noise import DiscreteNoise, PerlinNoise
from tileloom.core.rect import Rect
from tileloom.engine.area import Area
from tileloom.engine.context import Context
from tileloom.engine.kinds import Name
from tileloom.engine.model import Share
from tileloom.engine.plan import Plan
from tileloom.engine.preview import draw_dots
from tileloom.engine.stage import Stage
from tileloom.generators.places.layout import Town
from tileloom.generators.places.network import BLOCK, STEP_COST, UNREACHED, Network
from tileloom.generators.places.shires import (
    FURTHEST_PREVIEW,
    MARGIN,
    Going,
    Survey,
    covered,
    in_shires,
    inside,
    neighbours,
    shire_plan,
    shire_rect,
    size_of,
)
from tileloom.generators.places.streets import Plot

EFFORT = 6
"""Of a block of ordinary land."""
TILE_COST = EFFORT * STEP_COST / BLOCK
"""About what a tile of road costs."""

# In tiles of road: roads leave by a main street unless another saves this much.
_SIDE_STREET = 24
_LOOSE_END = 48
_BRUSH = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])


class Road(NamedTuple):
    """A stretch two tiles wide."""

    points: Ints
    """Rows of `(x, y)`, each the top-left of 2x2 tiles of road."""
    bridge: Mask
    """Which of the points are on a bridge."""


class ShireRoads(NamedTuple):
    """A shire's roads, and what a later stage needs to add to them."""

    rect: Rect
    """What the network's positions count from."""
    roads: list[Road]
    loose_ends: list[tuple[int, int]]
    """Where roads that came in from a neighbour end, having found no town."""
    towns: list[Town]
    network: Network | None
    """Its first owners are `towns`. There is none if the shire has no town and no gate."""


class Roads(Stage):
    """Join the towns of an earlier stage. The plan of its name lists each shire's `Road`s."""

    towns: Name = "towns"
    """The name of that stage. Roads keep to its `land`, and bridge its `rivers`."""
    links: Share = 0.6
    """About the share of neighbouring towns to join, the nearest first."""
    winding: Share = 0.7
    kind: Name = "road"
    bridge: Name = "bridge"

    writes: ClassVar = ("surface", "reserved")

    @property
    def surfaces(self) -> Sequence[str]:
        return self.kind, self.bridge

    def prepare(self, context: Context) -> PerlinNoise:
        check_stage(context, "towns", self.towns, "survey")
        return PerlinNoise(context.seed)

    def plans(self, context: Context) -> Mapping[str, Plan[Any]]:
        size = size_of(context.plan(self.towns))
        return {
            f"{self.name} network": shire_plan(self._roads, size),
            self.name: shire_plan(self._stretches, size),
        }

    def apply(self, area: Area) -> None:
        shires = in_shires(area.context.plan(f"{self.name} network"), area.rect)
        for shire in shires:
            stamp_roads(area, shire.rect.grown(-MARGIN), shire.roads, self.kind, self.bridge)

    def preview(self, area: Area) -> None:
        if area.stride <= FURTHEST_PREVIEW:
            for shire in in_shires(area.context.plan(f"{self.name} network"), covered(area)):
                sketch_roads(area, shire.roads, self.kind)

    def _stretches(self, context: Context, col: int, row: int) -> list[Road]:
        shire: ShireRoads = context.plan(f"{self.name} network").region(col, row)
        return shire.roads

    def _roads(self, context: Context, col: int, row: int) -> ShireRoads:
        towns: list[Town] = context.plan(self.towns).region(col, row)
        rect, going = context.plan(f"{self.towns} survey").region(col, row)
        going = going.copy()
        for town in towns:
            seen = town.rect & rect
            plots, under = town.plots[seen.within(town.rect)], going[seen.within(rect)]
            np.minimum(under, Going.OPEN.value, out=under, where=plots != 0)
            under[plots > Plot.SQUARE.value] = Going.BLOCKED
        gates = list(self._gates(context, Survey(rect, going), col, row))
        if not (towns or gates):
            return ShireRoads(rect, [], [], towns, None)

        side = rect.w // BLOCK
        noise = context.prepared.grid(rect.x, rect.y, side, side, stride=BLOCK, scale=0.03)
        efforts = np.maximum(EFFORT * (1 + 3 * self.winding * noise), 2).astype(np.int64)
        efforts += EFFORT * (going[1::BLOCK, 1::BLOCK] == Going.OPEN.value)
        network = Network.over(going, efforts, MARGIN // BLOCK)
        roads, ends = _connect(network, towns, gates, np.array(rect[:2]))
        return ShireRoads(rect, roads, ends, towns, network)

    def _gates(
        self, context: Context, survey: Survey, col: int, row: int
    ) -> Iterator[tuple[int, int, int]]:
        """The block inside each of the shire's gates, and the point where the road crosses."""
        hopes = context.plan(f"{self.towns} hopes")
        size, dice = size_of(hopes), DiscreteNoise(context.seed)
        if not hopes.region(col, row)[2]:
            return
        others = neighbours(col, row)
        # The sums of two neighbours' places are the same from either side, and name their border.
        sums = (
            np.array([shire_rect(*other, size)[:2] for other in others])
            + shire_rect(col, row, size)[:2]
        )
        for other, luck in zip(others, dice.fractions(*sums.T).tolist(), strict=True):
            first, second = sorted([(row, col), other[::-1]])
            (x0, y0, one), (x1, y1, two) = hopes.region(*first[::-1]), hopes.region(*second[::-1])
            length = math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2) / size
            if not (one and two) or self.links <= min(max(length - 1.1 + luck, 0), 0.999):
                continue
            shire, beyond = shire_rect(col, row, size), shire_rect(*other, size)
            strip = shire.grown(MARGIN) & beyond.grown(MARGIN)
            flat = survey.going[strip.within(survey.rect)] == Going.FLAT.value
            if other[1] == row:
                x = strip.x + MARGIN - 1
                y = _crossing(flat.T, y0 + (y1 - y0) * (x - x0) // max(x1 - x0, 1) - strip.y)
                point = None if y is None else (x, strip.y + y)
            else:
                y = strip.y + MARGIN - 1
                x = _crossing(flat, x0 + (x1 - x0) * (y - y0) // max(y1 - y0, 1) - strip.x)
                point = None if x is None else (strip.x + x, y)
            if point:
                x, y = point[0] - survey.rect.x, point[1] - survey.rect.y
                across, down = (min(max(at, MARGIN), MARGIN + size - 1) // BLOCK for at in (x, y))
                yield down * (survey.rect.w // BLOCK) + across, x, y


def _crossing(flat: Mask, wish: int) -> int | None:
    """The place nearest `wish` at which a strip along a border is flat from side to side."""
    clear = flat.all(axis=0).reshape(-1, BLOCK).all(axis=1)
    # Off the corners, where two gates could meet, and with a block to spare on either side.
    blocks = np.flatnonzero(clear[4:-6] & clear[5:-5] & clear[6:-4]) + 5
    places = blocks * BLOCK + 1
    return int(places[abs(places - wish).argmin()]) if len(places) else None


def _connect(
    network: Network, towns: list[Town], gates: list[tuple[int, int, int]], origin: Ints
) -> tuple[list[Road], list[tuple[int, int]]]:
    """Join every gate and town to the nearest road that it can reach, cheapest first."""
    roads, loose_ends = [], []

    def build(block: int, end: tuple[int, int]) -> None:
        points, bridge = network.road_to(block, end)
        roads.append(Road(points + origin, bridge))
        network.extend(points, network.owners.item(block))

    for owner, town in enumerate(towns):
        corners = town.corners[:, :2] - origin
        usable = network.usable(corners)
        corners, main = corners[usable], town.corners[usable, 2]
        blocks = network.blocks_of(corners)
        if len(blocks) and network.costs[blocks].min() < UNREACHED:
            nearest = network.costs[blocks].argmin()
            owner = network.owners.item(blocks[nearest])
            build(int(blocks[nearest]), tuple(corners[nearest]))
        network.extend(corners, owner, (1 - main) * int(_SIDE_STREET * TILE_COST))

    owner = len(towns)
    while gates:
        gate = min(gates, key=lambda gate: network.costs.item(gate[0]))
        gates.remove(gate)
        block, x, y = gate
        if network.costs[block] < UNREACHED:
            build(block, (x, y))
            continue
        owner += 1
        network.extend(np.array([network.middle_of(block)]), owner)
        network.anchors[block] = x, y
        if all(network.costs[other] == UNREACHED for other, _, _ in gates):
            astray = abs(network.costs - int(_LOOSE_END * TILE_COST))
            block = int(np.where(network.owners == owner, astray, UNREACHED).argmin())
            build(block, network.middle_of(block))
            x, y = roads[-1].points[0].tolist()
            loose_ends.append((x, y))
    return roads, loose_ends


def check_stage(context: Context, parameter: str, name: str, plan: str) -> None:
    """Refuse a name that is not that of an earlier stage of the right type."""
    if f"{name} {plan}" not in context.plans:
        raise TileloomError(
            f"{parameter}: no earlier `{parameter}` stage is named {quote(name)}; put one first"
        )


def stamp_roads(area: Area, shire: Rect, roads: list[Road], kind: str, bridge: str) -> None:
    """Lay a shire's roads where there is no street yet, and reserve them and their verges."""
    if not roads:
        return
    rect, surface = area.rect, area["surface"]
    points, bridged = (np.concatenate(column) for column in zip(*roads, strict=True))
    near = inside(rect.grown(2), *points.T)
    if not near.any():
        return
    points, bridged = points[near], bridged[near]
    for name, chosen in (bridge, points[bridged]), (kind, points):
        rows, cols = _tiles(chosen, _BRUSH, rect, shire)
        bare = surface[rows, cols] == 0
        surface[rows[bare], cols[bare]] = area.surface(name)
    area["reserved"][_tiles(points, np.vstack([_BRUSH, 3 * _BRUSH - 1]), rect, shire)] = True


def _tiles(points: Ints, brush: Ints, rect: Rect, shire: Rect) -> tuple[Ints, Ints]:
    """The rows and columns of `rect` that a brush covers within a shire."""
    x, y = (points[:, np.newaxis] + brush).reshape(-1, 2).T
    kept = inside(rect & shire, x, y)
    return y[kept] - rect.y, x[kept] - rect.x


def sketch_roads(area: Area, roads: list[Road], kind: str) -> None:
    if roads:
        points = np.concatenate([road.points for road in roads])
        draw_dots(area, "surface", area.surface(kind), *points.T)
