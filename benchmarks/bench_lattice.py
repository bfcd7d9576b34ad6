"""Lattices against NetworkX, growth in small steps against itself, and the `city` preset."""

import itertools
from collections.abc import Iterator

import networkx as nx

import tileloom as tl
from harness import Row, fnl, race


def rows() -> Iterator[Row]:
    for side, target in (500, 30), (30, None):
        ours, peer = race(
            lambda side=side: tl.Lattice(1, thin=0.1).grow(tl.Rect(0, 0, side, side)),
            lambda side=side: nx.grid_2d_graph(side, side),
            seconds=1,
        )
        yield Row(f"lattice, {side}² nodes", ours, "networkx.grid_2d_graph", peer, target)

    for walk, stride in ("adjoining", 4), ("far apart", 10**8):
        long, short = race(
            lambda stride=stride: _walk(4000, stride),
            lambda stride=stride: _walk(500, stride),
            seconds=1,
        )
        yield Row(f"4,000 growths of 4² nodes, {walk}", long, "8 times 500", 8 * short)

    city, fresh = tl.load("city", "bench", threads=1), itertools.count(0, 8192)
    ours, peer = race(lambda: city.read(next(fresh), 0, 512, 512), fnl(512, 512), seconds=1)
    yield Row("`city`, 512²", ours, "FNL", peer)


def _walk(steps: int, stride: int) -> None:
    lattice = tl.Lattice(1, thin=0.1)
    for step in range(steps):
        lattice.grow(tl.Rect(step * stride, -step * (stride // 2), 4, 4))
