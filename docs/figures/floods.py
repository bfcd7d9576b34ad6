import numpy as np

import tileloom as tl

SCALE = 5
NEAR, MIDDLE, FAR, PATH = (255, 244, 190), (236, 128, 84), (84, 48, 124), (200, 36, 52)


def pictures():
    world = tl.load("terrain", seed=11)
    patch = world.read(0, 0, 80, 64)
    solid, ground = ~patch.walkable, patch.layers["ground"]
    tiles = np.argwhere(patch.walkable)[::200, ::-1]
    source = max(tiles, key=lambda tile: (tl.flood_dist(solid, tile) >= 0).sum())
    dist = tl.flood_dist(solid, source)

    flood = world.kinds.colours[ground]
    flood[..., :3] //= 3
    for channel, ramp in enumerate(zip(NEAR, MIDDLE, FAR, strict=True)):
        shade = np.interp(dist // 4 * 4, (0, dist.max() / 2, dist.max()), ramp)
        np.copyto(flood[..., channel], shade.astype(np.uint8), where=dist >= 0)

    route = world.kinds.colours[ground]
    goal = np.unravel_index(dist.argmax(), dist.shape)[::-1]
    costs = np.where(ground == world.kinds.value("sand"), 8, 1)
    x, y = tl.find_path(solid, source, goal, costs=costs, diagonal=True).T
    route[y, x, :3] = PATH
    both = np.hstack([flood, np.zeros_like(flood[:, :2]), route])
    yield "floods", both.repeat(SCALE, axis=0).repeat(SCALE, axis=1)
