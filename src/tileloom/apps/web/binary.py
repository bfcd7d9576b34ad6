"""A chunk as bytes: little-endian, with each part starting at a multiple of 8.

| header, 40 bytes | each layer | props, 40 bytes each | markers, 32 bytes and a name each |
"""

import struct

import numpy as np

from tileloom.apps.web.answers import grids
from tileloom.engine.patch import Patch

_MAGIC = b"TLC1"
_HEADER = struct.Struct("<4sIqqIIII")
_MARKER = struct.Struct("<qqQQ")
_PROP = np.dtype(
    {
        "names": ["x", "y", "w", "h", "id", "clip", "blocks", "wood"],
        "formats": ["<i8", "<i8", "<i4", "<i4", "<u8", "<i4", "?", "?"],
        "itemsize": 40,
    }
)


def encode_chunk(patch: Patch) -> bytes:
    layers, props = grids(patch), np.zeros(len(patch.props), _PROP)
    for name in _PROP.names or ():
        props[name] = patch.props[name]
    parts = [
        _HEADER.pack(_MAGIC, len(layers), *patch.rect, len(props), len(patch.markers)),
        *(grid.astype(grid.dtype.newbyteorder("<")).tobytes() for grid in layers.values()),
        props.view(np.uint8).tobytes(),
    ]
    for marker in patch.markers:
        kind = marker.kind.encode()
        parts.append(_MARKER.pack(marker.x, marker.y, marker.id, len(kind)) + kind)
    return b"".join(part + bytes(-len(part) % 8) for part in parts)
