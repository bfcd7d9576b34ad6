"""A baked store on the disk: making one, adding shards, and reading them back."""

import json
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from tileloom.core.errors import TileloomError, quote
from tileloom.core.files import read_text, write_bytes
from tileloom.core.rect import Rect, checked_rect
from tileloom.engine.features import FEATURE_LAYERS
from tileloom.storage.baked.grids import decode_chunk
from tileloom.storage.baked.layout import FORMAT, Files, Layout, fill_of
from tileloom.storage.baked.tables import decode_band

_MAX_METADATA_BYTES = 2**24


def read_attributes(path: Path) -> dict[str, Any]:
    """What a store says of itself, with its `window` as a `Rect`."""
    if not (path / "zarr.json").is_file():
        raise TileloomError("it is not a baked store")
    text = read_text(path / "zarr.json", _MAX_METADATA_BYTES)
    try:
        attributes = json.loads(text)["attributes"]["tileloom"]
        if attributes["format"] == FORMAT:
            return {**attributes, "window": checked_rect(*attributes["window"])}
    except (ValueError, LookupError, TypeError, RecursionError):
        raise TileloomError("it is not a baked store") from None
    raise TileloomError(
        f"it has format {quote(attributes['format'])} and this release reads {FORMAT}; "
        "upgrade Tileloom"
    )


def create_store(path: Path, metadata: Files) -> None:
    """The folder appears only when it is a whole, empty store."""
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        draft.mkdir()
        _write(draft, metadata)
        draft.replace(path)
    except OSError as error:
        raise TileloomError(f"cannot write it: {error.strerror}") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


class Store:
    def __init__(self, path: Path, layout: Layout) -> None:
        self.path, self.layout = path, layout

    def has(self, shard: Rect) -> bool:
        """Whether the shard was finished, and none of its files has been lost or cut since."""
        try:
            with (self.path / self.layout.receipt_key(shard)).open("rb") as file:
                total = int.from_bytes(file.read(8), "little")
            for layer in self.layout.dtypes:
                path = self.path / self.layout.key(layer, shard)
                files = (path / "zarr.json", *path.glob("c/0/0")) if path.is_dir() else (path,)
                total -= sum(file.stat().st_size for file in files)
        except FileNotFoundError:
            return False
        return total == 0

    def add(self, files: Files) -> None:
        _write(self.path, files)

    def chunk(self, layer: str, shard: Rect, col: int, row: int) -> NDArray[Any]:
        """A grid's chunk, or a table's features around that row of chunks."""
        path = self.path / self.layout.key(layer, shard)
        try:
            if layer in FEATURE_LAYERS:
                return decode_band(layer, path, row)
            with path.open("rb") as file:
                return decode_chunk(file, col, row, self.layout.dtypes[layer], fill_of(layer))
        except (OSError, RuntimeError, ValueError, LookupError, TypeError):
            raise TileloomError(f"{path}: it is damaged; delete it and bake again") from None


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for key, data in files.items():
        (folder / key).parent.mkdir(parents=True, exist_ok=True)
        write_bytes(folder / key, data)
