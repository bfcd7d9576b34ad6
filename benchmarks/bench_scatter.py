"""Packing, against SciPy's Poisson disk sampling, and what scatter stages add to a world."""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.stats import qmc

import tileloom as tl
from harness import Row, fnl, race


def rows() -> Iterator[Row]:
    yield from _packing()
    yield from _stages()


def _packing() -> Iterator[Row]:
    def poisson() -> object:
        return qmc.PoissonDisk(2, radius=0.04, rng=1).fill_space()

    mixed = np.random.default_rng(26).integers(8, 48, (26, 2))
    for name, sizes, side in (
        ("26 box sizes", mixed, 1000),
        ("boxes 20 times apart", [(100, 100), (5, 5)], 500),
    ):
        jobs = [
            lambda sizes=sizes, span=span: tl.fill_region(sizes, tl.Rect(0, 0, span, span))
            for span in (side, 10 * side)
        ]
        times = race(*jobs, poisson)
        small, large, peer = (
            time / len(job()) for time, job in zip(times, [*jobs, poisson], strict=True)
        )
        yield Row(f"packing {name}, a box", small, "SciPy `PoissonDisk`, a point", peer, 250)
        yield Row("the same at 100x the area", large, "the small area", small, 1)


def _stages() -> Iterator[Row]:
    def woods(plate: str, low: float, high: float) -> tl.Scatter:
        density = tl.Density(field="growth", low=low, high=high, peak=0.8)
        return tl.Scatter(name=plate, plate=plate, on=["land"], density=density, wood=True)

    stages = [
        tl.Terrain(),
        woods("conifers", 0.6, 0.8),
        woods("broadleaf", 0.35, 0.15),
        tl.Scatter(name="palms", plate="palms", on=["sand"], density=0.05),
        tl.Scatter(name="rocks", plate="rocks", density=0.01),
        tl.Scatter(name="flowers", plate="flowers", on=["land"], density=0.02, decoration=True),
    ]
    world = tl.World(stages, seed="bench", fields={"growth": tl.NoiseField(scale=0.02)}, threads=1)
    props = len(world.read(0, 0, 1024, 1024).props) / 1024**2
    fresh = itertools.count(8192, 8192)
    for side in 64, 2048:
        ours, peer = race(lambda side=side: world.read(next(fresh), 0, side, side), fnl(side, side))
        work = f"`terrain` and five scatter stages, {props:.2f} props a tile, {side}²"
        yield Row(work, ours, "FNL", peer)
