"""One shard of a grid, in the layout of Zarr's `sharding_indexed` codec.

    [chunk][chunk]...[offset, size of each chunk, in reading order][CRC-32C of that index]

Zarr's own writer and reader take longer over a shard than `terrain` takes to generate it, nearly
all of it in scheduling chunks. So these two functions call its compressor directly.
"""

import struct
from typing import Any, BinaryIO

import google_crc32c
import numpy as np
from numcodecs import Zstd
from numpy.typing import NDArray

from tileloom.core.rect import Rect

CHUNK, SHARD = 256, 2048
ZSTD: dict[str, Any] = {"level": 1, "checksum": True}

_CHUNKS = SHARD // CHUNK
_ABSENT = 2**64 - 1
_INDEX_BYTES = _CHUNKS * _CHUNKS * 16 + 4


def encode_shard(grid: NDArray[Any], fill: int) -> bytes:
    """The file for up to `SHARD` by `SHARD` values. Chunks that hold only `fill` are left out."""
    codec, frame = Zstd(**ZSTD), Rect(0, 0, *grid.shape[::-1])
    index = np.full((_CHUNKS, _CHUNKS, 2), _ABSENT, "<u8")
    chunk = np.empty((CHUNK, CHUNK), grid.dtype.newbyteorder("<"))
    empty = np.full_like(chunk, fill).tobytes()
    parts, offset = [], 0
    for piece in frame.pieces(CHUNK, CHUNK):
        if piece.area < chunk.size:
            chunk[...] = fill
        chunk[: piece.h, : piece.w] = grid[piece.within(frame)]
        if (raw := chunk.tobytes()) != empty:
            parts.append(codec.encode(raw))
            index[piece.y // CHUNK, piece.x // CHUNK] = offset, len(parts[-1])
            offset += len(parts[-1])
    return b"".join([*parts, _with_checksum(index.tobytes())])


def decode_chunk(
    file: BinaryIO, col: int, row: int, dtype: np.dtype[Any], fill: int
) -> NDArray[Any]:
    """One chunk of a shard's file. A damaged one raises `RuntimeError` or `ValueError`."""
    size = file.seek(-_INDEX_BYTES, 2)
    index = file.read()
    if _with_checksum(index[:-4]) != index:
        raise ValueError("its index has the wrong checksum")
    offset, length = struct.unpack_from("<QQ", index, 16 * (row * _CHUNKS + col))
    if offset == length == _ABSENT:
        return np.full((CHUNK, CHUNK), fill, dtype)
    if offset + length > size:
        raise ValueError("its index points outside it")
    file.seek(offset)
    chunk = np.empty((CHUNK, CHUNK), dtype.newbyteorder("<"))
    Zstd().decode(file.read(length), chunk.view(np.uint8))
    return chunk


def _with_checksum(index: bytes) -> bytes:
    return index + struct.pack("<I", google_crc32c.value(index))
