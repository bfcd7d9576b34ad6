"""The atlas: collects what the styles paint into one sheet."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tileloom.art.dual_grid import CORNERS
from tileloom.art.painted.canvas import CELL, Pixels
from tileloom.art.painted.outlines import SHAPES
from tileloom.art.scene import EMPTY
from tileloom.art.sheet import Sheet
from tileloom.core.errors import TileloomError

Cells = NDArray[np.int16]

_MOST_CELLS = np.iinfo(np.int16).max


class SheetFullError(TileloomError):
    """There are more cells than a layer can number."""


class Atlas:
    """Each `add` returns the sheet's cell number for each picture, `EMPTY` for a clear one.

    A `thrifty` atlas keeps 16 shapes of each 256, so that hundreds of kinds fit one sheet.
    """

    def __init__(self, *, thrifty: bool = False) -> None:
        self._thrifty = thrifty
        self._numbers = {bytes(CELL * CELL * 4): EMPTY}

    def add(self, pictures: Pixels) -> Cells:
        numbers, pixels, size = self._numbers, pictures.tobytes(), CELL * CELL * 4
        cells = [
            numbers.setdefault(pixels[start : start + size], len(numbers) - 1)
            for start in range(0, len(pixels), size)
        ]
        if len(numbers) > _MOST_CELLS:
            raise SheetFullError(
                f"these kinds need more than {_MOST_CELLS:,} cells; give more of them style 'plain'"
            )
        return np.array(cells, dtype=np.int16)

    def add_outlines(self, pictures: Pixels) -> Cells:
        """Add a picture for each of the outline shapes."""
        if self._thrifty:
            return np.tile(self.add(pictures[-16:]), 16)
        return self.add(pictures)

    def add_crowd(self, figures: Sequence[Pixels]) -> Cells:
        """Add three figures, two cells square, that stand on tiles and overlap their neighbours.

        A cell shows a quarter of the figure at each of its corners, back to front. Its number
        holds two bits for each corner, as an outline's does: 0 for nobody, or the figure from 1.
        """
        choices = np.stack([np.zeros_like(figures[0]), *figures])
        pictures = np.zeros((len(SHAPES), CELL, CELL), dtype=np.uint32)
        for bit, (x, y) in CORNERS.items():
            quarters = choices[:, (1 - y) * CELL :, (1 - x) * CELL :][:, :CELL, :CELL]
            chosen = (SHAPES & bit > 0) + 2 * (SHAPES >> 4 & bit > 0)
            quarter = quarters[chosen.clip(max=1) if self._thrifty else chosen]
            opaque = quarter.view(np.uint8)[..., 3::4] == 255
            # A figure's shadow falls on the ground alone, not on the figures behind it.
            np.copyto(pictures, quarter, where=opaque | (pictures == 0))
        return self.add(pictures)

    def sheet(self) -> Sheet:
        pixels = np.frombuffer(b"".join(self._numbers), dtype=np.uint8)
        return Sheet(pixels.reshape(-1, CELL, CELL, 4)[1:], columns=64)
