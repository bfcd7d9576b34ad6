"""A scene from a user's incomplete set, repair included, against the built-in art."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import tileloom as tl
from harness import Row, race


def _incomplete_set() -> tl.TilesetFile:
    """Four terrains that meet only the first, with no diagonals."""
    pairs = (p for other in (2, 3, 4) for p in itertools.product((1, other), repeat=4))
    ids = sorted({(0, b, 0, d, 0, c, 0, a) for a, b, c, d in pairs if not a == d != b == c})
    wang_set = {
        "colors": [{"name": name} for name in ("land", "water", "sand", "mountain")],
        "wangtiles": [{"tileid": cell, "wangid": wang_id} for cell, wang_id in enumerate(ids)],
    }
    tileset = {"image": "set.png", "tilewidth": 16, "tileheight": 16, "wangsets": [wang_set]}
    picture = tl.encode_png(np.full((128, 128, 4), 255, np.uint8))
    contents = {"set.tsj": json.dumps(tileset).encode(), "set.png": picture}
    return tl.TilesetFile(file=Path("set.tsj"), map={"ice": "water"}, contents=contents)


def rows() -> Iterator[Row]:
    fresh = itertools.count(0, 8192)
    own, painted = (tl.load("terrain", 1, tileset=t, threads=1) for t in (_incomplete_set(), None))
    small, peer, large = race(
        lambda: tl.scene(own, next(fresh), 0, 1024, 1024),
        lambda: tl.scene(painted, next(fresh), 0, 1024, 1024),
        lambda: tl.scene(own, next(fresh), 0, 3238, 3238),
    )
    yield Row("`terrain` scene with a user's set and repair, 1024²", small, "built-in art", peer)
    yield Row("the same at ten times the area", large, "ten of 1024²", 10 * small, 0.8)
