"""Grass: turf that overhangs its neighbours, in broad patches of sun and shade."""

import numpy as np

from tileloom.art.painted.atlas import Atlas
from tileloom.art.painted.canvas import Pixels, X, Y, grain, painted, sprites, strewn
from tileloom.art.painted.masks import facing, moved, rim, swept
from tileloom.art.painted.outlines import outlines
from tileloom.art.painted.ramp import Ramp, shadow
from tileloom.art.painted.site import Site
from tileloom.art.painted.style import Coats, Style
from tileloom.art.painted.styles.earth import pebbles

_BLADES = """
    .....  .........  ...  ........  .......
    .....  d.d......  ...  .....l..  l.l....
    d.d.d  .d.......  l.l  ...l.l.l  .l.....
    .ddd.  ......d.d  d.d  d...ddd.  ....d.d
    .....  .......d.  .d.  .d......  .....d.
"""
_TUFTS = """
    ...h...  ..........  ..h......  ...ll.....
    .h.l..h  .h..h.....  h.l.h....  .llhlll...
    .l.l.l.  .l.ll..h..  l.l.l..h.  lhlldlhl..
    .dlldl.  ..ldl.hl.h  dldld.l.l  dldoodld..
    ..dod..  ..ooo..ldl  .ooo..dld  .oo..oo...
    .......  .......oo.  .......o.  ..........
"""
_FLOWERS = """
    .p........  .....p...  ...  ......pp
    pyp.......  ....pyp..  .p.  pp....qq
    .q.....p..  .....q...  pyp  qq....o.
    .o....pyp.  .p...o...  .q.  .o......
    .......q..  pyp......  .o.  ...pp...
    ...p...o..  .q.....p.  do.  ...qq...
    ...o......  .o.....o.  ...  ...o....
"""
_WHITE, _GOLD, _PINK = (250, 246, 232), (248, 212, 96), (238, 150, 168)


def _sward(colour: np.uint32) -> Pixels:
    """A patch whose edge is a row of blade tips, with a few stray tufts beyond it."""
    depth = outlines().depth + grain("fray", 4, 4) * 2.2
    roots = depth > 0
    tips = (X + Y // 4 * 2) % 4
    return painted(
        (roots | (moved(roots, 0, -1) & (tips < 2)) | (moved(roots, 0, -2) & (tips == 0)), colour)
    )


class Grass(Style):
    is_lush = True

    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        turf = outlines().depth + grain("blades", 2, 4) * 1.3 > 0
        lip = facing(turf, 0, 2)
        body = painted(
            (swept(turf, 0, 2), shadow(0.2)),
            (turf, ramp(0)),
            (rim(turf & ~lip & ~rim(turf)), ramp(0.9)),
            (rim(turf) | lip, ramp(-1.5)),
            (facing(turf, 0, 1), ramp(-2.8)),
        )
        self._turf = atlas.add_outlines(body)
        self._sun = atlas.add_outlines(_sward(ramp(0.6)))
        self._shade = atlas.add_outlines(_sward(ramp(-0.65)))
        inks = {"h": ramp(2.4), "l": ramp(1.2), "d": ramp(-1.2), "o": ramp(-2)}
        self._blades = atlas.add(strewn(sprites(_BLADES, inks)))
        self._tufts = atlas.add(strewn(sprites(_TUFTS, inks)))
        self._pebbles = atlas.add(pebbles(ramp))
        self._flowers = []
        for petal, heart in (_WHITE, _GOLD), (_GOLD, _WHITE), (_PINK, _WHITE):
            bloom = {"p": Ramp(petal)(0), "q": Ramp(petal)(-0.8), "y": Ramp(heart)(0)}
            self._flowers.append(atlas.add(strewn(sprites(_FLOWERS, inks | bloom), copies=2)))

    def coats(self, site: Site) -> Coats:
        swell, meadow = site.land.swell, site.own & site.inner
        yield "turf", site.fill(self._turf)
        yield "sun", site.outline(self._sun, site.inner & (swell > 0.15))
        yield "shade", site.outline(self._shade, site.inner & (swell < -0.2))
        daisies, buttercups, clover = self._flowers
        # Each plant keeps to its own height of the swell, and so grows in drifts.
        yield (
            "plants",
            site.scatter(
                (self._blades, meadow, 0.42),
                (self._tufts, meadow & (swell < 0), 0.2),
                (self._pebbles, meadow, 0.012),
                (daisies, meadow & (swell > 0.45), 0.25),
                (buttercups, meadow & (abs(swell - 0.25) < 0.06), 0.14),
                (clover, meadow & (swell < -0.55), 0.14),
            ),
        )
