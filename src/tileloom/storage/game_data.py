"""A game's own values in a save: bytes as they are, and anything else as JSON."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from tileloom.core.errors import TileloomError, quote
from tileloom.storage.database import damaged

MAX_VALUE_BYTES = 2**28
MAX_DEPTH = 100

Encoded = dict[str, str | bytes]


def encoded(data: Mapping[str, Any]) -> Encoded:
    values: Encoded = {}
    for name, value in list(data.items()):
        place = f"data[{quote(name)}]"
        if not (isinstance(name, str) and name.isprintable()):
            raise TileloomError(f"{place}: a name must be printable text")
        is_raw = isinstance(value, bytes | bytearray)
        values[name] = bytes(value) if is_raw else json.dumps(_plain(value, place, MAX_DEPTH))
        if len(values[name]) > MAX_VALUE_BYTES:
            raise TileloomError(f"{place} passes the limit of {MAX_VALUE_BYTES:,} bytes; split it")
    return values


def decoded(values: Encoded) -> dict[str, Any]:
    try:
        return {name: v if isinstance(v, bytes) else json.loads(v) for name, v in values.items()}
    except (ValueError, RecursionError):
        raise damaged("the game's data is not JSON") from None


def _plain(value: Any, place: str, depth: int) -> Any:
    """`value` for `json`, which alone would turn the key 1 into "1" and say nothing."""
    if isinstance(value, np.generic | np.ndarray):
        if value.dtype.kind in "biu" or value.dtype in (np.float32, np.float64):
            return value.tolist()
        value = value.tolist()
    if value is None or isinstance(value, str | int | float):
        return value
    if not depth:
        raise TileloomError(f"{place} is nested over {MAX_DEPTH} deep, or holds itself")
    if isinstance(value, list | tuple):
        return [_plain(item, place, depth - 1) for item in value]
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: _plain(item, place, depth - 1) for key, item in value.items()}
    raise TileloomError(
        f"{place}: cannot save {quote(value)}; use numbers, text, lists and dicts with text keys, "
        "or make the whole value bytes"
    )
