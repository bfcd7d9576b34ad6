"""The formats, by extension, and the largest window that each takes."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tileloom.core.errors import TileloomError, about, unknown
from tileloom.core.files import PathLike, check_writable
from tileloom.core.rect import Rect

if TYPE_CHECKING:
    from tileloom.export.level import Level
    from tileloom.export.text import Chunks

# Godot's cells are int16, and a dual layer has one more than the window.
MAX_SIDE = 2**15 - 1


class Format(NamedTuple):
    module: str
    max_tiles: int
    function: str = "encode"

    def check(self, window: Rect) -> None:
        if window.area > self.max_tiles or max(window.w, window.h) > MAX_SIDE:
            raise TileloomError(
                f"window {window} is past this format's limit of {self.max_tiles:,} tiles and "
                f"{MAX_SIDE:,} a side; export it in smaller pieces"
            )

    def encode(self, level: "Level") -> "Chunks":
        # Imported only now, so that a wrong extension is refused without waiting for Numba.
        module = import_module(f"tileloom.export.{self.module}")
        chunks: Chunks = getattr(module, self.function)(level)
        return chunks


FORMATS = {
    ".tmx": Format("tmx", 4096**2),
    ".tmj": Format("tmj", 4096**2),
    ".ldtk": Format("ldtk", 1024**2),  # It spends some 60 bytes on every cell of every layer.
    ".tscn": Format("godot", 2048**2),
    ".npz": Format("npz", 4096**2),
}


def format_of(path: PathLike, *, infinite: bool = False) -> Format:
    """The format that `path` names, if a map can be written there."""
    suffix = Path(path).suffix.lower()
    with about(path):
        if suffix not in FORMATS:
            raise unknown("extension", suffix, FORMATS)
        if infinite and suffix != ".tmx":
            raise TileloomError("only a TMX map can be infinite; end the name with .tmx")
    check_writable(path)
    return FORMATS[suffix]._replace(function="encode_infinite") if infinite else FORMATS[suffix]
