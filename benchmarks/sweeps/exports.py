"""`export` in every format, from an empty cache into an empty folder."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import tileloom as tl
from sweeps import FAR, Call, Job, Sized
from sweeps.art import FOLDER, every_style, star_set, star_world

SIDE = 256
"""Ten times this area is within the limit of LDtk, the lowest."""
SUFFIXES = ".tmx", ".tmj", ".ldtk", ".tscn", ".npz"


def cases() -> Iterator[Sized | Call]:
    overworld = tl.load("overworld", "sweep", threads=1)
    for suffix in SUFFIXES:
        yield Sized(f"`export` as {suffix}", partial(_export, overworld, suffix), SIDE)
        yield Call(f"`export` as {suffix}, one tile again", partial(_export, overworld, suffix, 1))

    maps = {
        "infinite": partial(_export, overworld, infinite=True),
        "32 tiles wide": partial(_export, overworld, window=_column),
        "every style in speckle": partial(_export, every_style()),
        "a set of 100 terrains": partial(_export, star_world(100, star_set(100, 32))),
    }
    for name, export in maps.items():
        yield Sized(f"`export` as .tmx, {name}", partial(export, ".tmx"), SIDE)
    large = star_world(4, star_set(4, 256))
    yield Call("`export` as .tmx, one tile of 256 px again", partial(_export, large, ".tmx", 1))


def _square(side: int) -> tl.Rect:
    return tl.Rect(FAR, -FAR, side, side)


def _column(side: int) -> tl.Rect:
    return tl.Rect(7, -side, 32, side * side // 32)


def _export(
    world: tl.World,
    suffix: str,
    side: int,
    *,
    window: Callable[[int], tl.Rect] = _square,
    infinite: bool = False,
) -> Job:
    """The job's first call writes the art too, and later ones find it there."""
    world.clear_cache()
    folder = Path(FOLDER.name, "maps")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return partial(tl.export, world, *window(side), folder / f"map{suffix}", infinite=infinite)
