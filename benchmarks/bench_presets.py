"""Every endless preset: ten times the area should take ten times as long."""

import itertools
from collections.abc import Callable, Iterator

import tileloom as tl
from harness import Row, race


def rows() -> Iterator[Row]:
    for preset in tl.presets():
        world = tl.load(preset, seed="scaling", threads=1)
        if world.bounds is None:
            large, small = race(_reads(world, 3238), _reads(world, 1024), seconds=0)
            yield Row(f"`{preset}`, 3238²", large, "10 x 1024²", 10 * small)


def _reads(world: tl.World, side: int) -> Callable[[], object]:
    def read() -> None:
        world.clear_cache()
        world.read(next(places), -side // 2, side, side)

    places = itertools.cycle([-side // 2, -side, 0])
    return read
