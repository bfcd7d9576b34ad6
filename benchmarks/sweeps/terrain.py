"""Climate terrain as stages and on arrays, and the stages, fields and plans that users write."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import tileloom as tl
from sweeps import Call, Job, Sized
from sweeps.presets import WINDOWS, fresh_read

OWN_OCTAVES = {
    biome.name.lower(): {"octaves": 1 + biome % 8, "persistence": 0.3 + biome / 20}
    for biome in tl.BiomeType
}
TERRAINS = {
    "8 octaves": tl.Terrain(base_octaves=8, temperature_octaves=8, humidity_octaves=8),
    "a noise for each biome": tl.Terrain(biomes=OWN_OCTAVES),
    "biomes of a few tiles": tl.Terrain(temperature_scale=0.2, humidity_scale=0.3),
    "speckled ground": tl.Terrain(base_scale=0.9),
    "thresholds of 100": tl.Terrain(mountain_remove_threshold=100, fill_threshold=100),
    "thresholds of 1,024": tl.Terrain(mountain_remove_threshold=1024, fill_threshold=1024),
}


class Beaches(tl.Stage):
    reach = 1

    def apply(self, area):
        ground = area["ground"]
        wet = np.pad(ground == area.kind("water"), 1)
        shore = wet[:-2, 1:-1] | wet[2:, 1:-1] | wet[1:-1, :-2] | wet[1:-1, 2:]
        ground[shore & (area.random() < 0.8)] = area.kind("sand")


class Wells(tl.Stage):
    """A marker and a prop in each region, added one at a time."""

    writes = ("markers", "props")

    def plans(self, context):
        return {"wells": tl.Plan(self.place, size=48, extent=1)}

    def place(self, context, region):
        rng = context.rng(region.x, region.y)
        return region.x + rng.randint(0, 47), region.y + rng.randint(0, 47)

    def apply(self, area):
        for x, y in area.plan("wells"):
            area.add_markers("well", x, y)
            area.add_props(16 * x, 16 * y, 16, 16)


class Latitude(tl.Field):
    def at(self, context, x, y):
        return y / 2000 + context.field("wobble").at(x, y) / 10


def cases() -> Iterator[Sized | Call]:
    world = partial(tl.World, seed="sweep", threads=1)
    climate = {"wobble": tl.NoiseField(scale=0.02), "temperature": Latitude()}
    worlds = {f"`Terrain`, {name}": world([terrain]) for name, terrain in TERRAINS.items()} | {
        "The four passes, the last two swapped": world(
            [tl.Biomes(), tl.BaseTiles(), tl.FillHoles(), tl.SmoothMountains()]
        ),
        "`Terrain` under a Python field": world([tl.Terrain()], fields=climate),
        "`Terrain` and a Python stage": world([tl.Terrain(), Beaches()]),
        "`Terrain` and 100 Python stages": world(
            [tl.Terrain(), *(Beaches(name=f"beaches {n}") for n in range(100))]
        ),
        "A Python plan, a region every 48 tiles": world([Wells()]),
    }
    for work, each in worlds.items():
        side = 320 if "100 Python" in work else 1024
        yield Sized(work, partial(fresh_read, each, WINDOWS["square"]), side)

    yield Sized("`determine_biome`", lambda n: partial(tl.determine_biome, _static(n), _static(n)))
    yield Sized("`base_tiles`", lambda n: partial(tl.base_tiles, _static(n) // 0.12, _static(n)))
    yield Sized("`smooth_mountains`, static", partial(_tidy, tl.smooth_mountains, 0.3))
    yield Sized("`fill_holes`, static", partial(_tidy, tl.fill_holes, 0.55))
    yield Sized("`map_generate`", lambda n: partial(tl.map_generate, tl.TileMap(n // 64), seed=1))
    tilemap, sand = tl.TileMap(4), tl.Tile(tl.BaseTileType.SAND)
    yield Call("`TileMap.get_tile`", lambda: partial(tilemap.get_tile, (70, 3)))
    yield Call("`TileMap.set_tile`", lambda: partial(tilemap.set_tile, (70, 3), sand))
    yield Call("`TileMap.get_neighbors`", lambda: partial(tilemap.get_neighbors, (70, 3)))


def _static(side: int) -> np.ndarray:
    return np.random.default_rng(side).random((side, side), np.float32)


def _tidy(function: Job, mountains: float, side: int) -> Job:
    return partial(function, _static(side) < mountains, 1000)
