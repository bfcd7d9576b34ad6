"""Cliffs: terraces of rock, each with a face one tile tall.

The whole footprint is painted as rock face. The top is the same outline less its southernmost
tiles, so what stays in view below it is the face. Where a top is wide, another terrace stands
on it.

    . t t t .
    t t t t t      t top
    f t t t f      f face
    . f f f .
"""

from tileloom.art.painted.atlas import Atlas
from tileloom.art.painted.canvas import Pixels, grain, painted
from tileloom.art.painted.masks import moved, rim, swept
from tileloom.art.painted.outlines import outlines
from tileloom.art.painted.ramp import Ramp, shadow
from tileloom.art.painted.site import Site
from tileloom.art.painted.style import Coats, Style


def _face(ramp: Ramp) -> Pixels:
    inside = outlines().depth > 0
    return painted(
        (swept(inside, 3, 4), shadow(0.3)),
        (inside, ramp(-2)),
        (inside & (grain("columns", 2, 16) > 0.1), ramp(-3)),
        (rim(inside), ramp(-5)),
    )


def _top(ramp: Ramp) -> Pixels:
    inside = outlines().depth > 1
    return painted((inside, ramp(0)), (rim(inside), ramp(2)))


class Cliff(Style):
    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        self._face = atlas.add_outlines(_face(ramp))
        self._top = atlas.add_outlines(_top(ramp))

    def coats(self, site: Site) -> Coats:
        yield "face", site.fill(self._face)
        yield "top", site.outline(self._top, site.cover & moved(site.cover, 0, -1))
