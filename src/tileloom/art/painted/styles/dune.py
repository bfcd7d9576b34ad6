"""Dunes: rippled sand that climbs from the north-west to a crest, and falls away in shade."""

import numpy as np

from tileloom.art.painted.atlas import Atlas
from tileloom.art.painted.canvas import Pixels, X, Y, grain, painted
from tileloom.art.painted.masks import crowding, moved, shrunk
from tileloom.art.painted.outlines import outlines
from tileloom.art.painted.ramp import Ramp
from tileloom.art.painted.site import Site, Trait
from tileloom.art.painted.style import Coats, Style
from tileloom.art.painted.styles.earth import speckled

# How far a ripple has sunk at each pixel across a cell: one ripple, so that it meets the next.
_SAG = np.array([0, 0, 0, 1, 2, 3, 3, 3, 3, 3, 4, 5, 6, 7, 8, 8])
_RIDGE_GAP = 13


def _rippled(ramp: Ramp) -> Pixels:
    phase = (Y + _SAG[X % 16]) % 8
    lines = np.array([ramp(step) for step in (0.9, -0.65, 0, 0, 0, 0, 0, 0)])[phase]
    return np.where(grain("ripples", 8, 4) > -0.3, lines, ramp(0))


class Dune(Style):
    trait = Trait.ARID

    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        depth, east, south = outlines()
        fray = grain("fray", 8, 2)
        self.body = atlas.add_outlines(painted((depth + fray * 2 > 0, _rippled(ramp.moved(0.4)))))
        # The crest is sharp and bright, and the foot of the slope is lost in the sand.
        is_crest = east + south * 0.3 < -0.55
        lee = depth + np.where(is_crest, 0, fray * 2.5) > 0
        self._lee = atlas.add_outlines(
            painted(
                (is_crest & (depth + fray * 2 > -4), ramp(1.1)),
                (is_crest & (depth > -1.2), ramp(2.4)),
                (lee, speckled(ramp.moved(-0.6), each=2)),
                (lee & is_crest & (depth + fray * 2 < 3.5), ramp(-1)),
            )
        )

    def coats(self, site: Site) -> Coats:
        yield "ripples", site.fill(self.body)
        own, x, y = site.own, site.land.columns, site.land.rows
        slant = ((2 * x + y) % (2 * _RIDGE_GAP)).astype(np.float32) / 2
        # A wide sea of sand has ridges of its own, which the swell bends and breaks.
        swell = site.land.swell
        ridges = (slant + swell * 2.2) % _RIDGE_GAP < 2.7 - swell
        windward = moved(own, -1, 0) & moved(own, -2, 0) & moved(own, -3, -1)
        # Beneath a higher kind the sand is taken to run on level.
        level = moved(site.raised & ~own, -3, -1) | moved(site.raised & ~own, -2, 0)
        lee = own & ~windward & ~level & moved(own, 2, 0) | ridges & shrunk(own, 4)
        yield "lee", site.outline(self._lee, lee & (crowding(lee) > 6))
