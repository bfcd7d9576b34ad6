"""Floods and paths over the `terrain` preset, against tcod."""

from collections.abc import Iterator

import numpy as np
import tcod

import tileloom as tl
from harness import Row, race


def rows() -> Iterator[Row]:
    yield from _on_terrain(1024, target=15)
    yield from _on_terrain(64, target=None)

    # Linear time is a ratio near 1.
    large, small = np.zeros((4096, 4096), dtype=bool), np.zeros((1024, 1024), dtype=bool)
    whole, piece = race(
        lambda: tl.flood_dist(large, (2048, 2048)), lambda: tl.flood_dist(small, (512, 512))
    )
    yield Row("flood, 4096² of open ground", whole, "16 times 1024²", 16 * piece)


def _on_terrain(side: int, target: float | None) -> Iterator[Row]:
    walkable = tl.load("terrain", "bench").read(0, 0, side, side).walkable
    solid = ~walkable
    tries = np.argwhere(walkable)[:: walkable.sum() // 7, ::-1].tolist()
    x, y = max(tries, key=lambda point: (tl.flood_dist(solid, point) >= 0).sum())
    goal_y, goal_x = divmod(int(tl.flood_dist(solid, (x, y)).argmax()), side)
    costs = np.random.default_rng(1).integers(1, 5, solid.shape, dtype=np.uint8) * walkable

    def dijkstra() -> None:
        dist = tcod.path.maxarray(solid.shape, dtype=np.int32)
        dist[y, x] = 0
        tcod.path.dijkstra2d(dist, walkable, 1, None, out=dist)

    def a_star() -> None:
        finder = tcod.path.Pathfinder(tcod.path.SimpleGraph(cost=costs, cardinal=1, diagonal=0))
        finder.add_root((y, x))
        finder.path_to((goal_y, goal_x))

    ours, peer = race(lambda: tl.flood_dist(solid, (x, y)), dijkstra, seconds=1)
    yield Row(f"flood, {side}² terrain", ours, "tcod.path.dijkstra2d", peer, target)
    ours, peer = race(
        lambda: tl.find_path(solid, (x, y), (goal_x, goal_y), costs=costs), a_star, seconds=1
    )
    yield Row(f"costed path across {side}² terrain", ours, "tcod.path.Pathfinder", peer)
