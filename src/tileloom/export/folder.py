"""Putting a map and its pictures in a folder without harming anything that is there.

A picture's name holds a digest of its bytes. So maps with the same art share its files, no map
changes another's, and none need ever be overwritten. The map itself takes its place last.
"""

import hashlib
import os
from itertools import count
from pathlib import Path
from typing import NamedTuple

from tileloom.art.pixels import encode_png
from tileloom.core.arrays import Bytes
from tileloom.core.files import PathLike, replacing, write_bytes
from tileloom.export.text import Chunks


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
        self._pictures: dict[Path, bytes] = {}

    def add(self, name: str, pixels: Bytes, cell_w: int, cell_h: int) -> Picture:
        """Choose a file for a picture whose `name` is an identifier. Nothing is written yet."""
        data = encode_png(pixels)
        stem = f"{name}-{hashlib.sha256(data).hexdigest()[:8]}"
        paths = (self._path / (f"{stem}-{n}.png" if n > 1 else f"{stem}.png") for n in count(1))
        path = next(path for path in paths if not os.path.lexists(path) or _holds(path, data))
        self._pictures[path] = data
        height, width = pixels.shape[:2]
        return Picture(name, path.name, cell_w, cell_h, width // cell_w, height // cell_h)

    def write(self, chunks: Chunks) -> list[Path]:
        """Write the map and whichever of its pictures are missing. Give the paths of them all."""
        with replacing(self._map) as file:
            file.writelines(chunks)
            file.flush()
            for path, data in self._pictures.items():
                if not os.path.lexists(path):
                    write_bytes(path, data)
        return [self._map, *self._pictures]


def _holds(path: Path, data: bytes) -> bool:
    readable = path.is_file() and os.access(path, os.R_OK)
    return readable and path.stat().st_size == len(data) and path.read_bytes() == data
