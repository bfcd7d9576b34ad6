"""Seeds, the generator, noise and quadkeys."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import tileloom as tl
from sweeps import FAR, Call, Job, Sized

GRIDS = {
    "8 octaves": {"scale": 0.003, "octaves": 8},
    "16 octaves, finer than a tile": {"scale": 0.9, "octaves": 16},
    "a stride of 1,000": {"scale": 0.08, "octaves": 3, "stride": 1000},
}


def cases() -> Iterator[Sized | Call]:
    yield from _noise()
    rng, key, weights = tl.Xoroshiro128PP("sweep"), tl.quadkey(FAR, -FAR, 64), range(100)
    calls = {
        "`Seed` from text, and `derive`": lambda: tl.Seed("île").derive("forest"),
        "`Xoroshiro128PP.next`": rng.next,
        "`Xoroshiro128PP.randint`": lambda: rng.randint(1, 6),
        "`Xoroshiro128PP.uniform`": lambda: rng.uniform(1, 6),
        "`Xoroshiro128PP.weighted_choice` of 100": lambda: rng.weighted_choice(weights),
        "`Xoroshiro128PP.jump_64`": rng.jump_64,
        "`quadkey`": lambda: tl.quadkey(FAR, -FAR),
        "`quadkey_rect`": lambda: tl.quadkey_rect(key),
        "`quadkey_parent`, `quadkey_children`": lambda: tl.quadkey_children(tl.quadkey_parent(key)),
    }
    for work, job in calls.items():
        yield Call(work, lambda job=job: job)
    for size in 16, None:
        yield Sized(
            f"`quadkeys_covering`, size {size}",
            lambda side, size=size: partial(tl.quadkeys_covering, -7, 3, side, side, size),
        )


def _noise() -> Iterator[Sized | Call]:
    perlin, discrete = tl.PerlinNoise("sweep"), tl.DiscreteNoise("sweep")
    calibrated = partial(tl.UniformNoise, "sweep", scale=0.003, octaves=8)
    uniform, three_octaves = calibrated(), partial(perlin.grid, scale=0.08, octaves=3)
    for name, look in GRIDS.items():
        yield Sized(
            f"`PerlinNoise.grid`, {name}",
            lambda side, look=look: partial(perlin.grid, -FAR, -FAR, side, side, **look),
        )
    yield Sized("`PerlinNoise.grid`, one row", lambda n: partial(three_octaves, 0, 0, n * n, 1))
    yield Sized("`PerlinNoise.grid`, one column", lambda n: partial(three_octaves, 0, 0, 1, n * n))
    yield Sized("`PerlinNoise.at`, 8 octaves", partial(_scattered, partial(perlin.at, octaves=8)))
    yield Call("`PerlinNoise.at`, one point", lambda: partial(perlin.at, 3.5, -8.25))
    yield Call("`UniformNoise`, calibrating 8 octaves", lambda: calibrated)
    yield Sized("`UniformNoise.grid`, 8 octaves", lambda n: partial(uniform.grid, 0, 0, n, n))
    yield Call("`UniformNoise.at`, one point", lambda: partial(uniform.at, 3, -8))
    yield Sized("`DiscreteNoise.fractions`", partial(_scattered, discrete.fractions))
    yield Call("`DiscreteNoise.at`, one point", lambda: partial(discrete.at, 3, -8))


def _scattered(noise: Job, side: int) -> Job:
    return partial(noise, *np.random.default_rng(1).integers(-FAR, FAR, (2, side * side)))
