"""Many thin layers into a few full ones that draw the same picture.

A tileset may give each kind several layers, most of them empty in most places. Cells that nobody
would see are left out, and each of the others falls until it rests on one that it overlaps:

    sand     . . s s
    waves    w . . .       ->      w . s .
    water    ~ ~ ~ .               ~ ~ ~ s

A cell can stop only in a slot of its own grid, the dual one or the world's. Like drawing, this
counts in quarter tiles, since a cell on either grid is exactly four of those.

The thin layers may number a hundred, so only one piece of the window has them at a time.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from tileloom.art.scene import EMPTY, Scene, TileLayer
from tileloom.art.sheet import CLEAR, OPAQUE, TRANSLUCENT, Sheet
from tileloom.core.arrays import Bytes
from tileloom.core.jit import kernel
from tileloom.core.rect import Rect

_Cells = NDArray[np.int16]

# The last of every four slots is on the world's grid. Most cells are dual, and on the presets
# this leaves a tenth fewer layers than taking turns.
_PERIOD = 4
# Apart, so that each can be shown alone.
_GROUPS = "ground", "surface"
_PIECE, _FIRST_MARGIN = 256, 7


def stacked(
    window: Rect, autotile: Callable[[Rect], Scene], surfaces: Iterable[str], side: int = _PIECE
) -> Scene:
    """What `autotile(window)` draws, in few layers. The pieces' `side` changes nothing in them."""
    prefixes = tuple(f"surface/{name}/" for name in surfaces)
    grids: dict[tuple[int, int], _Cells] = {}
    for piece in window.pieces(side, side):
        scene, groups = _settled(piece, window, autotile, prefixes)
        for group, slots in enumerate(groups):
            for slot, cells in enumerate(slots):
                dual = _is_dual(slot)
                own = piece._replace(w=piece.w + dual, h=piece.h + dual)
                if (part := cells[own.within(scene.window)]).max() == EMPTY:
                    continue
                if (group, slot) not in grids:
                    grids[group, slot] = np.full(np.add(window.shape, dual), EMPTY, np.int16)
                grids[group, slot][own.within(window)] = part
    layers = (
        TileLayer(f"{name} {number}", grids[group, slot], _is_dual(slot))
        for group, name in enumerate(_GROUPS)
        for number, slot in enumerate(sorted(slot for of, slot in grids if of == group), start=1)
    )
    return Scene(window, scene.sheet, tuple(layers))


def _is_dual(slot: int) -> bool:
    return slot % _PERIOD != _PERIOD - 1


def _settled(
    piece: Rect, window: Rect, autotile: Callable[[Rect], Scene], prefixes: tuple[str, ...]
) -> tuple[Scene, list[_Cells]]:
    """A scene around `piece`, and each group's slots, which in `piece` are those of the window.

    A cell rests on one of the other grid, half a tile away, which rests on another. Such a stair
    climbs a whole period for each tile that it crosses, so a low stack has none from the edge.
    """
    margin = _FIRST_MARGIN
    while True:
        scene = autotile(piece.grown(margin) & window)
        on_top = (n for n, layer in enumerate(scene.layers) if layer.name.startswith(prefixes))
        first, opacity = next(on_top, len(scene.layers)), _lasting_opacity(scene.sheet)
        parts = scene.layers[:first], scene.layers[first:]
        groups = [_fallen(layers, opacity, *scene.window.shape) for layers in parts]
        if scene.window == window or max(map(len, groups)) < _PERIOD * (margin - 2):
            return scene, groups
        margin *= 2


def _lasting_opacity(sheet: Sheet) -> Bytes:
    """An animated cell is clear or opaque only if all its frames are."""
    opacity = sheet.opacity.copy()
    for cell, frames in sheet.animations.items():
        if any(sheet.opacity[shown] != opacity[cell] for shown, _ in frames):
            opacity[cell] = TRANSLUCENT
    return opacity


def _fallen(layers: Sequence[TileLayer], opacity: Bytes, h: int, w: int) -> _Cells:
    """`[slot, y, x]`, each slot as large as a dual layer."""
    grids = [(np.require(one.cells, requirements=["C", "W"]), int(not one.dual)) for one in layers]
    covers, heights = np.zeros((2, 2 * h + 2, 2 * w + 2), dtype=np.int16)
    for number, (cells, inset) in enumerate(grids):
        _cover(cells, inset, number, opacity, covers)
    slots, used = np.empty((0, h + 1, w + 1), dtype=np.int16), 0
    for number, (cells, inset) in enumerate(grids):
        if len(slots) < used + _PERIOD:
            slots = np.pad(slots, ((0, 2 * _PERIOD), (0, 0), (0, 0)), constant_values=EMPTY)
        used = max(used, _drop(cells, inset, number, opacity, covers, heights, slots))
    return slots[:used]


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
