"""The nearest thing of a name."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from tileloom.core.errors import TileloomError, quote, real, unknown, whole
from tileloom.core.noise import DiscreteNoise
from tileloom.core.rect import EVERYWHERE, MAX_COORDINATE, Rect
from tileloom.engine.context import Context
from tileloom.engine.features import Marker
from tileloom.engine.stage import Stage
from tileloom.generators.places import Entrances, Towns

if TYPE_CHECKING:
    from tileloom.world.world import World

SEARCH_RADIUS = 2048
MAX_SEARCH_RADIUS = 8192

Point = tuple[int, int]
_Stage = TypeVar("_Stage", bound=Stage)

_PIECE = 256


def find(world: "World", kind: str, near: Point, radius: int) -> Marker | None:
    """Search outwards piece by piece, until no piece left could hold anything nearer."""
    x, y = checked_point("near", near)
    radius = whole("radius", radius, 0, MAX_SEARCH_RADIUS)
    look = _finder(world, kind)
    best, limit = None, radius * radius

    def rank(marker: Marker) -> tuple[int, int, int]:
        return (marker.x - x) ** 2 + (marker.y - y) ** 2, marker.y, marker.x

    for distance, piece in pieces_around(world, (x, y), radius):
        if distance > limit:
            break
        for marker in look(piece, (x, y)):
            if rank(marker)[0] <= limit and (best is None or rank(marker) < rank(best)):
                best, limit = marker, rank(marker)[0]
    return best


def checked_point(name: str, point: Point | Marker) -> Point:
    """Take `(x, y)`, or a marker. A position between whole numbers stands for its tile."""
    match point:
        case [str(), column, row, _]:  # A marker, or the list that `world.data` keeps of one.
            point = column, row
    if not isinstance(point, tuple | list | np.ndarray) or len(point) != 2:
        raise TileloomError(f"{name} must be (x, y), got {quote(point)}")
    x, y = (math.floor(real(name, number, -MAX_COORDINATE, MAX_COORDINATE)) for number in point)
    return x, y


def on_map(world: "World", rect: Rect) -> Rect:
    return rect & (world.bounds or EVERYWHERE)


def pieces_around(world: "World", centre: Point, radius: int) -> list[tuple[int, Rect]]:
    """The map within `radius` in pieces, nearest first, each after its squared distance."""
    x, y = centre
    searched, pieces = on_map(world, Rect(x, y, 1, 1).grown(radius)), []
    # The centre is in the middle of a piece, which is often the only one needed.
    left, top = x - _PIECE // 2, y - _PIECE // 2
    for col, row in Rect(0, 0, 1, 1).grown(radius // _PIECE + 1).points():
        piece = Rect(left + col * _PIECE, top + row * _PIECE, _PIECE, _PIECE) & searched
        if piece.area:
            dx = max(piece.x - x, x - piece.right + 1, 0)
            dy = max(piece.y - y, y - piece.bottom + 1, 0)
            pieces.append((dx * dx + dy * dy, piece))
    return sorted(pieces)


def stages_of(world: "World", sort: type[_Stage]) -> Iterator[tuple[_Stage, Context]]:
    for step in world._pipeline.steps:
        if isinstance(step.stage, sort):
            yield step.stage, step.context


def _finder(world: "World", kind: str) -> Callable[[Rect, Point], list[Marker]]:
    """The quickest way to list a piece's candidates."""
    planners: list[tuple[Towns | Entrances, Context]]
    planners = [*stages_of(world, Towns), *stages_of(world, Entrances)]
    if planned := [(stage, context) for stage, context in planners if stage.marker == kind]:
        return lambda piece, _: [
            Marker(kind, x, y, int(DiscreteNoise(context.seed.derive(kind)).at(x, y)))
            for stage, context in planned
            for x, y in stage.places(context, piece)
        ]
    names = {layer: world._pipeline.labels(layer) for layer in world._pipeline.dtypes}
    values = {layer: list(names[layer]).index(kind) for layer in names if kind in names[layer]}
    marking = sum("markers" in step.writes for step in world._pipeline.steps)
    if not values and marking == len(planners):  # Any other stage may make markers of any name.
        markers = [stage.marker for stage, _ in planners]
        known = [*markers, *(name for layer in names.values() for name in layer)]
        raise unknown("marker, kind or biome", kind, dict.fromkeys(known))
    return partial(_read, world, kind, values)


def _read(
    world: "World", kind: str, values: dict[str, int], piece: Rect, near: Point
) -> list[Marker]:
    """The piece's markers of that name, and then its nearest such tile in each layer."""
    patch = world.read(*piece)
    found = [marker for marker in patch.markers if marker.kind == kind]
    for layer, value in values.items():
        rows, cols = np.nonzero(patch.layers[layer] == value)
        if len(rows):
            x, y = cols + piece.x, rows + piece.y
            nearest = (np.square(x - near[0]) + np.square(y - near[1])).argmin()
            found.append(Marker(kind, int(x[nearest]), int(y[nearest]), 0))
    return found
