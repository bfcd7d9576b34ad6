"""Putting a map and its pictures in a folder without harming anything that is there.

A picture's name holds a digest of its pixels. So maps with the same art share its files, no map
changes another's, and none need ever be overwritten. The map itself takes its place last.
"""

import os
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tileloom.art.pixels import encode_png, load_picture, pixel_digest
from tileloom.core.arrays import Bytes
from tileloom.core.errors import TileloomError
from tileloom.core.files import PathLike, replacing, write_bytes
from tileloom.exporters.text import Chunks


class Picture(NamedTuple):
    """A grid of equal cells in reading order, and the file beside the map that holds it."""

    name: str
    file: str
    cell_w: int
    cell_h: int
    columns: int
    rows: int

    @property
    def width(self) -> int:
        return self.columns * self.cell_w

    @property
    def height(self) -> int:
        return self.rows * self.cell_h


class Folder:
    def __init__(self, map_path: PathLike) -> None:
        self._map = Path(map_path)
        # A link to a map is written through, and readers then look for art beside the real file.
        self._path = (self._map.resolve() if self._map.is_symlink() else self._map).parent
        self._pictures: dict[Path, Bytes] = {}

    def add(self, name: str, pixels: Bytes, cell_w: int, cell_h: int) -> Picture:
        """Choose a file for a picture whose `name` is an identifier. Nothing is written yet."""
        stem = f"{name}-{pixel_digest(pixels)[:8]}"
        paths = (self._path / (f"{stem}-{n}.png" if n > 1 else f"{stem}.png") for n in count(1))
        path = next(path for path in paths if not os.path.lexists(path) or _holds(path, pixels))
        self._pictures[path] = pixels
        height, width = pixels.shape[:2]
        return Picture(name, path.name, cell_w, cell_h, width // cell_w, height // cell_h)

    def write(self, chunks: Chunks) -> list[Path]:
        """Write the map and whichever of its pictures are missing. Give the paths of them all.

        Making `chunks` may still add pictures.
        """
        with replacing(self._map) as file:
            file.writelines(chunks)
            file.flush()
            for path, pixels in self._pictures.items():
                if not os.path.lexists(path):
                    write_bytes(path, encode_png(pixels))
        return [self._map, *self._pictures]


def _holds(path: Path, pixels: Bytes) -> bool:
    try:
        return path.is_file() and np.array_equal(load_picture(path), pixels)
    except TileloomError:
        return False
