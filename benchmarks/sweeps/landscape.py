"""Fields, the stages that shape land, and rivers."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import tileloom as tl
from sweeps import FAR, Call, Job, Sized
from sweeps.presets import WINDOWS, fresh_read

HILLS = {"elevation": tl.PerlinField(scale=0.004, octaves=4)}
CONFETTI = {"elevation": tl.PerlinField(scale=0.7, octaves=1)}
COASTS = tl.Bands(field="elevation", bands=[{"kind": "water", "below": 0}, {"kind": "grass"}])

FIELDS = {
    "`perlin`, 16 ridged octaves": tl.PerlinField(scale=0.001, octaves=16, ridged=True),
    "`perlin`, step 2": tl.PerlinField(octaves=8, step=2),
    "`perlin`, step 256": tl.PerlinField(scale=0.001, octaves=8, step=256),
    "`warp`, 8 octaves": tl.WarpField(field="elevation", distance=10**6, octaves=8),
    "`distance`": tl.DistanceField(x=FAR),
    "`formula` of 60 roots": tl.FormulaField(
        formula="+".join(f"sqrt({number}+h)" for number in range(1, 61))
    ),
}

_LEVELS = np.linspace(-0.5, 0.5, 255).tolist()
_RULES = [tl.Zone(name=f"z{n}", where=f"elevation < {level}") for n, level in enumerate(_LEVELS)]
STAGES = {
    "`bands`, 255 of them": (
        HILLS,
        tl.Bands(
            name="many",
            field="elevation",
            bands=[tl.Band(kind="sand", below=level) for level in _LEVELS],
        ),
    ),
    "`zones`, 255 of them": (HILLS, tl.Zones(zones=[*_RULES[:-1], tl.Zone(name="rest")])),
    "`replace`, 64 from water": (
        HILLS,
        tl.Replace(kind="sand", near=["water"], distance=64, where="elevation > 0.01"),
    ),
    "`despeckle`, confetti under 64": (CONFETTI, tl.Despeckle(smaller_than=64)),
    "`rivers`": (HILLS, tl.Rivers()),
    "`rivers`, close and long": (HILLS, tl.Rivers(spacing=8, longest=128, springs=1)),
    "`rivers`, wide with wide banks": (
        HILLS,
        tl.Rivers(springs=1, widest=32, lake_radius=128, banks={"grass": "sand"}, bank_width=64),
    ),
}


def cases() -> Iterator[Sized | Call]:
    for work, field in FIELDS.items():
        fields = {**HILLS, "h": HILLS["elevation"], "timed": field}
        sampler = tl.World([COASTS], seed="sweep", fields=fields).field("timed")
        # Any larger, and fresh memory for the result would cost more than the quickest fields.
        yield Sized(f"{work}, `grid`", partial(_far_grid, sampler.grid), 768)
        yield Sized(f"{work}, `at`", partial(_at_points, sampler.at), 256)
    for work, (fields, stage) in STAGES.items():
        world = tl.World([COASTS, stage], seed="sweep", fields=fields, threads=1)
        yield Sized(work, partial(fresh_read, world, WINDOWS["far away"]))
        yield Call(f"{work}, one tile", lambda w=world: partial(w.read, 5, 5, 1, 1))

    yield Sized("`within_distance`, 64", lambda side: partial(tl.within_distance, _dice(side), 64))
    yield Sized("`despeckle`, checkerboard", lambda side: partial(tl.despeckle, _board(side), 64))
    yield Sized("`despeckle`, slanting bars", lambda side: partial(tl.despeckle, _bars(side), 64))
    yield Sized("`trace_rivers`, all springs", partial(_slope, 20))
    yield Sized("`trace_rivers`, all springs, 128 links", partial(_slope, 128))

    plan = tl.World([COASTS, tl.Rivers()], seed="sweep", fields=HILLS).plan("rivers")
    wetness = partial(tl.wetness_grid, plan, bank=3)
    yield Sized("`wetness_grid`", lambda side: partial(wetness, 0, 0, side, side))
    yield Sized("`wetness_at`", partial(_at_points, partial(tl.wetness_at, plan, bank=3)), 256)


def _far_grid(grid: Callable[..., object], side: int) -> Job:
    """Somewhere new each time, so that no field has kept it."""
    return partial(grid, int(np.random.default_rng().integers(FAR)), 0, side, side)


def _at_points(at: Callable[..., object], side: int) -> Job:
    return partial(at, *np.random.default_rng(1).integers(-1000, 1000, (2, side * side)))


def _dice(side: int) -> np.ndarray:
    return np.random.default_rng(1).random((side, side)) < 0.001


def _board(side: int) -> np.ndarray:
    return (np.indices((side, side)).sum(axis=0) % 2).astype(np.uint8)


def _bars(side: int) -> np.ndarray:
    """Groups too large to go, in which every other tile looks like the first."""
    return (np.indices((side, side)).sum(axis=0) // 2 % 3).astype(np.uint8)


def _slope(longest: int, side: int) -> Job:
    y, x = np.indices((side, side))
    heights = x + abs(y - side // 2) - side // 2
    return partial(tl.trace_rivers, x, y, heights, np.ones_like(x), longest=longest)
