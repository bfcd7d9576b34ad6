"""Noise and climate terrain, against FastNoiseLite's noise alone."""

import itertools
from collections.abc import Iterator

import tileloom as tl
from harness import Row, fnl, race


def rows() -> Iterator[Row]:
    # Every call reads ground that no earlier call has seen.
    fresh = itertools.count(0, 8192)

    noise = tl.PerlinNoise("bench")
    ours, peer = race(
        lambda: noise.grid(next(fresh), 0, 512, 512, scale=0.08, octaves=3), fnl(512, 512)
    )
    yield Row("3-octave noise grid, 512²", ours, "FNL", peer, 8)

    alone, paired = (tl.load("terrain", "bench", threads=threads) for threads in (1, 2))
    ours, peer = race(lambda: alone.read(next(fresh), 0, 64, 64), fnl(128, 64))
    yield Row("one fresh 64² `terrain` chunk", ours, "FNL, 8,192 points", peer, 1)

    one, two, peer = race(
        lambda: alone.read(next(fresh), 0, 4096, 4096),
        lambda: paired.read(next(fresh), 0, 4096, 4096),
        fnl(4096, 4096),
        seconds=8,
    )
    yield Row("`terrain`, all four passes, 4096²", one, "FNL", peer, 3)
    yield Row("the same on two threads", two, "one thread", one, 1.7)
