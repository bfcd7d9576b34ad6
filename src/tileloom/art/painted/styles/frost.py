"""Ice and snow."""

from tileloom.art.painted.atlas import Atlas
from tileloom.art.painted.canvas import X, Y, grain, painted, sprites, strewn
from tileloom.art.painted.masks import facing, rim, swept
from tileloom.art.painted.outlines import outlines
from tileloom.art.painted.ramp import Ramp
from tileloom.art.painted.site import Site
from tileloom.art.painted.style import Coats, Style, patch
from tileloom.art.painted.styles.earth import bank, marks

_CRACKS = """
    d............  ..........dd  .....d....  dd.......
    ld...........  ........ddll  .....d....  lldd.....
    .ldd......dd.  ...d...dll..  ....dl....  ..lld....
    ..lldd..ddll.  ...ld.dl....  ....d.....  ....ddd..
    ....lldd.l...  ....ddl.....  ..ddldd...  ....dlldd
    ......dl.....  ..ddll......  ddll.lldd.  ...dl..ll
    ......d......  ddll........  ll.....lld  ...l.....
    .......d.....  ll..........  .........l  .........
"""
_GLINTS = """
    ....w...  ...w  ..l..  .....l..
    ...w...l  ..w.  ..w..  ....l...
    ..w...l.  .w..  lwwwl  ...w..w.
    .w...l..  l...  ..w..  ..w..w..
    l.......  ....  ..l..  ....l...
"""
_DRIFTS = """
    ...llll....  ........  ......lll...  ....
    .lll..lll..  ..lll...  ...llll.ddd.  l...
    dd......ddd  dd...dd.  .ddd........  ...d
    ..ddd......  ........  ............  .d..
"""
_WHITE = (255, 255, 255)


class Ice(Style):
    """A shelf with a frosted rim and a glassy side, cracked here and there."""

    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        depth = outlines().depth
        inside = depth > 0
        frost = ramp.towards(_WHITE, 0.65)
        side = facing(inside, 0, 3)
        top = inside & ~side
        shelf = painted(
            (swept(inside, 0, 2), ramp(-5, 0.3)),
            (inside, ramp(0)),
            (top & (depth + grain("frost", 2, 2) * 1.5 < 3), frost.towards(ramp.rgb, 0.5)(0)),
            (rim(top), frost(0)),
            (side, ramp(-1.3)),
            (side & (grain("icicles", 2, 16) > 0.1), ramp(-2.2)),
        )
        self._shelf = atlas.add_outlines(shelf)
        self._frost = atlas.add_outlines(patch(ramp.towards(_WHITE, 0.36)(0), 8, 1, 2.5))
        # Diagonal streaks are how a flat colour says "polished".
        clear = depth + ((X + Y) % 8 < 4) * 2 > 1
        self._clear = atlas.add_outlines(painted((clear, ramp(-0.4))))
        inks = {"d": ramp(-1.4), "l": frost(0), "w": ramp.towards(_WHITE, 0.9)(0)}
        self._cracks = atlas.add(strewn(sprites(_CRACKS, inks)))
        self._glints = atlas.add(strewn(sprites(_GLINTS, inks)))

    def coats(self, site: Site) -> Coats:
        swell, firm = site.land.swell, site.own & site.inner
        yield "shelf", site.fill(self._shelf)
        yield "frost", site.outline(self._frost, site.inner & (swell > 0.2))
        yield "clear", site.outline(self._clear, site.inner & (swell < -0.2))
        yield (
            "details",
            site.scatter((self._cracks, firm, 0.09), (self._glints, firm & (swell < 0), 0.2)),
        )


class Snow(Style):
    """A soft blanket with blue hollows."""

    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        self._blanket = atlas.add_outlines(bank(ramp, 2))
        self._hollows = atlas.add_outlines(patch(ramp.towards((130, 160, 220), 0.13)(0), 8, 1, 2.5))
        self._drifts = atlas.add(marks(ramp, _DRIFTS))

    def coats(self, site: Site) -> Coats:
        yield "blanket", site.fill(self._blanket)
        yield "hollows", site.outline(self._hollows, site.inner & (site.land.swell < -0.1))
        yield "drifts", site.scatter((self._drifts, site.own & site.inner, 0.2))
