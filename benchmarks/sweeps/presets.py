"""Every endless preset through `world.read`, in windows of every shape and place."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

import tileloom as tl
from sweeps import FAR, Call, Job, Sized

WINDOWS: dict[str, Callable[[int], tl.Rect]] = {
    "square": lambda side: tl.Rect(-side // 2, -side // 2, side, side),
    "far away": lambda side: tl.Rect(FAR, -FAR, side, side),
    "32 tiles high": lambda side: tl.Rect(-side, 7, side * side // 32, 32),
    "32 tiles wide": lambda side: tl.Rect(7, -side, 32, side * side // 32),
}


def cases() -> Iterator[Sized | Call]:
    for preset in tl.presets():
        yield Call(f"`load` of `{preset}`", lambda p=preset: partial(tl.load, p, seed="sweep"))
        world = tl.load(preset, seed="sweep", threads=1)
        if world.bounds is None:
            for shape, window in WINDOWS.items():
                yield Sized(f"`{preset}`, {shape}", partial(fresh_read, world, window))
            yield Call(f"`{preset}`, the next tile of a row", partial(_tiles, world, 1))
            yield Call(f"`{preset}`, a lone tile", partial(_tiles, world, 10_007))


def fresh_read(world: tl.World, window: Callable[[int], tl.Rect], side: int) -> Job:
    world.clear_cache()
    return partial(world.read, *window(side))


def _tiles(world: tl.World, step: int) -> Job:
    columns = itertools.count(0, step)
    return lambda: world.read(next(columns), 5, 1, 1)
