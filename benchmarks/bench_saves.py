"""A million edits: each step against a tenth of the work done ten times, or an unedited world."""

import itertools
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import tileloom as tl
from harness import Row, race

MILLION = 10**6


def timed(job: Callable[[], object]) -> float:
    start = time.thread_time()
    job()
    return time.thread_time() - start


def edit(world: tl.World, points: list[list[int]]) -> None:
    for x, y in points:
        world.set(x, y, "water")


def lifetime(path: Path, count: int, spread: int) -> tuple[tl.World, list[float]]:
    """A world with `count` edits, and the seconds to make, save and load them."""
    world, side = tl.load("terrain", "bench", threads=1), int(count**0.5) * spread
    points = np.random.default_rng(1).integers(0, side, (count, 2)).tolist()
    jobs = partial(edit, world, points), partial(world.save, path), partial(tl.load, path)
    return world, [timed(job) for job in jobs]


def rows() -> Iterator[Row]:
    for name, spread in ("clustered", 2), ("scattered", 1000):
        with tempfile.TemporaryDirectory() as folder:
            yield from compared(Path(folder), name, spread)


def compared(folder: Path, name: str, spread: int) -> Iterator[Row]:
    plain, _ = lifetime(folder / "plain", 0, spread)
    _, tenths = lifetime(folder / "tenth", MILLION // 10, spread)
    world, wholes = lifetime(folder / "whole", MILLION, spread)
    for step, whole, tenth in zip(("make", "save", "load"), wholes, tenths, strict=True):
        yield Row(f"{step} a million {name} edits", whole, "10 times 100,000", 10 * tenth, 0.6)

    fresh = itertools.count(-8192, -8192)
    ours, peer = race(
        lambda: world.read(next(fresh), 0, 256, 256), lambda: plain.read(next(fresh), 0, 256, 256)
    )
    yield Row(f"read 256² away from the {name} edits", ours, "an unedited world", peer, 0.9)

    def save_one_more(game: tl.World, path: Path) -> None:
        game.set(next(fresh), 0, "ice")
        game.save(path)

    ours, peer = race(
        partial(save_one_more, world, folder / "whole"),
        partial(save_one_more, plain, folder / "plain"),
    )
    yield Row(f"save one edit after the {name} ones", ours, "a new game", peer, 0.7)
