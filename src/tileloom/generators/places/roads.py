"""Roads from town to town, around what cannot be crossed and over rivers."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tileloom.core.arrays import Bytes, Ints
from tileloom.core.errors import TileloomError, quote
from tileloom.core.noise import DiscreteNoise, PerlinNoise
from tileloom.core.rect import Rect
from tileloom.engine.area import Area
from tileloom.engine.context import Context
from tileloom.engine.kinds import Name
from tileloom.engine.model import Share
from tileloom.engine.plan import Plan
from tileloom.engine.stage import Stage
from tileloom.generators.places.courses import BLOCK
from tileloom.generators.places.gates import gates_of
from tileloom.generators.places.layout import Town
from tileloom.generators.places.network import STEP_COST, UNREACHED, Network
from tileloom.generators.places.paving import RoadStretch, sketch_roads, stamp_roads
from tileloom.generators.places.shires import (
    FURTHEST_PREVIEW,
    MARGIN,
    Going,
    Survey,
    shire_plan,
    size_of,
)
from tileloom.generators.places.streets import TownPlot

WINDING = 0.7
EFFORT = 6
"""Of a block of ordinary land."""
TILE_COST = EFFORT * STEP_COST / BLOCK
"""About what a tile of road costs."""

# In tiles of road: roads leave by a main street unless another saves this much.
_SIDE_STREET = 24
_LOOSE_END = 48
_SHY_BLOCKS = 5


class ShireRoads(NamedTuple):
    """A shire's roads, and what a later stage needs to add to them."""

    rect: Rect
    """What the network's positions count from."""
    roads: list[RoadStretch]
    loose_ends: list[tuple[int, int]]
    """Where roads that came in from a neighbour end, having found no town."""
    towns: list[Town]
    going: Bytes
    """The `Going` of each tile of `rect`, once the towns stand."""
    network: Network | None
    """Its first owners are `towns`. There is none if the shire has no town and no gate."""


class Roads(Stage):
    """Join the towns of an earlier stage. The plan of its name lists `RoadStretch`es by shire."""

    towns: Name = "towns"
    """The name of that stage. Roads keep to its `land`, and bridge its `rivers`."""
    links: Share = 0.8
    """About the share of neighbouring towns to join, the nearest first."""
    winding: Share = WINDING
    kind: Name = "road"
    bridge_kind: Name = "bridge"

    writes: ClassVar = ("surface", "reserved")

    @property
    def surfaces(self) -> Sequence[str]:
        return self.kind, self.bridge_kind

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
        shires = area.plan(self.name)
        stamp_roads(area, [road for roads in shires for road in roads], self.kind, self.bridge_kind)

    def preview(self, area: Area) -> None:
        if area.stride <= FURTHEST_PREVIEW:
            for roads in area.plan(self.name):
                sketch_roads(area, roads, self.kind)

    def _stretches(self, context: Context, col: int, row: int) -> list[RoadStretch]:
        shire: ShireRoads = context.plan(f"{self.name} network").region(col, row)
        return shire.roads

    def _roads(self, context: Context, col: int, row: int) -> ShireRoads:
        towns: list[Town] = context.plan(self.towns).region(col, row)
        rect, going = context.plan(f"{self.towns} survey").region(col, row)
        going = going.copy() if towns else going
        for town in towns:
            seen = town.rect & rect
            plots, under = town.plots[seen.within(town.rect)], going[seen.within(rect)]
            np.minimum(under, Going.OPEN.value, out=under, where=plots != 0)
            under[plots > TownPlot.SQUARE.value] = Going.BLOCKED
        hopes, dice = context.plan(f"{self.towns} hopes").region, DiscreteNoise(context.seed)
        gates = list(gates_of(col, row, Survey(rect, going), hopes, dice, self.links))
        if not (towns or gates):
            return ShireRoads(rect, [], [], towns, going, None)

        network = empty_network(Survey(rect, going), towns, context.prepared, self.winding)
        roads, ends = _connect(network, towns, gates, np.array(rect[:2]))
        return ShireRoads(rect, roads, ends, towns, going, network)


def empty_network(survey: Survey, towns: list[Town], noise: PerlinNoise, winding: float) -> Network:
    """A square of land as roads see it, up to `MARGIN` from its edge."""
    rect, going = survey
    side = rect.w // BLOCK
    bumps = noise.grid(rect.x, rect.y, side, side, stride=BLOCK, scale=0.026, octaves=1)
    efforts = np.maximum(EFFORT * (1 + 5 * winding * bumps), 2).astype(np.int64)
    efforts += EFFORT * (going[1::BLOCK, 1::BLOCK] == Going.OPEN.value)
    # Or roads would run along the border.
    from_edge = np.minimum(np.arange(side), np.arange(side)[::-1]) - MARGIN // BLOCK
    shyness = 2 * np.maximum(_SHY_BLOCKS - from_edge, 0)
    efforts += shyness + shyness[:, np.newaxis]
    for town in towns:  # Through a town, the streets serve.
        streets = Rect(town.x - rect.x, town.y - rect.y, 1, 1).grown(town.radius * 2 // 3)
        blocks = Rect(0, 0, side, side)
        efforts[(streets.coarse(BLOCK) & blocks).within(blocks)] += 3 * EFFORT
    return Network.over(going, efforts)


def _connect(
    network: Network, towns: list[Town], crossings: list[tuple[int, int]], origin: Ints
) -> tuple[list[RoadStretch], list[tuple[int, int]]]:
    """Join every gate and town to the nearest road that it can reach, cheapest first."""
    roads, loose_ends = [], []
    left, top = origin.tolist()
    gates = [(network.gateway(x - left, y - top), x - left, y - top) for x, y in crossings]

    def build(block: int, end: tuple[int, int]) -> None:
        points, bridge = network.road_to(block, end)
        roads.append(RoadStretch(points + origin, bridge))
        network.extend(points[network.usable(points)], network.owners.item(block))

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
