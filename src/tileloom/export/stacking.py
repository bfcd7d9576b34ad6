"""Many thin layers into a few full ones that draw the same picture.

A tileset may give each kind several layers, most of them empty in most places. Every cell falls,
as in Tetris, until it rests on one that it overlaps:

    sand     . . s s
    waves    w . . .       ->      w . s .
    water    ~ ~ ~ .               ~ ~ ~ s

Even slots lie on the dual grid and odd ones on the world's, so a cell stops at one of its own.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tileloom.art.scene import EMPTY, Scene, TileLayer
from tileloom.core.jit import kernel
from tileloom.core.rect import Rect

_Cells = NDArray[np.int16]


def stacked(scene: Scene) -> list[TileLayer]:
    """The layers of the ground, then those of the surface, so that each can be shown alone."""
    on_top = (n for n, layer in enumerate(scene.layers) if layer.name.startswith("surface/"))
    first = next(on_top, len(scene.layers))
    groups = {"ground": scene.layers[:first], "surface": scene.layers[first:]}
    return [
        TileLayer(f"{name} {number}", cells, dual)
        for name, layers in groups.items()
        for number, (cells, dual) in enumerate(_fallen(layers, scene.window), start=1)
    ]


def _fallen(layers: Sequence[TileLayer], window: Rect) -> Iterator[tuple[_Cells, bool]]:
    h, w = window.shape
    heights = np.zeros((2 * h + 2, 2 * w + 2), dtype=np.int16)  # By quarter tiles.
    slots, used = np.empty((0, h + 1, w + 1), dtype=np.int16), 0
    for layer in layers:
        if len(slots) < used + 2:
            slots = np.pad(slots, ((0, 8), (0, 0), (0, 0)), constant_values=EMPTY)
        cells = np.require(layer.cells, requirements=["C", "W"])
        used = max(used, _drop(cells, int(not layer.dual), heights, slots))
    for number, cells in enumerate(slots[:used]):
        if cells.max() != EMPTY:
            yield (cells[:h, :w], False) if number % 2 else (cells, True)


@kernel
def _drop(cells: _Cells, inset: int, heights: _Cells, slots: _Cells) -> int:
    used = 0
    for y in range(cells.shape[0]):
        upper, lower = heights[2 * y + inset], heights[2 * y + inset + 1]
        for x in range(cells.shape[1]):
            if cells[y, x] != EMPTY:
                left, right = 2 * x + inset, 2 * x + inset + 1
                slot = int(max(upper[left], upper[right], lower[left], lower[right]))
                slot += (slot + inset) % 2
                slots[slot, y, x] = cells[y, x]
                upper[left] = upper[right] = lower[left] = lower[right] = slot + 1
                used = max(used, slot + 1)
    return used
