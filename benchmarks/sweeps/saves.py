"""Every edit, and saving and loading them. An area's edits are made in the costliest pattern."""

import itertools
import pickle
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

import tileloom as tl
from sweeps import FAR, Call, Job, Sized

Edit = Callable[[tl.World, int], Job]
"""Given a world and a side, prepares the edit of that square."""

_FOLDER = tempfile.TemporaryDirectory()
_NUMBERS = itertools.count()


def cases() -> Iterator[Sized | Call]:
    yield from _edits()
    yield from _saves()
    yield from _single_calls()


def _edits() -> Iterator[Sized]:
    yield Sized("`world.set`, each tile", partial(_on_new, _each_tile), 128)
    yield Sized("`world.fill`", partial(_on_new, _fill))
    yield Sized("`world.fill`, one tile wide", partial(_on_new, _column), 256)
    yield Sized("`world.build`, a checkerboard", partial(_on_new, _checkerboard))
    yield Sized("`world.place_prop`, on one tile in 16", partial(_on_new, _plant), 128)
    yield Sized("`world.remove_prop`, a whole wood", partial(_on_new, _fell), 512)
    yield Sized("`world.restore`, of a checkerboard", partial(_after, _checkerboard, _restore))
    yield Sized("`world.fill`, over placed props", partial(_after, _plant, _fill), 128)
    for name, edit in ("a checkerboard", _checkerboard), ("a felled wood", _fell):
        yield Sized(f"`world.read` of {name}", partial(_after, edit, _read), 512)


def _saves() -> Iterator[Sized]:
    for name, edit, side in ("a checkerboard", _checkerboard, 1024), ("lone edits", _lone, 128):
        edited = cache(partial(_edited, edit))
        for work, use in [("world.save", _save), ("load", _load), ("world.snapshot", _snapshot)]:
            yield Sized(f"`{work}` of {name}", lambda n, e=edited, use=use: use(e(n)), side)
    yield Sized("`world.save` of `data`, a number a tile", _data, 256)


def _single_calls() -> Iterator[Call]:
    world, steps, path = _new("overworld"), itertools.count(), _new_path()

    def autosave() -> None:
        world.set(next(steps), 0, "water")
        world.save(path)

    jobs: dict[str, Job] = {
        "`world.set`, far away": lambda: world.set(FAR, -FAR, "water"),
        "`world.set`, a kind that the recipe lacks": lambda: _new().set(0, 0, "planks"),
        "`world.restore`, everywhere": lambda: world.restore(-FAR, -FAR, 2 * FAR, 2 * FAR),
        "`world.changed_since`": lambda: world.changed_since(0),
        "`world.save` of `overworld`, to a new file": lambda: world.save(_new_path()),
        "`world.save` of one more edit": autosave,
        "`world.bundle`": world.bundle,
        "`world.snapshot` of `overworld`": world.snapshot,
        "Pickling `overworld`, there and back": lambda: pickle.loads(pickle.dumps(world)),
    }
    for work, job in jobs.items():
        yield Call(work, lambda job=job: job)
    yield Call("`load` of a saved `overworld`", partial(_load, world))


def _new(preset: str = "mushrooms") -> tl.World:
    return tl.load(preset, seed="sweep", threads=1)


def _new_path() -> Path:
    return Path(_FOLDER.name, f"{next(_NUMBERS)}.tileloom")


def _on_new(edit: Edit, side: int) -> Job:
    world = _new()
    world.set(-9, -9, world.kinds[0].name)  # The first edit measures the art.
    return edit(world, side)


def _edited(edit: Edit, side: int) -> tl.World:
    world = _new()
    edit(world, side)()
    return world


def _after(first: Edit, second: Edit, side: int) -> Job:
    return second(_edited(first, side), side)


def _each_tile(world: tl.World, side: int, step: int = 1) -> Job:
    kind, points = world.kinds[0].name, list(tl.Rect(0, 0, side, side).points())
    return lambda: [world.set(x * step, y * step, kind) for x, y in points]


def _lone(world: tl.World, side: int) -> Job:
    """As many edits as the square has tiles, so far apart that each takes a row of the save."""
    return _each_tile(world, side, step=1000)


def _fill(world: tl.World, side: int) -> Job:
    return partial(world.fill, -5, -5, side, side, world.kinds[0].name)


def _column(world: tl.World, side: int) -> Job:
    return partial(world.fill, FAR, 0, 1, side * side, world.kinds[0].name)


def _checkerboard(world: tl.World, side: int) -> Job:
    rows = [("# " * side)[y % 2 :][:side] for y in range(side)]
    return partial(world.build, 0, 0, rows, {"#": "structure"})


def _plant(world: tl.World, side: int) -> Job:
    points = list(tl.Rect(0, 0, side // 4, side // 4).points())
    return lambda: [world.place_prop(4 * x, 4 * y, world.clips[-1]) for x, y in points]


def _fell(world: tl.World, side: int) -> Job:
    return partial(world.remove_prop, world.props_in(0, 0, side, side))


def _restore(world: tl.World, side: int) -> Job:
    return partial(world.restore, 0, 0, side, side)


def _read(world: tl.World, side: int) -> Job:
    world.clear_cache()
    return partial(world.read, 0, 0, side, side)


def _save(world: tl.World) -> Job:
    return partial(world.save, _new_path())


def _load(world: tl.World) -> Job:
    world.save(path := _new_path())
    return partial(tl.load, path)


def _snapshot(world: tl.World) -> Job:
    return world.snapshot


def _data(side: int) -> Job:
    world = _new("terrain")
    world.data["fog"] = np.zeros((side, side), np.uint8)
    return _save(world)
