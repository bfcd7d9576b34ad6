"""Packing, against SciPy's Poisson disk sampling, and the two scattering stages in a world."""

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
    density = tl.DensityRamp(field="growth", low=0.4, high=0.7)
    woods = tl.Planting(plate="conifers", on=["land"], density=density, wood=True)
    fields, fresh = {"growth": tl.NoiseField(scale=0.02)}, itertools.count(8192, 8192)
    for stage in tl.Scatter(**dict(woods)), tl.Sprinkle(plantings=[woods]):
        world = tl.World([tl.Terrain(), stage], seed="bench", fields=fields, threads=1)
        props = len(world.read(0, 0, 1024, 1024).props) / 1024**2
        for side in 64, 1024:
            ours, peer = race(
                lambda world=world, side=side: world.read(next(fresh), 0, side, side),
                fnl(side, side),
            )
            work = f"`terrain` and a `{stage.name}` forest, {props:.2f} props a tile, {side}²"
            yield Row(work, ours, "FNL", peer)
