"""Water: dark far out, paling in steps towards a line of foam."""

from tileloom.art.painted.atlas import Atlas
from tileloom.art.painted.canvas import Pixels, grain, painted, sprites, strewn
from tileloom.art.painted.masks import grown, shrunk, spread
from tileloom.art.painted.outlines import outlines
from tileloom.art.painted.ramp import Ramp
from tileloom.art.painted.site import Site, Trait
from tileloom.art.painted.style import Coats, Style, patch
from tileloom.core.arrays import Floats

WAVES = """
    .........  ......  ..........  ....  ...........  .......
    ..aaa....  .aaa..  ...bb.....  ....  .aaaa......  ..bba..
    aa...aaa.  a...aa  .aa..aa...  aaaa  ...........  aa...aa
    .........  ......  a......aaa  ....  ......aaaaa  .......
"""
_GLINTS = """
    ..a..  ......  .....
    ..w..  ww....  .....
    awwwa  ......  .www.
    ..w..  ...www  .....
    ..a..  ......  a...a
"""
_LILIES = """
    ..........  ...........  ..pwp...
    .llll.....  .lll.......  .pwywp..
    lllggg....  llggg..ll..  llpwpgg.
    llgg......  lg.gg.lggg.  lggggggg
    lggggg.lg.  sg.gs.sggs.  sggg.ggs
    sggggs.gg.  .s.s...ss..  .sss.ss.
    .ssss..ss.  ...........  ........
"""
_FLOES = """
    ..wwwww....  .......  .www.........
    .wiiiiiww..  .wwww..  wiiiw........
    wiiiiiiiiw.  wiiiiw.  dwwwd...www..
    dwiiiiiwwd.  dwwwwd.  sddds..wiiiw.
    sdwwwwwdds.  sdddds.  .sss...dwwwd.
    .sdddddss..  .ssss..  .......sddds.
    ..sssss....  .......  ........sss..
"""
_ICE = Ramp((196, 228, 238))
_LILY = Ramp((104, 166, 88))
_PETAL = Ramp((240, 170, 190))


def foam_of(ramp: Ramp) -> Ramp:
    return ramp.moved(4).towards((255, 255, 250), 0.68)


def surf(ramp: Ramp, depth: Floats) -> Pixels:
    """A bright line that laps the land where `depth` is 0, and a broken one further out."""
    foam, count = foam_of(ramp), len(depth)
    lap = depth + grain("lap", 4, 4, count) * 0.9
    outer = (depth > -4.6) & ~(depth > -3.6) & (grain("breakers", 8, 8, count) > -0.05)
    return painted(
        (depth > -3.6, ramp.moved(1.6).towards(foam.rgb, 0.25)(0)),
        (outer, foam(0, 0.6)),
        ((spread(depth > 0) | (lap > -1.7)) & (lap < 2), foam(0)),
    )


class DeepWater(Style):
    trait = Trait.WATER

    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        self._body = atlas.add_outlines(patch(ramp(-0.8), 8, 2, 3))
        self._shoals = [atlas.add_outlines(patch(ramp(step), 8, 2, 3)) for step in (-0.35, 0.3)]
        self._shallows = atlas.add_outlines(patch(ramp(1.3), 8, 2, 1.5))
        self._surf = atlas.add_outlines(surf(ramp, outlines().depth))
        inks = {"a": ramp(3.5, 0.42), "b": ramp(5, 0.6), "w": foam_of(ramp)(0, 0.85)}
        self._waves = atlas.add(strewn(sprites(WAVES, inks)))
        self._glints = atlas.add(strewn(sprites(_GLINTS, inks), copies=2))

    def coats(self, site: Site) -> Coats:
        yield "body", site.fill(self._body)
        shore, swell = site.raised & ~site.land.water, site.land.swell
        # Growing by sides and by corners in turn keeps the bands round; the swell makes them
        # wander, so that they read as a sea bed and not as contour lines.
        near = spread(shore)
        mid = spread(near)
        wide = grown(mid)
        far = spread(wide)
        furthest = grown(far)
        shoal = mid | (wide & (swell > 0))
        shelf = far | (furthest & (swell > -0.2)) | (spread(furthest) & (swell > 0.25))
        shallows = shore | (near & (swell > -0.35))
        bands = zip((*self._shoals, self._shallows), (shelf, shoal, shallows), strict=True)
        for name, (cells, band) in zip(("shelf", "shoal", "shallows"), bands, strict=True):
            yield name, site.outline(cells, band & site.core)
        open_water = site.own & shrunk(site.land.water)
        yield (
            "waves",
            site.scatter(
                (self._waves, open_water, 0.14),
                (self._waves, open_water & (swell > 0.1), 0.25),
                (self._glints, open_water & (swell > 0.3), 0.03),
            ),
        )
        yield "surf", site.outline(self._surf, shore, touching=site.own)


class Water(DeepWater):
    """Calm enough, in its narrower reaches, for lilies, or in the cold for floes."""

    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        super().__init__(ramp, atlas)
        leaf = _LILY.towards(ramp.rgb, 0.15)
        inks = {"g": leaf(0), "l": leaf(1.8), "s": ramp(-1.5), "p": _PETAL(0), "w": _PETAL(5)}
        self._lilies = atlas.add(strewn(sprites(_LILIES, inks | {"y": leaf(7)}), copies=2))
        inks |= {"w": _ICE(6), "i": _ICE(1), "d": _ICE(-1.5)}
        self._floes = atlas.add(strewn(sprites(_FLOES, inks), copies=2))

    def coats(self, site: Site) -> Coats:
        yield from super().coats(site)
        land = site.land
        calm = shrunk(site.own) & (land.swell < -0.15)
        yield (
            "afloat",
            site.scatter(
                (self._lilies, calm & grown(land.lush, 3) & ~land.chilled, 0.3),
                (self._floes, calm & grown(land.frozen, 2), 0.2),
            ),
        )
