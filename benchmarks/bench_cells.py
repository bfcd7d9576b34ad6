"""Painted cells, against SciPy's k-d tree finding each tile's cell and nothing more."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.spatial import cKDTree

import tileloom as tl
from harness import Row, race


def _labels(side: int) -> Callable[[], object]:
    sites = np.random.default_rng(1).integers(0, side, ((side // 32) ** 2, 2))
    tiles = np.mgrid[:side, :side].reshape(2, -1).T.astype(np.float64, order="C")
    return lambda: cKDTree(sites).query(tiles)


def _fresh(world: tl.World, side: int) -> Callable[[], object]:
    return lambda: (world.clear_cache(), world.read(0, 0, side, side))


def rows() -> Iterator[Row]:
    islands = tl.load("islands", "bench", threads=1)
    (stage,) = islands.recipe.stages
    crowded = [dict(stage.infections[0]) | {"spacing": 96}]
    land = tl.World([tl.Cells(**dict(stage) | {"infections": crowded})], seed="bench", threads=1)

    ours, on_land, peer = race(_fresh(islands, 1024), _fresh(land, 1024), _labels(1024))
    yield Row("`islands`, 1024², 1,024 cells", ours, "cKDTree, labels alone", peer, 5)
    yield Row("the same, nearly every cell land", on_land, "cKDTree, labels alone", peer, 5)

    ours, peer = race(lambda: islands.read(200, 200, 64, 64), _labels(64), seconds=0.5)
    yield Row("a 64² `islands` chunk, its cells known", ours, "cKDTree, labels alone", peer)

    # 512² pays for a whole chart and uses a quarter of it, so 2048² is the stricter yardstick.
    small, middle, large = race(*(_fresh(islands, side) for side in (512, 2048, 8192)))
    yield Row("`islands`, 8192²", large, "256 times 512²", 256 * small, 0.9)
    yield Row("the same", large, "16 times 2048²", 16 * middle)
