"""Scenes and pictures of a world."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tileloom.art.draw import checked_picture, draw_onto
from tileloom.art.pixels import packed, unpacked
from tileloom.art.scene import Facts, Scene
from tileloom.core.arrays import Bytes
from tileloom.core.errors import TileloomError
from tileloom.core.rect import Rect, checked_window
from tileloom.engine.evaluator import Progress
from tileloom.engine.patch import Patch
from tileloom.world.overlays import draw_overlay
from tileloom.world.world import World

# With fewer pixels a tile, textures are mud, and plain colours make the better map.
SMALLEST_TEXTURED_SCALE = 4
# A picture is made in pieces, so that its layers never take more memory than it does itself.
_TEXTURED_PIECE, _PLAIN_PIECE = 256, 2048


def scene(world: World, x: int, y: int, w: int, h: int, *, until: str | None = None) -> Scene:
    """Autotile a window, or the part of it that lies on a bounded map."""
    window = on_map(world, checked_window(x, y, w, h))
    return scene_of(world, window, world._read_around(window, scene_margin(world), until=until))


def scene_margin(world: World) -> int:
    """How far outside a window a tile or a prop can show in its picture."""
    return max(world.tileset.reach, world._atlas.reach)


def scene_of(world: World, window: Rect, patch: Patch) -> Scene:
    """The scene of a window on the map, from a patch that covers it with that margin."""
    sprites = world._atlas.sprites(patch.props, patch.props["id"], window)
    facts = Facts(window, patch, world.seed, world.clips, world.tileset.wang_sets)
    tiles = world.tileset.scene(*facts.grids(window.grown(world.tileset.reach)), window)
    return replace(tiles, sprites=sprites, atlas=world._atlas, facts=facts)


def render(
    world: World,
    x: int,
    y: int,
    w: int,
    h: int,
    *,
    scale: int | None = None,
    until: str | None = None,
    overlays: Sequence[str] = (),
    progress: Progress | None = None,
) -> Bytes:
    """Draw a window as `[y, x, RGBA]`, at `scale` pixels a tile. Off the map it is transparent.

    The default is the tileset's own size. Pictures of neighbouring windows fit together exactly.
    """
    window = checked_window(x, y, w, h)
    scale = world.tileset.tile_size if scale is None else scale
    width, height = checked_picture(window, scale)
    scale = int(scale)
    picture = np.zeros((height, width, 4), dtype=np.uint8)
    textured = scale >= SMALLEST_TEXTURED_SCALE
    side = _TEXTURED_PIECE if textured else _PLAIN_PIECE
    for piece in (window & (world.bounds or window)).pieces(side, side):
        left, top = (piece.x - window.x) * scale, (piece.y - window.y) * scale
        if textured:
            draw_onto(picture, scene(world, *piece, until=until), (left, top), scale)
        else:
            pixels = picture[top : top + piece.h * scale, left : left + piece.w * scale]
            patch = world._read_around(piece, world._atlas.reach, until=until)
            pixels[...] = _plain_colours(patch, piece, scale)
            sprites = world._atlas.sprites(patch.props, patch.props["id"], piece)
            world._atlas.draw(picture, sprites, piece, (left, top), scale)
        if progress:
            progress(piece.area)
    for name in [overlays] if isinstance(overlays, str) else overlays:
        draw_overlay(picture, world, window, scale, name, until)
    return picture


def on_map(world: World, window: Rect) -> Rect:
    """The part of `window` inside the world's bounds; there must be some."""
    inside = window & (world.bounds or window)
    if not inside.area:
        raise TileloomError(f"window {window} lies outside the map, which is {world.bounds}")
    return inside


def _plain_colours(patch: Patch, window: Rect, scale: int) -> Bytes:
    ground, surface = (
        patch.layers[name][window.within(patch.rect)] for name in ("ground", "surface")
    )
    colours = packed(patch.kinds.colours).take(ground)
    if surface.any():
        np.copyto(colours, packed(patch.surfaces.colours).take(surface), where=surface != 0)
    if scale > 1:
        colours = colours.repeat(scale, axis=1).repeat(scale, axis=0)
    return unpacked(colours)
