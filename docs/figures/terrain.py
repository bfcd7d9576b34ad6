import numpy as np

import tileloom as tl
from figures._layout import side_by_side

_BIOME_COLOURS = "c9d3e0 e9eef2 8fb8d8 a9c46c 4f8a4a 3f7fb5 e8c878 c2a84e 4fb0c0"


def pictures():
    terrain = tl.Terrain(temperature_scale=0.012, humidity_scale=0.012, base_scale=0.14)
    world, window = tl.World([terrain], seed=8), (0, 0, 64, 64)
    colours = np.array([[*bytes.fromhex(rgb), 255] for rgb in _BIOME_COLOURS.split()], np.uint8)
    biomes = colours[world.read(*window).layers["biome"]].repeat(3, 0).repeat(3, 1)
    passes = ("base_tiles", "smooth_mountains", "fill_holes")
    steps = [tl.render(world, *window, scale=3, until=stage) for stage in passes]
    yield "terrain-passes", side_by_side([biomes, *steps])
