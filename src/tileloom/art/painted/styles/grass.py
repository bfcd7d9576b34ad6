"""Grass: turf that overhangs its neighbours, in broad patches of sun and shade."""

from functools import cache

import numpy as np

from tileloom.art.painted.atlas import Atlas
from tileloom.art.painted.canvas import Inks, Pixels, X, Y, flecked, grain, painted, sprites, strewn
from tileloom.art.painted.masks import facing, grown, moved, rim, spread, swept
from tileloom.art.painted.outlines import outlines
from tileloom.art.painted.ramp import Ramp, shadow
from tileloom.art.painted.site import Site, Trait
from tileloom.art.painted.style import Coats, Style
from tileloom.art.painted.styles.earth import pebbles
from tileloom.core.arrays import Ints, Mask

_BLADES = """
    .....  .........  ...  ........  .......
    .....  d.d......  ...  .....l..  l.l....
    d.d.d  .d.......  l.l  ...l.l.l  .l.....
    .ddd.  ......d.d  d.d  d...ddd.  ....d.d
    .....  .......d.  .d.  .d......  .....d.
"""
_STALKS = """
    ..l..  .l..  l..
    l.l.l  .l.l  l.l
    l.l.l  ld.l  d.l
    .ddd.  .dd.  .d.
"""
_HERBS = """
    ...hh.......  ....h....  ..........  ...rrr.....
    .hhllh.hh...  .h..l..h.  .hl...hl..  ..rwrrr....
    hlllllhllh..  .lh.l.hl.  hlld.hlld.  ..rrrwr.rr.
    llldlllldlh.  ..ldldl..  .do...do..  ..oowoo.wo.
    dlddoddlddd.  hh.dod.hh  ...hl.....  ...dwd..wd.
    .oddooddooo.  .ldooodl.  ..hlld....  ...ooo.....
    ..ooo.ooo...  ..oo.oo..  ...do.....  ...........
"""
_BLOOMS = """
    ..pp.........  .pp.pp.  ......p...
    .pppp........  .ppppp.  .p...ppp..
    ppyypp...p...  ..pyp..  ppp..qpq..
    qpyypq..pyp..  .qpppq.  qpq...q...
    .qppq....q...  .qq.qq.  .q....o.l.
    ldqqdl..lol..  l..o..l  .o.l.lol..
    .looo....o...  .lool..  lol...o...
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
_PINE = (40, 110, 110)
_RED = Ramp((206, 92, 74))
_WHITE, _GOLD, _PINK = (250, 246, 232), (248, 212, 96), (238, 150, 168)


def _blades(ramp: Ramp) -> Pixels:
    return flecked(ramp(0), sprites(_BLADES, {"l": ramp(1.1), "d": ramp(-1.1)}))


def tufts(inks: Inks) -> list[Pixels]:
    return sprites(_TUFTS, inks)


@cache
def _sod() -> tuple[Mask, ...]:
    """Blades stick out all round, and hang in a dark lip over the near edge."""
    roots = outlines().depth + grain("blades", 4, 4) * 0.9 > 0.2
    sod = roots | (spread(roots) & (Y % 4 == X % 2)) | (moved(roots, 0, -1) & (X % 4 > 1))
    sod |= (moved(roots, 0, 1) & (X % 4 < 3)) | (moved(roots, 0, 2) & (X % 4 == 1))
    lip = facing(sod, 0, 2)
    return swept(sod, 0, 2), sod, rim(sod & ~lip & ~rim(sod)), rim(sod) | lip, facing(sod, 0, 1)


@cache
def tufted() -> Mask:
    """Outlines whose edge is a row of blade tips."""
    roots: Mask = outlines().depth + grain("fray", 4, 4) * 2.2 > 0
    tips: Ints = (X + Y // 4 * 2) % 4
    blades: Mask = (moved(roots, 0, -1) & (tips < 3)) | (moved(roots, 0, -2) & (tips == 1))
    return roots | blades


def sward(ramp: Ramp) -> Pixels:
    return painted((tufted(), _blades(ramp)))


def _long_grass(ramp: Ramp) -> Pixels:
    grass = tufted()
    stalks = flecked(ramp(0), sprites(_STALKS, {"l": ramp(1.4), "d": ramp(-1.2)}), each=7)
    return painted((grass, stalks), (facing(grass, 0, 1), ramp(-0.9)))


class Turf(Style):
    """It overhangs bare ground in a lip, but only mingles with other turf."""

    trait = Trait.LUSH

    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        colours: list[np.uint32 | Pixels] = [shadow(0.2), _blades(ramp)]
        colours += [ramp(step) for step in (1, -1.5, -3)]
        self.body = atlas.add_outlines(painted(*zip(_sod(), colours, strict=True)))
        self._mingling = atlas.add_outlines(sward(ramp))

    def coats(self, site: Site) -> Coats:
        lower = ~site.raised & grown(site.own)
        lips = site.shapes(self.body, site.cover, site.firm, touching=lower & ~site.land.lush)
        yield "turf", site.fill(self._mingling).under(lips)


class Grass(Turf):
    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        super().__init__(ramp, atlas)
        self._sun = atlas.add_outlines(sward(ramp.moved(0.7).towards(_GOLD, 0.06)))
        self._shade = atlas.add_outlines(sward(ramp.moved(-0.55).towards(_PINE, 0.07)))
        inks = {"h": ramp(2.4), "l": ramp(1.2), "d": ramp(-1.2), "o": ramp(-2)}
        self._long = atlas.add_outlines(_long_grass(ramp.moved(-1.1).towards(_PINE, 0.14)))
        self._tufts = atlas.add(strewn(tufts(inks)))
        toadstool = {"r": _RED(0), "w": Ramp(_WHITE)(-0.3)}
        *herbs, toadstools = sprites(_HERBS, inks | toadstool)
        self._herbs = atlas.add(strewn([*herbs * 3, toadstools], copies=1))
        self._pebbles = atlas.add(pebbles(ramp))
        sprigs = [tuft for tuft in tufts(inks) + sprites(_STALKS, inks) if tuft.shape[1] < 8]
        self._sprigs = atlas.add(strewn(sprigs, play=0.3))
        self._flowers = []
        for petal, heart in (_WHITE, _GOLD), (_GOLD, _WHITE), (_PINK, _WHITE):
            bloom = {"p": Ramp(petal)(0), "q": Ramp(petal)(-0.8), "y": Ramp(heart)(0)}
            flowers = sprites(_FLOWERS, inks | bloom) + sprites(_BLOOMS, inks | bloom)
            self._flowers.append(atlas.add(strewn(flowers, copies=2)))

    def coats(self, site: Site) -> Coats:
        swell, meadow = site.land.swell, site.open
        yield from super().coats(site)
        yield "light", site.patches((self._sun, swell > 0.15), (self._shade, swell < -0.2))
        yield "long grass", site.patch(self._long, swell < -0.42)
        mild = meadow & ~grown(site.land.frozen, 2)
        daisies, buttercups, clover = self._flowers
        # Each plant keeps to its own height of the swell, and so grows in drifts.
        yield (
            "plants",
            site.scatter(
                (self._sprigs, site.own & ~meadow, 0.22),
                (self._tufts, meadow, 0.08),
                (daisies, mild, 0.012),
                (self._tufts, meadow & (swell < 0), 0.14),
                (self._herbs, meadow & (swell < -0.15), 0.12),
                (self._pebbles, meadow, 0.015),
                (daisies, mild & (swell > 0.42), 0.25),
                (buttercups, mild & (abs(swell - 0.25) < 0.06), 0.2),
                (clover, mild & (abs(swell + 0.35) < 0.05), 0.14),
            ),
        )
