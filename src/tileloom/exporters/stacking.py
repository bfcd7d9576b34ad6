"""Many thin layers into a few full ones that draw the same picture.

A tileset may give each kind several layers, most of them empty in most places. Cells that nobody
would see are left out, and each of the others falls until it rests on one that it overlaps:

    sand     . . s s
    waves    w . . .       ->      w . s .
    water    ~ ~ ~ .               ~ ~ ~ s

A cell can stop only in a slot of its own grid, the dual one or the world's. Like drawing, this
counts in quarter tiles, since a cell on either grid is exactly four of those.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tileloom.art.scene import EMPTY, Scene, TileLayer
from tileloom.art.sheet import CLEAR, OPAQUE, TRANSLUCENT, Sheet
from tileloom.core.arrays import Bytes
from tileloom.core.jit import kernel

_Cells = NDArray[np.int16]

# The last of every four slots is on the world's grid. Most cells are dual, and on the presets
# this leaves a tenth fewer layers than taking turns.
_PERIOD = 4


def stacked(scene: Scene) -> list[TileLayer]:
    """The layers of the ground, then those of the surface, so that each can be shown alone."""
    on_top = (n for n, layer in enumerate(scene.layers) if layer.name.startswith("surface/"))
    first = next(on_top, len(scene.layers))
    groups = {"ground": scene.layers[:first], "surface": scene.layers[first:]}
    opacity = _lasting_opacity(scene.sheet)
    return [
        TileLayer(f"{name} {number}", cells, dual)
        for name, layers in groups.items()
        for number, (cells, dual) in enumerate(_fallen(layers, opacity, *scene.window.shape), 1)
    ]


def _lasting_opacity(sheet: Sheet) -> Bytes:
    """An animated cell is clear or opaque only if all its frames are."""
    opacity = sheet.opacity.copy()
    for cell, frames in sheet.animations.items():
        if any(sheet.opacity[shown] != opacity[cell] for shown, _ in frames):
            opacity[cell] = TRANSLUCENT
    return opacity


def _fallen(
    layers: Sequence[TileLayer], opacity: Bytes, h: int, w: int
) -> Iterator[tuple[_Cells, bool]]:
    grids = [(np.require(one.cells, requirements=["C", "W"]), int(not one.dual)) for one in layers]
    covers, heights = np.zeros((2, 2 * h + 2, 2 * w + 2), dtype=np.int16)
    for number, (cells, inset) in enumerate(grids):
        _cover(cells, inset, number, opacity, covers)
    slots, used = np.empty((0, h + 1, w + 1), dtype=np.int16), 0
    for number, (cells, inset) in enumerate(grids):
        if len(slots) < used + _PERIOD:
            slots = np.pad(slots, ((0, 2 * _PERIOD), (0, 0), (0, 0)), constant_values=EMPTY)
        used = max(used, _drop(cells, inset, number, opacity, covers, heights, slots))
    for slot, cells in enumerate(slots[:used]):
        if cells.max() != EMPTY:
            yield (cells[:h, :w], False) if slot % _PERIOD == _PERIOD - 1 else (cells, True)


@kernel
def _cover(cells: _Cells, inset: int, number: int, opacity: Bytes, covers: _Cells) -> None:
    """Note `number` as the frontmost layer that is opaque in each quarter."""
    for y in range(cells.shape[0]):
        upper, lower = covers[2 * y + inset], covers[2 * y + inset + 1]
        for x in range(cells.shape[1]):
            if cells[y, x] != EMPTY and opacity[cells[y, x]] == OPAQUE:
                left, right = 2 * x + inset, 2 * x + inset + 1
                upper[left] = upper[right] = lower[left] = lower[right] = number


@kernel
def _drop(
    cells: _Cells,
    inset: int,
    number: int,
    opacity: Bytes,
    covers: _Cells,
    heights: _Cells,
    slots: _Cells,
) -> int:
    """Put the seen cells of layer `number` in their slots, and give how many slots that takes."""
    used = 0
    for y in range(cells.shape[0]):
        upper, lower = heights[2 * y + inset], heights[2 * y + inset + 1]
        over, under = covers[2 * y + inset], covers[2 * y + inset + 1]
        for x in range(cells.shape[1]):
            if cells[y, x] == EMPTY or opacity[cells[y, x]] == CLEAR:
                continue
            left, right = 2 * x + inset, 2 * x + inset + 1
            if min(over[left], over[right], under[left], under[right]) > number:
                continue
            slot = int(max(upper[left], upper[right], lower[left], lower[right]))
            while (slot % _PERIOD == _PERIOD - 1) != inset:
                slot += 1
            slots[slot, y, x] = cells[y, x]
            upper[left] = upper[right] = lower[left] = lower[right] = slot + 1
            used = max(used, slot + 1)
    return used
