"""The pyramid of picture tiles. At zoom `z`, a tile of the world is `2 ** z` pixels wide.

     z     a picture of 256 pixels holds     drawn as
     4         16 x 16 tiles                 the tileset and sprites
     0        256 x 256                      plain colours
    -4       4096 x 4096                     a preview, from a sample every 16 tiles

Picture (0, 0) starts at tile (0, 0), and columns and rows run below zero as well.
"""

from collections.abc import Sequence

import numpy as np

from tileloom.core.arrays import Bytes
from tileloom.core.errors import TileloomError, unknown, whole
from tileloom.core.rect import Rect
from tileloom.engine.features import Marker
from tileloom.generators.places import Entrances, Towns
from tileloom.world.editing import EVERYWHERE
from tileloom.world.overlays import overlay_names
from tileloom.world.pictures import render
from tileloom.world.preview import has_preview, sketch
from tileloom.world.world import World

PICTURE_SIDE = 256
MIN_ZOOM, MAX_ZOOM = -8, 7

# A map this small is quick to draw whole, so it is shrunk and never sketched.
_SMALL_MAP_TILES = 1024 * 1024
_ALL_MARKERS_ZOOM, _PLANNED_MARKERS_ZOOM = 2, -2
# Further out, stages no longer sketch their plans.
_DRAFT_ZOOMS = (-4, -3, -2, -1)


def is_sketched(world: World) -> bool:
    """Whether the zooms below 0 are previews. Otherwise they are the real tiles, shrunk."""
    return not _is_small(world) and has_preview(world, 2**-MIN_ZOOM)


def min_zoom(world: World) -> int:
    # Each level of shrinking reads four times the tiles.
    return MIN_ZOOM if _is_small(world) or is_sketched(world) else -1


def draft_zooms(world: World) -> tuple[int, ...]:
    """The zooms at which a draft is worth showing first."""
    return _DRAFT_ZOOMS if is_sketched(world) and world.pipeline.context.plans else ()


def art_zoom(world: World) -> int:
    """The first zoom that loses no pixel of the tileset."""
    return min(max((world.tileset.tile_size - 1).bit_length(), 4), MAX_ZOOM)


def spacing(world: World, z: int) -> tuple[int, int]:
    """The pixels to a tile, and the tiles to a pixel. At least one of them is 1."""
    whole("z", z, min_zoom(world), MAX_ZOOM)
    return 1 << max(z, 0), 1 << max(-z, 0)


def square(world: World, z: int, col: int, row: int) -> Rect:
    """The tiles in a picture."""
    scale, stride = spacing(world, z)
    side = PICTURE_SIDE * stride // scale
    rect = Rect(col * side, row * side, side, side)
    if not (rect & EVERYWHERE).area:
        raise TileloomError(f"picture {z}/{col}/{row} lies past the last coordinate")
    return rect


def picture(
    world: World, z: int, col: int, row: int, overlays: Sequence[str] = (), *, draft: bool = False
) -> Bytes:
    """One picture of the pyramid. Off the map it is transparent."""
    rect, known = square(world, z, col, row), overlay_names(world)
    if strays := [name for name in overlays if name not in known]:
        raise unknown("overlay for this world", strays[0], known)
    overlays = [name for name in known if name in overlays]
    scale, stride = spacing(world, z)
    if stride > 1 and is_sketched(world):
        samples = rect._replace(w=PICTURE_SIDE, h=PICTURE_SIDE)
        return sketch(world, samples, stride, biomes="biomes" in overlays, draft=draft)

    pixels = np.zeros((PICTURE_SIDE, PICTURE_SIDE, 4), np.uint8)
    shown = rect & (world.bounds or EVERYWHERE)
    if shown.area:
        drawn = render(world, *shown, scale=scale, overlays=overlays)
        drawn = drawn[-shown.y % stride :: stride, -shown.x % stride :: stride]
        left, top = (
            -(-offset * scale // stride) for offset in (shown.x - rect.x, shown.y - rect.y)
        )
        pixels[top : top + drawn.shape[0], left : left + drawn.shape[1]] = drawn
    return pixels


def markers(world: World, z: int, col: int, row: int) -> list[Marker]:
    """The markers to pin on a picture. From afar, only those that plans know without the tiles."""
    rect = square(world, z, col, row) & (world.bounds or EVERYWHERE)
    if not rect.area or z < _PLANNED_MARKERS_ZOOM:
        return []
    if z >= _ALL_MARKERS_ZOOM:
        return world.read(*rect).markers
    return [
        Marker(step.stage.marker, x, y, 0)
        for step in world.pipeline.steps
        if isinstance(step.stage, Towns | Entrances)
        for x, y in step.stage.places(step.context, rect)
    ]


def _is_small(world: World) -> bool:
    return world.bounds is not None and world.bounds.area <= _SMALL_MAP_TILES
