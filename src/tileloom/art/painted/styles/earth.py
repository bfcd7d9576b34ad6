"""Bare ground: the plain style, soil and sand."""

from tileloom.art.painted.atlas import Atlas
from tileloom.art.painted.canvas import Pixels, grain, painted, sprites, strewn
from tileloom.art.painted.masks import facing, grown, rim, shrunk, swept
from tileloom.art.painted.outlines import outlines
from tileloom.art.painted.ramp import Ramp, shadow
from tileloom.art.painted.site import Site, only
from tileloom.art.painted.style import Coats, Style, patch

MARKS = """
    ......  .......  ....  ........  .....
    .ll...  ....dd.  ll..  ..lll...  d....
    .ddd..  .......  dd..  .dd.dd..  ...l.
    ......  dd.....  ....  ........  ...d.
    ....dd  ...d...  ...d  ......d.  .d...
"""
PEBBLES = """
    .....  .......  ........  ...
    .hh..  .hb....  .....hb.  ...
    hbbb.  .bos...  .hhb.os.  hb.
    obbos  ..s..hb  hbbbo...  oos
    .sss.  .....os  .ooos...  ...
"""
_RIPPLES = """
    ...llll.......  .............  .........  ....lll.....
    .llddddll.....  ......lll....  ..llll...  .lllddd.....
    ldd....ddlll..  ...llldddll..  llddddll.  .ddd........
    .........ddd..  .llddd...ddl.  dd....ddl  ............
    ..............  .dd........d.  ........d  ......llll..
    .....llll.....  .............  .........  ....llddddll
    ...llddddl....  .............  .........  ....dd....dd
"""
_SHELLS = """
    ..r..  .www.  .....
    rrrrr  wpwpw  .ww..
    .rrrd  wpwpw  wwpw.
    .rdr.  dwwwd  dppwp
    .d.d.  .ddd.  .dddd
"""
_CORAL = Ramp((226, 126, 98))
_PEARL = Ramp((255, 244, 232))
STONE = (150, 146, 150)


def marks(ramp: Ramp, drawing: str = MARKS) -> Pixels:
    """Faint scratches, lit on one side, that keep flat ground from looking empty."""
    return strewn(sprites(drawing, {"l": ramp(1), "d": ramp(-0.9)}))


def pebbles(ramp: Ramp) -> Pixels:
    """Stones small enough to step over, dusted with the ground's colour."""
    stone = ramp.towards(STONE, 0.7)
    inks = {"h": stone(2.5), "b": stone(0.5), "o": stone(-1.5), "s": ramp(-1.6)}
    return strewn(sprites(PEBBLES, inks), copies=2)


def bank(ramp: Ramp, height: int) -> Pixels:
    """Ground that stands a little proud: a lit top edge, a dark side and a thin shadow."""
    inside = outlines().depth > 0
    return painted(
        (swept(inside, 0, 1), shadow(0.18)),
        (inside, ramp(0)),
        (facing(inside, 0, height + 1), ramp(1)),
        (rim(inside), ramp(-1)),
        (facing(inside, 0, height), ramp(-1.6)),
        (facing(inside, 0, 1), ramp(-2.4)),
    )


class Plain(Style):
    """Says nothing of what it is made of, so that it suits any kind."""

    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        self._body = atlas.add_outlines(bank(ramp, 2))
        self._patches = atlas.add_outlines(patch(ramp(-0.35), 4, 2, 2.5))
        self._marks = atlas.add(marks(ramp))

    def coats(self, site: Site) -> Coats:
        yield "body", site.fill(self._body)
        yield "patches", site.outline(self._patches, site.inner & (site.land.swell > 0.1))
        yield "marks", site.scatter((self._marks, site.own & site.inner, 0.35))


class Soil(Plain):
    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        super().__init__(ramp, atlas)
        self._pebbles = atlas.add(pebbles(ramp))

    def coats(self, site: Site) -> Coats:
        yield from super().coats(site)
        yield "pebbles", site.scatter((self._pebbles, shrunk(site.own), 0.08))


class Sand(Style):
    """Rippled by the wind, and dark where the water has just been."""

    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        depth = outlines().depth
        inside = depth > 0
        self._body = atlas.add_outlines(painted((inside, ramp(0)), (rim(inside), ramp(-0.7))))
        wet = inside & (depth + grain("tide", 8, 8) < 3.4)
        self._wet = atlas.add_outlines(painted((wet, ramp(-0.8)), (rim(inside), ramp(-1.4))))
        self._drifts = atlas.add_outlines(patch(ramp(0.55), 8, 1, 2.5))
        self._hollows = atlas.add_outlines(patch(ramp(-0.3), 8, 1, 2.5))
        self._marks = atlas.add(marks(ramp))
        self._ripples = atlas.add(marks(ramp, _RIPPLES))
        self._pebbles = atlas.add(pebbles(ramp))
        inks = {"r": _CORAL(0), "w": _PEARL(0), "p": _CORAL(3), "d": ramp(-1.5)}
        self._shells = atlas.add(strewn(sprites(_SHELLS, inks), copies=2))

    def coats(self, site: Site) -> Coats:
        swell, water = site.land.swell, site.land.water
        yield "body", site.fill(self._body)
        yield "drifts", site.outline(self._drifts, site.inner & (swell > 0.2))
        yield "hollows", site.outline(self._hollows, site.inner & (swell < -0.3))
        yield "wet", only(site.fill(self._wet), touching=water & ~site.raised)
        dry = site.own & site.inner
        yield (
            "details",
            site.scatter(
                (self._marks, dry, 0.1),
                (self._ripples, dry & (abs(swell) > 0.25), 0.3),
                (self._pebbles, dry, 0.015),
                (self._shells, dry & grown(water, 2), 0.06),
            ),
        )
