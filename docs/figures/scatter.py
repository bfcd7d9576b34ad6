import numpy as np

import tileloom as tl
from figures._layout import side_by_side


def pictures():
    yield "scatter-mushrooms", tl.render(tl.load("mushrooms", seed=1), 6, 2, 50, 28)
    stages = [
        tl.Scatter(plate="broadleaf", density=0.3),
        tl.Scatter(plate="broadleaf", spacing=0.5),
        tl.Sprinkle(plantings=[{"plate": "broadleaf"}]),
    ]
    worlds = (tl.World([stage], seed=2, kinds=["grass"]) for stage in stages)
    woods = [tl.render(world, 0, 0, 16, 16, scale=12) for world in worlds]
    yield "scatter-densities", side_by_side([_packing(192), *woods])


def _packing(side):
    colours = [(64, 112, 92), (96, 148, 96), (148, 180, 104), (208, 196, 128), (204, 140, 96)]
    picture = np.full((side, side, 4), (244, 238, 220, 255), dtype=np.uint8)
    sizes = [(36, 24), (22, 22), (20, 10), (8, 12), (5, 5)]
    for x, y, w, h, clip in tl.fill_region(sizes, tl.Rect(0, 0, side, side), spacing=1).tolist():
        picture[y : y + h, x : x + w, :3] = colours[clip]
    return picture
