"""A map of a window far too large to read tile by tile."""

import numpy as np

from tileloom.core.arrays import Bytes, Floats, Mask
from tileloom.core.errors import whole
from tileloom.core.rect import Rect, checked_rect
from tileloom.engine.preview import preview_layers
from tileloom.world.world import World

MAX_PREVIEW_SIZE = 4096

_PIECE = 256
_RELIEF_FIELD = "elevation"
_WATER_STYLES = ("water", "deep_water")
_LABEL = """
    ###..###..####.#...#.###.####.#...#
    #..#.#..#.#....#...#..#..#....#...#
    ###..###..###..#...#..#..###..#.#.#
    #....#.#..#.....#.#...#..#....#.#.#
    #....#..#.####...#...###.####..#.#.
"""
_INK, _PAPER = (244, 238, 220, 255), (34, 44, 60, 255)


def preview(world: World, x: int, y: int, w: int, h: int, size: int = 1024) -> Bytes:
    """Sketch a window as `[y, x, RGBA]`, at most `size` pixels a side, labelled as a preview.

    Only stages with a `preview` appear. If the world has a field named `elevation`, hills are
    shaded and the sea darkens with depth. Off a bounded map the picture is transparent.
    """
    window, size = checked_rect(x, y, w, h), whole("size", size, 1, MAX_PREVIEW_SIZE)
    stride = -(-max(window.w, window.h) // size)
    frame = Rect(0, 0, -(-window.w // stride), -(-window.h // stride))
    picture = np.zeros((*frame.shape, 4), dtype=np.uint8)
    shown = _on_map(world, window, stride) & frame
    if shown.area:
        samples = shown._replace(x=window.x + shown.x * stride, y=window.y + shown.y * stride)
        picture[shown.within(frame)] = _map(world, samples, stride)
    zoom = size // max(frame.w, frame.h) if stride == 1 else 1
    picture = picture.repeat(zoom, axis=0).repeat(zoom, axis=1)
    _label(picture)
    return picture


def _on_map(world: World, window: Rect, stride: int) -> Rect:
    """The columns and rows of the samples that lie within the world's bounds."""
    bounds = world.bounds or window
    left, right = (-((window.x - edge) // stride) for edge in (bounds.x, bounds.right))
    top, bottom = (-((window.y - edge) // stride) for edge in (bounds.y, bounds.bottom))
    return Rect(left, top, right - left, bottom - top)


def _map(world: World, samples: Rect, stride: int) -> Bytes:
    frame = Rect(0, 0, samples.w, samples.h)
    ground, surface = np.empty((2, *frame.shape), dtype=np.uint8)
    elevation = np.zeros(frame.shape, dtype=np.float32)
    relief = world.pipeline.context.fields.get(_RELIEF_FIELD)
    for piece in frame.pieces(_PIECE, _PIECE):
        part = piece._replace(x=samples.x + piece.x * stride, y=samples.y + piece.y * stride)
        layers, index = preview_layers(world.pipeline, part, stride), piece.within(frame)
        ground[index], surface[index] = layers["ground"], layers["surface"]
        if relief:
            elevation[index] = relief.grid(*part, stride=stride)

    colours: Bytes = world.kinds.colours[ground]
    colours[surface != 0] = world.surfaces.colours[surface[surface != 0]]
    if relief:
        watery = [value for value, kind in enumerate(world.kinds) if kind.style in _WATER_STYLES]
        light = _light(np.nan_to_num(elevation, posinf=0, neginf=0), np.isin(ground, watery))
        colours[..., :3] = (colours[..., :3] * light[..., np.newaxis]).clip(0, 255)
    return colours


def _light(elevation: Floats, water: Mask) -> Floats:
    """How much to brighten each sample: a sun in the north-west on land, and depth at sea."""
    around = np.pad(elevation, 1, mode="edge")
    slope = around[2:, 1:-1] + around[1:-1, 2:] - around[:-2, 1:-1] - around[1:-1, :-2]
    light = 1 + 0.34 * _squashed(slope, ~water, 5)
    depth = _squashed(np.minimum(elevation, 0), water & (elevation < 0), 2)
    return np.where(water, 1.06 + 0.45 * depth, light).astype(np.float32)


def _squashed(values: Floats, typical: Mask, softness: float) -> Floats:
    """`values` brought within -1 to 1 by their usual size, so that any zoom and unit looks well."""
    usual = float(np.median(abs(values[typical]))) if typical.any() else 0
    squashed: Floats = values / (abs(values) + np.float32(softness * usual or 1))
    return squashed


def _label(picture: Bytes) -> None:
    letters = np.array([[glyph == "#" for glyph in row] for row in _LABEL.split()])
    scale = 1 + min(picture.shape[:2]) // 400
    mask = np.pad(letters, 3).repeat(scale, axis=0).repeat(scale, axis=1)
    corner = picture[: mask.shape[0], : mask.shape[1]]
    corner[...] = np.where(mask[: len(corner), : corner.shape[1], np.newaxis], _INK, _PAPER)
