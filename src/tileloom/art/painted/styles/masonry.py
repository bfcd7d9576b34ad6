"""Things built: flagstone floors and walls. They keep to the world's grid, with square edges."""

import numpy as np

from tileloom.art.dual_grid import ALL_CORNERS, CORNERS
from tileloom.art.painted.atlas import Atlas
from tileloom.art.painted.canvas import CELL, PADDED, WITHIN, Pixels, X, Y, grain, painted
from tileloom.art.painted.chance import rolls
from tileloom.art.painted.masks import facing, grown, moved, swept
from tileloom.art.painted.ramp import Ramp, shadow
from tileloom.art.painted.site import Site
from tileloom.art.painted.style import Coats, Style
from tileloom.core.arrays import Ints, Mask

# How a tile is cut into stones: a digit for each 4x4 pixels.
_PAVINGS = """
    0011  0000  0001  0011  0000  0111  0011  0000
    0011  0000  0001  0011  0000  0111  0011  0000
    2233  1122  0002  2222  0000  2233  0022  1112
    2233  1122  3332  2222  0000  2233  0022  1112
"""
_NEIGHBOURS = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]
_CAP_HEIGHT = 5
_WALL_VARIANTS = 3


def _squares() -> Mask:
    """The sixteen dual-grid shapes with square corners, padded."""
    corner = np.zeros((PADDED, PADDED), dtype=np.int64)
    for bit, (x, y) in CORNERS.items():
        corner[((X >= CELL // 2) == x) & ((Y >= CELL // 2) == y)] = bit
    return np.arange(ALL_CORNERS + 1)[:, None, None] & corner > 0


def _stones(ramp: Ramp, stone: Ints, name: str, joint: float) -> Pixels:
    """Bevel numbered stones, each in a tone of its own, with a joint below and to the right."""
    count = len(stone)
    tones = (rolls(name, count, 32) * 3).astype(np.int64)
    tone = tones[np.arange(count)[:, None, None], stone % 32]
    joints = (stone != moved(stone, -1, 0)) | (stone != moved(stone, 0, -1))
    lit = moved(joints, 0, 1) | moved(joints, 1, 0)
    worn = grain(name, 4, 2, count) > 0.55
    steps = np.array([ramp((step - 2) * 0.35) for step in range(7)])
    return np.where(joints, ramp(joint), steps[tone + np.where(lit, 3, ~worn)])


class _Built(Style):
    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        self._bed = atlas.add(
            painted((_squares() & _squares().all(axis=(1, 2), keepdims=True), ramp(-0.5)))
        )

    def coats(self, site: Site) -> Coats:
        # Shows where a higher kind's outline draws back from its tile.
        if site.is_ground:
            yield "bed", site.squares(self._bed, site.cover)


class Floor(_Built):
    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        super().__init__(ramp, atlas)
        rows = [
            [list(map(int, row)) for row in line.split()] for line in _PAVINGS.split("\n")[1:-1]
        ]
        cuts = np.array(rows).swapaxes(0, 1).repeat(3, axis=0)
        in_tile = cuts[:, Y % CELL // 4, X % CELL // 4]
        stone = in_tile + 4 * (X // CELL % 2) + 8 * (Y // CELL % 2)
        self._flags = atlas.add(_stones(ramp, stone, "flags", joint=-1.7)[WITHIN])

    def coats(self, site: Site) -> Coats:
        yield from super().coats(site)
        yield "flags", site.tiles(self._flags, site.land.luck("variant"), site.own)


class Wall(_Built):
    """Seen from the south: a tile with open ground below it shows its brick face."""

    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        super().__init__(ramp, atlas)
        self._shadow = atlas.add(
            painted((swept(_squares(), 3, 3) | swept(_squares(), 0, 3), shadow(0.3)))
        )
        joined = np.zeros((PADDED, PADDED), dtype=np.int64)
        for bit, (x, y) in enumerate(_NEIGHBOURS):
            joined[(x == X // CELL) & (y == Y // CELL)] = 1 << bit
        wall = np.arange(256)[:, None, None] & joined == joined
        # Each column's face shows below the cap wherever the tile to its south is open.
        face = wall & ~wall[:, -1:] & (Y >= _CAP_HEIGHT) & (Y < CELL)
        cap = wall & ~face
        course = (Y - _CAP_HEIGHT) // 4
        brick = (X + course % 2 * 4) // 8 % 2 + course % 8 * 2
        bricks = _stones(ramp, np.stack([brick] * _WALL_VARIANTS), "bricks", joint=-3)
        coping = cap & grown(~cap, 4)
        walls = [
            painted(
                (wall, ramp(-3.4)),
                (cap & grown(~cap, 5), ramp(-4.6)),
                (coping, ramp(1.6)),
                (coping & ((X % 8 == 7) ^ (Y % 8 == 7)) & ~grown(~cap, 1), ramp(0.6)),
                (cap & grown(~cap, 2) & (facing(cap, 0, -2) | facing(cap, -2, 0)), ramp(2.8)),
                (cap & grown(~wall), ramp(-4.6)),
                (face, variant),
                (facing(cap, 0, 1), ramp(3)),
                (face & (Y == _CAP_HEIGHT), ramp(-2.4)),
                (wall & grown(~wall), ramp(-4.6)),
            )
            for variant in bricks
        ]
        self._walls = atlas.add(np.concatenate(walls))

    def coats(self, site: Site) -> Coats:
        yield from super().coats(site)
        yield "shadow", site.squares(self._shadow, site.own)
        choice = (site.land.luck("variant") % _WALL_VARIANTS).astype(np.uint16) * 256
        for bit, (x, y) in enumerate(_NEIGHBOURS):
            choice += moved(site.own, -x, -y) * np.uint16(1 << bit)
        yield "wall", site.tiles(self._walls, choice, site.own)
