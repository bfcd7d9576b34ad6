"""Packing, the stages that plant props, plates, and pictures of them."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import tileloom as tl
from sweeps import FAR, Call, Job, Sized
from sweeps.presets import WINDOWS, fresh_read

SIZES = {
    "one size": [(7, 5)],
    "1,000 sizes": np.random.default_rng(1).integers(4, 40, (1000, 2)).tolist(),
    "sizes 100 times apart": [(300, 300), (30, 30), (3, 3)],
    "crossing planks, 20:1": [(60, 3), (3, 60)],
}
RAGGED = tl.DensityRamp(field="speckle", low=0.5, high=0.51)
STAGES = {
    "`scatter`, full": tl.Scatter(plate="broadleaf"),
    "`scatter`, sparse decoration": tl.Scatter(plate="flowers", density=0.2, decoration=True),
    "`scatter`, speckled ground": tl.Scatter(plate="mushrooms", density=RAGGED),
    "`scatter`, huge footprints": tl.Scatter(footprints={"hill": (512, 400)}, spacing=16),
    "`sprinkle`, 64 plantings": tl.Sprinkle(
        plantings=[{"plate": "rocks", "density": 1 / 64, "spacing": n / 64} for n in range(64)]
    ),
    "`sprinkle`, huge footprints": tl.Sprinkle(plantings=[{"footprints": {"hill": (512, 400)}}]),
}


def cases() -> Iterator[Sized | Call]:
    yield from _packing()
    yield from _stages()
    yield from _plates()
    yield from _pictures()


def _packing() -> Iterator[Sized]:
    def fill(sizes: list[tuple[int, int]], shape: str = "far away", **options: object) -> Callable:
        return lambda side: partial(tl.fill_region, sizes, WINDOWS[shape](side), **options)

    for name, sizes in SIZES.items():
        yield Sized(f"`fill_region`, {name}", fill(sizes))
    # At 1024², too few of their blocks would be whole.
    yield Sized("`fill_region`, crossing planks, 64:1", fill([(64, 1), (1, 64)]), 2048)
    small = [(9, 7), (3, 4)]
    yield Sized("`fill_region`, 32 high", fill(small, "32 tiles high"))
    yield Sized("`fill_region`, wrapped and spaced", fill(small, wrap=True, spacing=2))


def _stages() -> Iterator[Sized | Call]:
    fields = {"speckle": tl.NoiseField(scale=0.3)}
    for name, stage in STAGES.items():
        world = tl.World([stage], seed="sweep", kinds=["grass"], fields=fields, threads=1)
        yield Sized(name, partial(fresh_read, world, WINDOWS["far away"]), 512)
    spawns = tl.Spawns(on=["grass"], density=0.25, weights={"rat": 1, "bat": 1, "elf": 1})
    world = tl.World([spawns, tl.MarkerProps(plate="dungeon")], "sweep", kinds=["grass"], threads=1)
    yield Sized("`spawns` and `marker_props`", partial(fresh_read, world, WINDOWS["square"]), 512)
    world = tl.load("mushrooms", seed="sweep", threads=1)

    def props_in(side: int) -> Job:
        world.clear_cache()
        return partial(world.props_in, -side, FAR, side, side)

    def props_at(step: float) -> Job:
        places = itertools.count(0.5, step)
        return lambda: world.props_at(next(places), -3.25)

    yield Sized("`world.props_in`", props_in, 512)
    yield Call("`world.props_at`, the next point of a row", partial(props_at, 0.25))
    yield Call("`world.props_at`, a lone point", partial(props_at, 10_007))


def _plates() -> Iterator[Call]:
    yield Call("`plate_names`", lambda: tl.plate_names)
    yield Call("`load_plate`, built in", lambda: partial(tl.load_plate, "mountains"))
    sprite = tl.encode_png(tl.load_plate("palms").raster(0, 2)[0])
    for name, files in {
        "100 clips with guides": {"plate.svg": _orchard(100, guides=True)},
        "1,000 clips with guides": {"plate.svg": _orchard(1000, guides=True)},
        "100 unmarked drawings": {"plate.svg": _orchard(100, guides=False)},
        "100 sprites": {f"palm{n}.png": sprite for n in range(100)},
    }.items():
        job = partial(tl.Plate.from_files, name, files)
        yield Call(f"`Plate.from_files`, {name}", lambda job=job: job)
    plate = tl.load_plate("broadleaf")
    yield Call("`plate.tile_width`", lambda: plate.tile_width)
    for pixels in 64, 2048:
        job = partial(plate.raster, 0, pixels / plate.clips[0].crop.w, outline=0.5, pastel=0.5)
        yield Call(f"`plate.raster`, {pixels:,} pixels wide", lambda job=job: job)


def _orchard(trees: int, *, guides: bool) -> bytes:
    art = '<path d="M35 60h10v30H35z"/><circle cx="40" cy="40" r="30" stroke="red"/>'
    marked = '<g id="{n}">{art}</g><path id="{n}-crop" d="M0 0h80v99H0z"/>'
    marked += '<path id="{n}-path" d="M20 70h40v20H20z"/>'
    groups = (
        f'<g transform="translate({n % 32 * 100} {n // 32 * 120}) rotate({n % 7})">'
        f"{marked.format(n=n, art=art) if guides else art}</g>"
        for n in range(trees)
    )
    return f'<svg xmlns="http://www.w3.org/2000/svg">{"".join(groups)}</svg>'.encode()


def _pictures() -> Iterator[Sized | Call]:
    plate = tl.load_plate("mushrooms")

    def forest(side: int, **options: object) -> tl.Forest:
        return tl.plant_forest(plate, side, side, "sweep", scale=8, **options)

    yield Sized("`plant_forest`, wrapped", lambda side: partial(forest, side, wrap=True))
    yield Sized("`forest.picture`", lambda side: forest(side).picture)
    yield Sized(
        "`forest.picture` with boxes", lambda side: partial(forest(side).picture, boxes=True)
    )
    yield Sized("`forest.svg`", lambda side: forest(side).svg, 512)

    def giants() -> tl.World:
        stage = tl.Scatter(plate="conifers", unit_tiles=16, only=["fir", "pine"])
        return tl.World([stage], seed="sweep", kinds=["grass"], threads=1)

    def first_picture() -> object:
        return tl.plant_forest(plate, 2048, 2048, "sweep", scale=400).picture()

    yield Call("`forest.picture`, clips of 1,200 pixels", lambda: first_picture)
    yield Call("`render`, 4² among huge props", lambda: partial(tl.render, giants(), 0, 0, 4, 4))
