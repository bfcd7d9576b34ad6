"""One shard's props or markers, as a Zarr array of `int64` with a row for each."""

from typing import Any

import numpy as np
import zarr
from zarr.storage import StoreLike

from tileloom.core.rect import Rect
from tileloom.engine.features import FEATURE_LAYERS, Features, footprint_tiles
from tileloom.storage.baked.grids import CHUNK, SHARD, ZSTD

_CHUNK_ROWS = 8192


def encode_table(layer: str, features: Features, shard: Rect) -> dict[str, bytes]:
    """The array's files. Its attributes say which rows can touch each band of `CHUNK` tiles."""
    columns = {name: features[name] for name in features.dtype.names or ()}
    attributes: dict[str, Any] = {"columns": list(columns)}
    if layer == "markers":
        kinds, columns["kind"] = np.unique(columns["kind"], return_inverse=True)
        attributes["kinds"], top, bottom = kinds.tolist(), features["y"], features["y"] + 1
    else:
        _, top, _, bottom = footprint_tiles(features)
    bands = shard.pieces(SHARD, CHUNK)
    touching = (np.flatnonzero((top < band.bottom) & (bottom > band.y)) for band in bands)
    attributes["bands"] = [[int(n[0]), int(n[-1]) + 1] if len(n) else [0, 0] for n in touching]

    files: dict[str, Any] = {}
    zarr.create_array(
        files,
        data=np.column_stack([column.astype(np.int64) for column in columns.values()]),
        chunks=(_CHUNK_ROWS, len(columns)),
        shards=(_CHUNK_ROWS * max(-(-len(features) // _CHUNK_ROWS), 1), len(columns)),
        # A column at a time, since like numbers compress far better side by side.
        filters=[{"name": "transpose", "configuration": {"order": [1, 0]}}],
        compressors={"name": "zstd", "configuration": ZSTD},
        attributes=attributes,
    )
    return {key: buffer.to_bytes() for key, buffer in files.items()}


def decode_band(layer: str, store: StoreLike, band: int) -> Features:
    """Every feature that touches one band of a shard, and some that do not, in their order."""
    array = zarr.open_array(store, mode="r", zarr_format=3)
    attributes: dict[str, Any] = dict(array.attrs)
    rows = np.asarray(array[slice(*attributes["bands"][band])])
    features = np.empty(len(rows), FEATURE_LAYERS[layer])
    for name, column in zip(features.dtype.names or (), rows.T, strict=True):
        features[name] = np.array(attributes["kinds"])[column] if name == "kind" else column
    return features
