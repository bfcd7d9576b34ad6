"""Where a game starts."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from tileloom.core.arrays import Bytes
from tileloom.core.errors import TileloomError
from tileloom.core.groups import find_groups
from tileloom.core.rect import Rect
from tileloom.engine.context import Context
from tileloom.generators.dungeon import Dungeon
from tileloom.generators.landscape.probe import Probe
from tileloom.generators.places import Entrances, Town, TownPlot, Towns
from tileloom.generators.places.shires import (
    Going,
    inside,
    over_squares,
    shire_at,
    shire_rect,
    shires_touching,
)
from tileloom.world.travel.search import (
    MAX_SEARCH_RADIUS,
    Point,
    find,
    on_map,
    pieces_around,
    stages_of,
)

if TYPE_CHECKING:
    from tileloom.world.world import World

# The best of this many towns is chosen, from at most so many shires.
_RIVALS, _SHIRES = 8, 64
# In shires, each way. A wider look is taken only if the one before found too few.
_LOOKS = (3, 12, 48, 192)
_SOUNDINGS = 256
_VIEW = Rect(-60, -34, 120, 68)

_NEARBY, _FURTHEST = 384, 2**16
_GLIMPSE = 64
_ROOMY = 1024


def spawn(world: "World") -> Point:
    """Chosen on the generated tiles, so that only an edit of that very tile moves it."""
    home, generated = world.bounds.centre if world.bounds else (0, 0), world.recipe.stages[-1].name
    sites = chain(_town_centres(world, home), _stairs(world, home))
    start = next((site for site in sites if _can_stand(world, site, generated)), None)
    start = start or _open_ground(world, home, generated)
    if not (start and _can_stand(world, start, None)):
        start = _open_ground(world, start or home, None)
    if start is None:
        raise TileloomError(
            f"found no walkable tile to spawn on, around {home[0]},{home[1]} or far from it; "
            "give the recipe more land, or choose a place yourself"
        )
    return start


def _can_stand(world: "World", tile: Point, until: str | None) -> bool:
    return bool(world.read(*tile, 1, 1, until=until).walkable.item())


def _town_centres(world: "World", home: Point) -> Iterator[Point]:
    """Pinned towns, and then the best of those near `home`."""
    for stage, context in stages_of(world, Towns):
        yield from ((pin.x, pin.y) for pin in stage.pins)
        for shires in _likely_shires, _islands:
            yield from _best_towns(world, stage, context, shires(world, stage, context, home))


def _best_towns(
    world: "World", stage: Towns, context: Context, shires: Iterator[Point]
) -> list[Point]:
    rivals, delving = [], 0
    for col, row in islice(shires, _SHIRES):
        shire = shire_rect(col, row, stage.spacing)
        for town in context.plan(stage.name).region(col, row):
            has_dungeon = any(
                entrance.town == (town.x, town.y)
                for entrances, theirs in stages_of(world, Entrances)
                for entrance in entrances.entrances_in(theirs, shire)
            )
            survey = context.plan(f"{stage.name} survey").region(col, row)
            view = _VIEW._replace(x=town.x + _VIEW.x, y=town.y + _VIEW.y) & survey.rect
            charm = _charm(town, survey.going[view.within(survey.rect)])
            rivals.append((not has_dungeon, -charm, town.x, town.y))
            delving += has_dungeon
        if delving >= _RIVALS:
            break
    return [(x, y) for _, _, x, y in sorted(rivals)]


def _likely_shires(world: "World", stage: Towns, context: Context, home: Point) -> Iterator[Point]:
    """Shires whose fields promise a town, nearest first. This crosses an ocean at a glance."""
    if world.bounds and max(world.bounds[2:]) <= 4 * stage.spacing:
        yield from shires_touching(world.bounds, stage.spacing)
        return
    col, row = shire_at(*home, stage.spacing)
    seen = -1
    for look in _LOOKS:
        # The widest looks skip shires, so that none takes long.
        rows, cols = np.mgrid[-look : look + 1 : 1 + look // 48, -look : look + 1 : 1 + look // 48]
        new = np.maximum(abs(cols), abs(rows)) > seen
        cols, rows, seen = cols[new] + col, rows[new] + row, look
        x, y, likely = stage.hopes(context, cols, rows)
        likely &= stage.suits(context, Probe(x, y)) >= Going.FLAT
        if world.bounds:
            likely &= inside(world.bounds, x, y)
        order = np.argsort(np.square(x - home[0]) + np.square(y - home[1]), kind="stable")
        order = order[likely[order]]
        yield from zip(cols[order].tolist(), rows[order].tolist(), strict=True)


def _islands(world: "World", stage: Towns, context: Context, home: Point) -> Iterator[Point]:
    """Shires with any flat land at a closer look, nearest first, for a map that is mostly sea."""
    rect = on_map(world, Rect(*home, 1, 1).grown(MAX_SEARCH_RADIUS))
    stride = max(rect.w, rect.h) // _SOUNDINGS + 1
    probe = Probe.on_grid(Rect(rect.x, rect.y, rect.w // stride + 1, rect.h // stride + 1), stride)
    rows, cols = np.nonzero(stage.suits(context, probe) >= Going.FLAT)
    x, y = rect.x + cols * stride, rect.y + rows * stride
    order = np.argsort(np.square(x - home[0]) + np.square(y - home[1]), kind="stable")
    cols, rows = shire_at(x[order], y[order], stage.spacing)
    yield from dict.fromkeys(zip(cols.tolist(), rows.tolist(), strict=True))


def _charm(town: Town, view: Bytes) -> float:
    """A town of some size is best, with a river, a bridge, and a shore or cliffs in view."""
    blocked, river = (np.count_nonzero(view == going) for going in (Going.BLOCKED, Going.RIVER))
    bridged = bool((town.plots == TownPlot.BRIDGE.value).any())
    return min(len(town.doors) / 12, 2) + min(river / 200, 1) + min(blocked / 800, 1) + bridged


def _stairs(world: "World", home: Point) -> Iterator[Point]:
    for stage, _ in stages_of(world, Dungeon):
        radius = max(world.bounds[2:]) if world.bounds else 2 * stage.region_size
        if stairs := find(world, "stairs_up", home, min(radius, MAX_SEARCH_RADIUS)):
            yield stairs.x, stairs.y


def _open_ground(world: "World", home: Point, until: str | None) -> Point | None:
    """A tile of the first roomy walkable area found, or else of the largest."""
    most, best = 0, None
    for window in _windows(world, home):
        groups = find_groups(world.read(*window, until=until).walkable)
        if len(groups.sizes) and (size := int(groups.sizes.max())) > most:
            area = groups.labels() == groups.sizes.argmax()
            clear = over_squares(np.minimum, np.pad(area, 2), 5)
            rows, cols = np.nonzero(clear if clear.any() else area)
            x, y = cols + window.x, rows + window.y
            nearest = (np.square(x - home[0]) + np.square(y - home[1])).argmin()
            most, best = size, (int(x[nearest]), int(y[nearest]))
        if most >= _ROOMY:
            break
    return best


def _windows(world: "World", home: Point) -> Iterator[Rect]:
    """Everything near `home`, and then glimpses in eight directions, ever further out."""
    yield from (piece for _, piece in pieces_around(world, home, _NEARBY - 1))
    distance = _NEARBY
    while distance <= _FURTHEST:
        for dx, dy in Rect(-1, -1, 3, 3).points():
            glimpse = Rect(home[0] + dx * distance, home[1] + dy * distance, 0, 0)
            if (dx or dy) and (window := on_map(world, glimpse.grown(_GLIMPSE // 2))).area:
                yield window
        distance += distance // 2
