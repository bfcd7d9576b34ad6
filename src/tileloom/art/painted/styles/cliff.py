"""Cliffs: terraces of rock, each with a face one tile tall.

The whole footprint is painted as rock face. The top is the same outline less its southernmost
tiles, so what stays in view below it is the face. Where a top is wide, another terrace stands
on it.

    . t t t .
    t t t t t      t top
    f t t t f      f face
    . f f f .
"""

import numpy as np

from tileloom.art.painted.atlas import Atlas
from tileloom.art.painted.canvas import Pixels, grain, painted, sprites, strewn
from tileloom.art.painted.masks import facing, moved, rim, swept
from tileloom.art.painted.outlines import FULL, SHAPES, firm_tiles, outlines
from tileloom.art.painted.ramp import Ramp, shadow
from tileloom.art.painted.rockwork import blocks, boulders, peaks
from tileloom.art.painted.site import Site
from tileloom.art.painted.style import Coats, Style, patch
from tileloom.art.painted.styles.earth import pebbles
from tileloom.core.arrays import Mask

_CRACKS = """
    .........dd  ..llll...  d.......  .....  ...lll......
    .....dddd.l  .l....ll.  ldd.....  .ll..  .ll...lll...
    ..ddd.lll..  d.......d  .lld..dd  .dd..  d........d..
    dd.lld.....  .dd..ddd.  ...lddll  ....l  .ddd...dd.ll
    ll...ld....  ...dd....  ....ll..  d...d  ....ddd...dd
"""
_MOSS = (122, 150, 78)
_SNOW = Ramp((244, 246, 248))
_TERRACES = 3


def _jagged() -> Mask:
    return outlines().depth + grain("crags", 4, 4) * 1.1 > 0


def _face(ramp: Ramp) -> Pixels:
    depth, east, south = outlines()
    inside = _jagged()
    light = blocks()[(SHAPES + SHAPES // 16) % 16] - 2.5
    # Faces turn from the light as they turn east, and darken towards their foot.
    light -= np.where(FULL, 0, east * (1 - depth / 12).clip(0, 1) * 1.6)
    light -= facing(inside, 0, 4) * np.float32(0.9)
    steps = np.array([ramp(half / 2 - 6) for half in range(14)])
    # A ridge too thin for a top of its own still catches the sun.
    crest = facing(inside, 0, -4) & (south < -0.3)
    return painted(
        (swept(inside, 4, 3) | swept(inside, 1, 4), shadow(0.3)),
        (inside, steps.take((light * 2 + 12.5).astype(np.int64), mode="clip")),
        (crest, ramp(0.6)),
        (rim(inside), ramp(-5.2)),
    )


def _top(ramp: Ramp) -> Pixels:
    inside = _jagged()
    inside &= ~rim(inside)
    flat = inside & ~facing(inside, 0, 1) & ~facing(inside, 1, 0) & ~facing(inside, -1, 0)
    return painted(
        (swept(inside, 0, 2), shadow(0.3)),
        (inside, ramp(-1.2)),
        (flat, ramp(0)),
        (flat & (outlines().depth + grain("wear", 2, 2) * 2 < 3.6), ramp(0.9)),
        (rim(flat), ramp(2.4)),
    )


class Cliff(Style):
    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        self._face = atlas.add_outlines(_face(ramp))
        # Each terrace is paler than the last, which is what tells the eye that it is higher.
        tones = [ramp.moved(0.75 * level) for level in range(_TERRACES)]
        self._tops = [atlas.add_outlines(_top(tone)) for tone in tones]
        self._moss = atlas.add_outlines(patch(ramp.towards(_MOSS, 0.55)(0), 2, 2, 3))
        self._cracks = atlas.add(
            strewn(sprites(_CRACKS, {"d": shadow(0.22), "l": ramp(6, 0.3)}), copies=2)
        )
        self._scree = atlas.add(pebbles(ramp))
        self._boulders = atlas.add(strewn(boulders(ramp), copies=1))
        self._crags = atlas.add_crowd(peaks(ramp, None))
        self._peaks = atlas.add_crowd(peaks(ramp, _SNOW))

    def coats(self, site: Site) -> Coats:
        swell, luck = site.land.swell, site.land.luck("outline")
        foot, firm = site.cover, site.firm
        # The tiles that are open to the sky and clear of every edge, by terrace.
        flats: list[Mask] = []
        for level, cells in enumerate(self._tops, start=1):
            top = foot & moved(foot, 0, -1)
            yield f"face {level}", site.shapes(self._face, foot, firm)
            yield f"top {level}", site.shapes(cells, top, _firm_above(foot, top, firm))
            flat = top & ~rim(top) & site.own
            if level == 1:
                yield "moss", site.outline(self._moss, (flat | top & site.inner) & (swell < 0))
            flats = [*(lower & ~foot for lower in flats), flat]
            # The swell pushes the next terrace about, or the whole would be a wedding cake.
            room = flat & np.where(rim(flat), swell > 0.1, swell > -0.45)
            room &= moved(room, 0, -1)
            room &= moved(room, 1, 0) | moved(room, -1, 0)
            foot = room | moved(room, 0, 1)
            firm = firm_tiles(foot, luck)
        low, middle, high = flats
        clear = low | middle | high
        yield (
            "rubble",
            site.scatter(
                (self._cracks, clear, 0.4),
                (self._scree, clear, 0.15),
                (self._boulders, clear, 0.16),
            ),
        )
        choice = site.land.luck("detail")
        figures = choice % 3 + 1
        yield (
            "crags",
            site.crowd(self._crags, figures * (middle & (choice < 100) | low & (choice < 30))),
        )
        yield "peaks", site.crowd(self._peaks, figures * (high & (choice < 200)))


def _firm_above(foot: Mask, top: Mask, firm: Mask) -> Mask:
    """Bend a top like its foot: in place to the north, and a tile higher above a face."""
    below = moved(firm, 0, -1)
    return np.where(top, firm & below, np.where(moved(foot, 0, -1), firm, below | ~foot & firm))
