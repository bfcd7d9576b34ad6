"""BSP dungeons against tcod's, and cave smoothing against SciPy."""

import itertools
import random
from collections.abc import Iterator

import numpy as np
import tcod.bsp
import tcod.random
from scipy import ndimage

import tileloom as tl
from harness import Row, race


def tcod_dungeon(w: int, h: int, seed: int, depth: int = 32) -> tuple[np.ndarray, list]:
    """As tcod's tutorials do it: split, slice a room into each leaf, join siblings by an L."""
    dice, dug, rooms, centres = random.Random(seed), np.zeros((h, w), dtype=bool), [], {}
    tree = tcod.bsp.BSP(0, 0, w, h)
    tree.split_recursive(depth, 7, 7, 1.5, 1.5, tcod.random.Random(seed=seed))
    for node in tree.post_order():
        if node.children:
            (x0, y0), (x1, y1) = (centres[id(child)] for child in node.children)
            dug[y0, min(x0, x1) : max(x0, x1) + 1] = True
            dug[min(y0, y1) : max(y0, y1) + 1, x1] = True
            centres[id(node)] = x0, y0
        else:
            wide, high = dice.randint(3, node.width - 2), dice.randint(3, node.height - 2)
            x = node.x + dice.randint(1, node.width - wide - 1)
            y = node.y + dice.randint(1, node.height - high - 1)
            dug[y : y + high, x : x + wide] = True
            rooms.append((x, y, wide, high))
            centres[id(node)] = x + wide // 2, y + high // 2
    return dug, rooms


def scipy_caves(solid: np.ndarray) -> np.ndarray:
    for _ in range(4):
        solid = ndimage.convolve(solid.view(np.uint8), np.ones((3, 3)), mode="constant", cval=1) > 4
    return solid


def rows() -> Iterator[Row]:
    seeds = itertools.count()

    def dungeon(w: int, h: int) -> object:
        made = tl.generate_dungeon(w, h, seed=next(seeds))
        return made.open, made.rooms  # The list of rooms is made on first use.

    # We dig about 46 rooms. The customary five levels give tcod 25, and no cap gives it 49.
    ours, peer = race(lambda: dungeon(80, 50), lambda: tcod_dungeon(80, 50, next(seeds), depth=5))
    yield Row("dungeon, 80x50", ours, "`tcod.bsp` with NumPy carving, 5 levels", peer, 5)

    ours, peer = race(lambda: dungeon(80, 50), lambda: tcod_dungeon(80, 50, next(seeds)))
    yield Row("dungeon, 80x50", ours, "the same, to as many rooms", peer, 5)

    ours, peer = race(lambda: dungeon(512, 512), lambda: tcod_dungeon(512, 512, next(seeds)))
    yield Row("dungeon, 512²", ours, "`tcod.bsp` with NumPy carving", peer)

    # Linear time is a ratio near 1. The pieces are kept, as the whole is.
    whole, pieces = race(
        lambda: dungeon(4096, 4096), lambda: [dungeon(512, 512) for _ in range(64)]
    )
    yield Row("dungeon, 4096²", whole, "the same area as 64 of 512²", pieces, 0.7)

    solid = np.random.default_rng(1).random((1024, 1024)) < 0.45
    ours, peer = race(lambda: tl.smooth_caves(solid), lambda: scipy_caves(solid))
    yield Row("cave smoothing, 4 steps, 1024²", ours, "`scipy.ndimage.convolve`", peer)
