"""Baking a window, reading it back, and lazy arrays."""

import itertools
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import tileloom as tl
from sweeps import Call, Job, Sized


def cases() -> Iterator[Sized | Call]:
    with tempfile.TemporaryDirectory() as folder:
        paths = (Path(folder, f"{number}.zarr") for number in itertools.count())
        for preset in "terrain", "overworld":
            world = tl.load(preset, seed="sweep", threads=1)
            yield Sized(f"`bake` of `{preset}`", partial(_bake, world, paths, 1))
            yield Sized(f"`bake` of `{preset}`, 16 times as wide", partial(_bake, world, paths, 4))
            yield Sized(f"`to_dask` of `{preset}`", partial(_lazy, world))
            tl.bake(world, 0, 0, 3300, 3300, path := next(paths))
            yield Call(f"`load` of baked `{preset}`", lambda path=path: partial(tl.load, path))
            yield Sized(f"Reading baked `{preset}`", partial(_read, tl.load(path, threads=1)))


def _bake(world: tl.World, paths: Iterator[Path], stretch: int, side: int) -> Job:
    return partial(tl.bake, world, -9, -9, side * stretch, side // stretch, next(paths))


def _lazy(world: tl.World, side: int) -> Job:
    return lambda: world.to_dask(0, 0, side, side)["walkable"].sum().compute(scheduler="sync")


def _read(world: tl.World, side: int) -> Job:
    world.clear_cache()
    return partial(world.read, 9, 9, side, side)
