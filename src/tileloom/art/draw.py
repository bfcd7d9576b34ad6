"""Drawing scenes."""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from tileloom.art.blend import blend_block, bounds_of, checked_origin, opened
from tileloom.art.pixels import MAX_PICTURE_PIXELS, Packed, packed
from tileloom.art.scene import EMPTY, Scene
from tileloom.art.sheet import CLEAR, MAX_TILE_SIZE, OPAQUE, Sheet
from tileloom.core.arrays import Bytes
from tileloom.core.errors import TileloomError, whole
from tileloom.core.jit import kernel
from tileloom.core.rect import Rect

_Stack = NDArray[np.int16]
"""Layers that share one grid: `[layer, y, x]`, back to front."""

# A sheet that would be larger than this at the scale asked for has only its used cells resized.
_MAX_RESIZED_PIXELS = 2**24


def checked_picture(window: Rect, scale: int) -> tuple[int, int]:
    """Return the width and height of `window` at `scale` pixels a tile, or refuse it.

    >>> checked_picture(Rect(0, 0, 120, 68), 16)
    (1920, 1088)
    """
    scale = whole("scale", scale, 1, MAX_TILE_SIZE)
    w, h = int(window.w) * scale, int(window.h) * scale
    if w * h > MAX_PICTURE_PIXELS:
        raise TileloomError(
            f"window {window} at scale {scale} is a picture of {w}x{h} and the limit is "
            f"{MAX_PICTURE_PIXELS:,} pixels; take a smaller window or scale"
        )
    return w, h


def draw_scene(scene: Scene, scale: int | None = None) -> Bytes:
    """Return `scene` as a picture, at `scale` pixels a tile (the sheet's own size by default).

    The pictures of neighbouring windows fit together exactly, at any scale.
    """
    w, h = checked_picture(scene.window, scene.sheet.tile_size if scale is None else scale)
    canvas = np.zeros((h, w, 4), dtype=np.uint8)
    draw_onto(canvas, scene, scale=scale)
    return canvas


def draw_onto(
    canvas: Bytes, scene: Scene, origin: tuple[int, int] = (0, 0), scale: int | None = None
) -> int:
    """Draw `scene` over `canvas`, its top-left pixel at `origin`, and count the cells drawn.

    Cells off the canvas are never read, so a huge scene costs no more than the part in view.
    Cells hidden by an opaque one on the same grid are skipped, and not counted either.

    >>> from tileloom.art.scene import TileLayer
    >>> sheet = Sheet(np.full((1, 2, 2, 4), 255, dtype=np.uint8))
    >>> layer = TileLayer("ground", np.array([[0, EMPTY, 0, 0]], dtype=np.int16))
    >>> canvas = np.zeros((3, 5, 4), dtype=np.uint8)
    >>> draw_onto(canvas, Scene(Rect(0, 0, 4, 1), sheet, (layer,)), origin=(-1, 1))
    2
    >>> print(canvas[..., 0])
    [[  0   0   0   0   0]
     [255   0   0 255 255]
     [255   0   0 255 255]]
    """
    tile_size = scene.sheet.tile_size
    size = tile_size if scale is None else whole("scale", scale, 1, MAX_TILE_SIZE)
    x, y = checked_origin(origin)
    # Halved before it is scaled, so that enlarging moves no pixel even if the tile size is odd.
    half_tile = tile_size // 2 * size // tile_size
    drawn = 0
    with opened(canvas) as target:
        clip = Rect(x, y, scene.window.w * size, scene.window.h * size) & bounds_of(target)
        if not clip.area:
            return 0
        for dual, layers in groupby(scene.layers, key=lambda layer: layer.dual):
            left, top = (x - half_tile, y - half_tile) if dual else (x, y)
            seen = Rect(clip.x - left, clip.y - top, clip.w, clip.h).coarse(size)
            index = slice(seen.y, seen.bottom), slice(seen.x, seen.right)
            stack = np.array([layer.cells[index] for layer in layers])
            sheet, stack = _at_size(scene.sheet, stack, size)
            atlas = packed(sheet.cells).reshape(-1, size)
            corner = left + seen.x * size, top + seen.y * size
            drawn += _draw_stack(target, tuple(clip), corner, stack, atlas, sheet.opacity)
    return drawn


def _at_size(sheet: Sheet, stack: _Stack, size: int) -> tuple[Sheet, _Stack]:
    """A sheet of `size` pixels a cell, and `stack` as cells of it."""
    for cell in stack.min(), stack.max():
        whole("a layer's cell", cell, EMPTY, len(sheet) - 1)
    if size != sheet.tile_size and len(sheet) * size**2 > _MAX_RESIZED_PIXELS:
        used, renumbered = np.unique(np.maximum(stack, 0), return_inverse=True)
        sheet = Sheet(sheet.cells[used])
        stack = np.where(stack == EMPTY, EMPTY, renumbered).astype(np.int16)
    return sheet.resized(size), stack


@kernel
def _draw_stack(
    target: Packed,
    clip: tuple[int, ...],
    corner: tuple[int, int],
    stack: _Stack,
    atlas: Packed,
    opacity: Bytes,
) -> int:
    """Draw a row of tiles at a time, so that it is still in the cache when it is blended over.

    `atlas` is the sheet's cells one below the other. `corner` is where `stack` starts on `target`.
    """
    clip_x, clip_y, clip_w, clip_h = clip
    layers, rows, columns = stack.shape
    size = atlas.shape[1]
    floors = np.empty(columns, dtype=np.int64)
    drawn = 0
    for row in range(rows):
        top = corner[1] + row * size
        y = max(top, clip_y)
        h = min(top + size, clip_y + clip_h) - y
        for column in range(columns):
            left = corner[0] + column * size
            x = max(left, clip_x)
            w = min(left + size, clip_x + clip_w) - x
            floor = layers - 1
            while floor > 0 and (
                stack[floor, row, column] == EMPTY or opacity[stack[floor, row, column]] != OPAQUE
            ):
                floor -= 1
            for layer in range(floor, layers):
                cell = np.int64(stack[layer, row, column])
                if cell == EMPTY or opacity[cell] == CLEAR:
                    continue
                drawn += 1
                u, v = x - left, cell * size + y - top
                if opacity[cell] == OPAQUE:
                    for j in range(h):
                        for i in range(w):
                            target[np.uint64(y + j), np.uint64(x + i)] = atlas[
                                np.uint64(v + j), np.uint64(u + i)
                            ]
                else:
                    blend_block(target, x, y, atlas, u, v, w, h)
    return drawn
