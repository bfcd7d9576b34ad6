"""Debug drawings over a picture of a world."""

from collections.abc import Callable

import numpy as np

from tileloom.core.arrays import Bytes, Ints, Mask
from tileloom.core.errors import TileloomError, unknown
from tileloom.core.rect import Rect, checked_window
from tileloom.generators.cells import Cells, cells_of
from tileloom.generators.cells.chart import Chart
from tileloom.world.world import World

_INK, _PAPER, _GOLD = (20, 24, 40), (255, 255, 255), (255, 208, 80)
# Drawn in pieces, so that no mask grows with the picture.
_PIECE_PIXELS = 1024


def overlay_names() -> list[str]:
    return list(_OVERLAYS)


def draw_overlay(
    picture: Bytes, world: World, window: tuple[int, int, int, int], scale: int, name: str
) -> None:
    """Draw on the picture of `window`, in place. Neighbouring windows fit together exactly."""
    if name not in _OVERLAYS:
        raise unknown("overlay", name, _OVERLAYS)
    rect = checked_window(*window)
    shape = rect.h * scale, rect.w * scale, 4
    if picture.shape != shape:
        raise TileloomError(f"picture must have the window's shape {shape}, got {picture.shape}")
    _OVERLAYS[name](picture, world, rect, scale)


def _cells(picture: Bytes, world: World, window: Rect, scale: int) -> None:
    """Each cell's outline as warped, its origin, and a line to each neighbour."""
    names = [step.stage.name for step in world.pipeline.steps if isinstance(step.stage, Cells)]
    side = max(_PIECE_PIXELS // scale, 1)
    for cells in [cells_of(world, name) for name in names] or [cells_of(world)]:
        for block in window.pieces(side, side):
            for chart, piece in cells.charts(block):
                pixels = picture[_in_pixels(piece, scale).within(_in_pixels(window, scale))]
                _draw_chart(pixels, chart, piece, scale)


def _draw_chart(pixels: Bytes, chart: Chart, piece: Rect, scale: int) -> None:
    frame, pen = _in_pixels(piece, scale), 1 + scale // 6
    radius = pen + 1 + min(scale // 3, 2)
    # Past the chart's sure cells there may be false links, but none of those comes this near.
    cells = chart.near(piece.grown(chart.span // 2))
    sites = np.column_stack([chart.sites.x[cells], chart.sites.y[cells]]) * scale + scale // 2
    links = np.zeros(frame.shape, np.bool_)
    for cell, start in zip(cells, sites, strict=True):
        for other in chart.diagram.across[chart.diagram.edges(cell)]:
            if other > cell or (other >= 0 and other not in cells):
                end = np.array([chart.sites.x[other], chart.sites.y[other]]) * scale + scale // 2
                _stamp(links, frame, _line(start, end), pen // 2)
    _tint(pixels, links, _GOLD, 170)

    wide = piece.grown(1) & chart.sites.rect
    labels = chart.labels(wide).repeat(scale, 0).repeat(scale, 1)
    inside = frame.within(_in_pixels(wide, scale))
    outlines = np.zeros(labels.shape, np.bool_)
    for edge, owner in (outlines, labels), (outlines.T, labels.T):
        differ = owner[:-pen] != owner[pen:]
        edge[pen:] |= differ
        if scale > 2:
            edge[:-pen] |= differ
    _tint(pixels, outlines[inside], _INK, 190)

    for colour, size in (_INK, radius), (_PAPER, radius - 1):
        dots = np.zeros(frame.shape, np.bool_)
        _stamp(dots, frame, sites, size)
        _tint(pixels, dots, colour, 256)


def _in_pixels(rect: Rect, scale: int) -> Rect:
    return Rect(*(value * scale for value in rect))


def _line(start: Ints, end: Ints) -> Ints:
    """The pixels between two, the same from either end and however far out."""
    length = np.abs(end - start).max()
    along = np.arange(length + 1)[:, np.newaxis]
    pixels: Ints = start + (2 * along * (end - start) + length) // (2 * length)
    return pixels


def _stamp(mask: Mask, frame: Rect, centres: Ints, radius: int) -> None:
    """Set a disc around each centre in a mask that covers `frame`."""
    dy, dx = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    disc = dx * dx + dy * dy <= radius * radius + radius // 2
    x, y = centres[:, :1] - frame.x + dx[disc], centres[:, 1:] - frame.y + dy[disc]
    seen = (x >= 0) & (x < frame.w) & (y >= 0) & (y < frame.h)
    mask[y[seen], x[seen]] = True


def _tint(pixels: Bytes, where: Mask, colour: tuple[int, int, int], weight: int) -> None:
    """Blend `weight` 256ths of a colour in."""
    pixels[where] = (
        pixels[where] * np.int32(256 - weight) + np.array([*colour, 255]) * weight
    ) >> 8


_OVERLAYS: dict[str, Callable[[Bytes, World, Rect, int], None]] = {"cells": _cells}
