"""Sheets: numbered square cells of pixels."""

from tileloom.core.arrays import Bytes


class Sheet:
    """`cells` is `[cell, y, x, RGBA]` with straight (not premultiplied) alpha."""

    def __init__(self, cells: Bytes, columns: int = 16) -> None:
        self.cells = cells
        self.columns = columns

    @property
    def tile_size(self) -> int:
        return int(self.cells.shape[1])
