"""Houses: a rectangle of roof, with a facade as its last row and a door anywhere in its edge.

Nobody can walk on a roof, so the facade of a large house rises into the row behind it.
"""

import numpy as np

from tileloom.art.painted.atlas import Atlas
from tileloom.art.painted.canvas import CELL, Pixels, coated, painted, placed, sprites, stamp
from tileloom.art.painted.masks import moved, spread
from tileloom.art.painted.plots import LONGEST
from tileloom.art.painted.ramp import Ramp, shadow
from tileloom.art.painted.roofing import (
    DEEPEST,
    END_ON_WIDTHS,
    FIRST_TALL,
    GLASS,
    TIMBER,
    WIDE,
    WING,
    palette,
    roofs,
)
from tileloom.art.painted.site import Site, Trait
from tileloom.art.painted.style import Coats, Style
from tileloom.art.painted.styles.masonry import squares
from tileloom.core.arrays import Ints

_WINDOWS = """
    ..oooooooo..  ..oooooooo..  ............
    pqowgofggopq  ..owgofggo..  ..oooooooo..
    pqoggofggopq  ..oggofggo..  ..oyyoyyyo..
    pqoooooooopq  ..oooooooo..  ..oyYoyYYo..
    pqofgofggopq  ..ofgofggo..  ..oooooooo..
    pqoggoggfopq  ..rlkrlrkl..  ..oYYoYYYo..
    qqooooooooqq  .lrllllkllr.  ..oooooooo..
    .tttttttttt.  .tttttttttt.  .tttttttttt.
    ..ssssssss..  .oooooooooo.  ..ssssssss..
"""
_LOFT_WINDOW = """
    oooooo
    owgfgo
    oggfgo
    offffo
    oggfgo
    oooooo
"""
_CHIMNEY = """
    .oooooooo...
    ohhhhhhhlo..
    ohkkkkkklo..
    ohkkkkkklo..
    ohlllllllo..
    oddddddddos.
    .olldlbbosss
    .odddddeosss
    .oldllbeosss
    .odddddeosss
    .olldlbbosss
    .oooooooosss
    ...sssssssss
"""
_DORMER = """
    .....oooo.....
    ...oohhbdoo...
    .oohhlhbdddoo.
    ohhlllhbdddddo
    ohlllottoddddo
    ohlootwwtoodds
    oootwkkkkwtoos
    .okwkfgggkwkss
    ..kwkggggkwkss
    ..kwkggggkwkss
    ..kttttttttkss
    ...sssssssssss
"""
# To the north, the west and the east.
_PORCHES = """
    ................  ...ooooooo..  ..ooooooo.....
    ................  ..obdbdbdbo.  .odededdeo....
    ..EEEEEEEEEEEE..  ..odbdbdbdo.  .oededeedo....
    ..ESSSSSSSSSTE..  ..ohhhhhhho.  .ollllllloss..
    ..ETTTTooTTTTE..  ..ollblllbo.  .obbdbbbdoss..
    ..ESSoohbooSTE..  ..obbdbbbdo.  .oddedddeoss..
    ...oohlhbddoo...  ..olblllblo.  .obdbbbdboss..
    .oohlllhbddedoo.  ..ooooooooo.  .ooooooooosss.
    .olhblhhbdeddeo.  ...kwksskjk.  .kjksskwkssss.
    .olhllhhbdeddeos  ...kwk..kjk.  .kjk..kwkssss.
    .olhblhhbdeddeos  EEEkwkEEkjk.  .kjkEEkwkEEE..
    .olhllhhbdeddeos  ESTkwkSTkjk.  .kjkTSkwkSTEs.
    .olhblhhbdeddeos  ESTkkkSTkkk.  .kkkTSkkkSTEs.
    .olhllhhbdeddeos  ESTSSSSSSST.  .TSSSSSSSSTEs.
    .olhblhhbdeddeos  ETTTTTTTTTT.  .TTTTTTTTTTEs.
    .olhllhhbdeddeos  EEEEEEEEEEE.  .EEEEEEEEEEEs.
"""
_STONE = Ramp((158, 152, 150))
_BRICK = (176, 108, 84)
_SHUTTERS = (78, 128, 112), (84, 112, 156), (150, 74, 62)
# Roofs that are not of the kind's own colour: slate, shingle and verdigris.
_ROOFING = (92, 112, 146), (172, 128, 76), (84, 128, 118)
_ROOFING_BY_LUCK = np.array([0, 0, 0, 0, 1, 1, 2, 3])
_BAYS = 4
_FIRST_PORCH = 3


def _bays(ramp: Ramp, shutters: Ramp, *, is_framed: bool) -> Pixels:
    """`[bay, ends, storey]`: a blank bay and three with windows, in timber framing or masonry."""
    x, y = np.arange(CELL), np.arange(2 * CELL)[:, None]
    wall = np.ones((_BAYS, 2 * CELL, CELL), dtype=np.bool_)
    if is_framed:
        braces = (np.arange(_BAYS)[:, None, None] == 0) & (abs(abs(x - 7.5) - (y - 7)) < 1)
        bays = coated(
            (wall, ramp(1.6)),
            ((x == 1) | (y == 17) | (y == 28), ramp(0)),
            (braces & (y < 15), TIMBER(-1)),
            ((x == 0) | (y == 15), TIMBER(-0.4)),
            ((x == 15) | (y == 16), TIMBER(-2)),
        )
    else:
        along = x + y // 3 % 2 * 4
        bays = coated(
            (wall, ramp(0.4)),
            ((along // 8 + y // 3) % 3 == 0, ramp(1.2)),
            ((along % 8 == 7) | (y % 3 == 2), ramp(-1)),
        )
    bays[:, 29:] = np.where((x + y[29:] * 3) % 8 == 0, _STONE(-2), _STONE(-0.2))
    bays[:, 31] = _STONE(-4)
    inks = {"o": TIMBER(-3.4), "t": TIMBER(2), "s": ramp(-1), "p": shutters(1), "q": shutters(-1)}
    inks |= {"g": GLASS(0), "f": GLASS(2.5), "w": GLASS(7), "l": Ramp((88, 146, 76))(0)}
    inks |= {"y": Ramp((255, 226, 140))(0), "Y": Ramp((240, 184, 92))(0)}
    inks |= {"r": Ramp((226, 88, 88))(0), "k": Ramp((250, 214, 200))(0)}
    for bay, window in zip(bays[1:], sprites(_WINDOWS, inks), strict=True):
        stamp(bay, window, (CELL - window.shape[1]) // 2, 19)
    stamp(bays[1:], sprites(_LOFT_WINDOW, inks)[0], 5, 8)
    ended = np.repeat(bays[:, None], 4, axis=1)
    post = TIMBER if is_framed else ramp.moved(1)
    ended[:, 1::2, :, :4] = 0, 0, post(-4.4), post(0.6)
    ended[:, 2:, :, -4:] = post(-1.6), post(-4.8), 0, 0
    return ended.reshape(-1, CELL, CELL)


class Facade(Style):
    """Half-timbered in the kind's colour, though some houses are of brick or stone."""

    trait = Trait.FACADE
    is_object = True

    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        green, blue, red = map(Ramp, _SHUTTERS)
        walls = (
            _bays(ramp, green, is_framed=True),
            _bays(ramp.moved(1.5), blue, is_framed=True),
            _bays(ramp.towards(_BRICK, 0.7), green, is_framed=False),
            _bays(ramp.towards(_STONE.rgb, 0.6), red, is_framed=False),
        )
        self._walls = atlas.add(np.concatenate(walls))
        cast = moved(squares(), 5, 3) | moved(squares(), 3, 2)
        self._shadow = atlas.add(painted((cast, shadow(0.3))))

    def coats(self, site: Site) -> Coats:
        houses = site.land.houses
        mine = site.own | site.land.having(Trait.DOOR)
        walled = site.own | (houses.at_corner(mine.view(np.uint8), across=False) > 0)
        # Its shadow starts a row late, as the back of a roof is high above the ground.
        yield "shadow", site.squares(self._shadow, walled & (houses.above > 0))
        is_upper = ~site.own & (houses.below == 1) & (houses.deep >= FIRST_TALL)
        ends = (houses.left == 0) + (houses.right == 0) * np.uint8(2)
        chance = houses.at_corner(site.land.luck("variant"), across=False)
        bay = np.where(chance < 40, 3, 1 + houses.luck // 64 % 2)
        # Windows keep away from the corner posts, and leave room for the door.
        bay *= (ends == 0) & (chance < 225) & (site.own | is_upper & (houses.deep > FIRST_TALL))
        bay[(ends > 0) & (houses.wide <= 4) & site.own] = 3
        choice = ((houses.luck // 8 % 6 % 4 * _BAYS + bay) * 4 + ends) * 2 + ~is_upper
        yield "wall", site.tiles(self._walls, choice, site.own | walled & (is_upper | mine))


class Roof(Style):
    """Hipped, gabled or end on. About half the houses keep the kind's own colour."""

    trait = Trait.ROOF
    is_object = True

    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        others = [ramp if atlas.thrifty else ramp.towards(rgb, 0.92) for rgb in _ROOFING]
        tones = ramp, *others
        self._tiles = np.stack([atlas.add(palette(tone).take(roofs().inks)) for tone in tones])
        self._fittings = np.stack([atlas.add(_fittings(tone)) for tone in tones])

    def coats(self, site: Site) -> Coats:
        houses = site.land.houses
        # Eaves hang over the facade, and a door in the side or back is roofed like the rest.
        walls = houses.inside & ~site.land.having(Trait.ROOF)
        tiles = np.flatnonzero(site.own | walls & spread(site.own))
        is_bare = houses.at_corner(site.own.view(np.uint8), across=False)
        measures = houses.left, houses.right, houses.above, houses.below, houses.luck, is_bare
        left, right, above, below, luck, bare = (m.take(tiles).astype(np.int64) for m in measures)
        # With no wall to show, the roof runs on down to the last row.
        below += bare * np.where(above + below < 2, 1, 2)
        colour = _ROOFING_BY_LUCK[luck % 8]
        roof, wing, fitting = _pieces(left, right, above, below, luck)
        yield "tiles", site.only(tiles, self._tiles[colour, roof])
        on_top = np.where(wing > 0, self._tiles[colour, wing], self._fittings[colour, fitting])
        fittings = site.only(tiles, on_top)
        is_door = site.land.having(Trait.DOOR).take(tiles) & (below > 0)
        sides = (above, -site.own.shape[1]), (left, -1), (right, 1)
        for number, (gap, step) in enumerate(sides, start=_FIRST_PORCH):
            doors = np.flatnonzero(is_door & (gap == 0))
            porches = site.only(tiles[doors] + step, self._fittings[colour[doors], number])
            fittings = fittings.under(porches)
        yield "fittings", fittings


def _fittings(ramp: Ramp) -> Pixels:
    """Nothing, a chimney, a dormer and three porches."""
    steps = {"h": 3, "l": 1, "b": -1, "d": -1.8, "e": -3, "o": -4.8}
    stone = {letter: _STONE(step) for letter, step in steps.items()}
    (chimney,) = sprites(_CHIMNEY, stone | {"k": shadow(1), "s": shadow(0.3)})
    inks = {letter: ramp(step) for letter, step in steps.items()} | {"s": shadow(0.3)}
    inks |= {"t": TIMBER(4.5), "w": TIMBER(2), "k": TIMBER(-3.4), "g": GLASS(0), "f": GLASS(6)}
    chimney, dormer = placed(chimney, y=0), placed(sprites(_DORMER, inks)[0], y=2)
    inks |= {"S": _STONE(3), "T": _STONE(0), "E": _STONE(-3.4), "j": TIMBER(-1)}
    north, west, east = sprites(_PORCHES, inks)
    porches = placed(north), placed(west, x=CELL - west.shape[1]), placed(east, x=0)
    return np.stack([np.zeros_like(chimney), chimney, dormer, *porches])


def _pieces(left: Ints, right: Ints, above: Ints, below: Ints, luck: Ints) -> tuple[Ints, ...]:
    """Each tile's cell of roof, its cell of wing, and its fitting."""
    wide, true_depth = left + right + 1, above + below + 1
    deep = true_depth.clip(2, DEEPEST)
    row = np.where(below < 4, deep - 1 - below, np.minimum(above, 2))
    column = np.where(right < np.minimum(left, 2), WIDE - 1 - right, np.minimum(left, 2 + left % 2))
    form = luck // 16 % 5
    is_tall = deep >= FIRST_TALL
    is_end_on = is_tall & np.isin(wide, END_ON_WIDTHS) & (form >= 3 - (deep > wide) * 2)
    is_hipped = (form % 2 == 1) & (wide >= 4) & (true_depth <= DEEPEST)
    roof = np.where(
        is_end_on,
        roofs().end_on[wide * is_end_on, deep, row, left * is_end_on],
        roofs().long[is_hipped * 1, deep, row, column],
    )
    in_wing = left - 1 - luck // 3 % np.maximum(wide - WING - 1, 1)
    has_wing = is_tall & ~is_end_on & (wide >= 5) & (wide <= LONGEST) & (luck % 3 > 0)
    is_wing = has_wing & (in_wing >= 0) & (in_wing < WING) & (below < 4)
    wing = roofs().wings[deep, below * is_wing, in_wing * is_wing] * is_wing
    from_end = np.where(luck % 7 < 3, left, right)
    is_chimney = (from_end == 1) & (above == (deep + is_end_on > 5)) & (below > 0)
    has_dormers = (deep > FIRST_TALL) & ~is_end_on & ~has_wing
    is_dormer = has_dormers & (below == 2) & (np.minimum(left, right) == 1 + is_hipped)
    return roof, wing, np.where(is_chimney, 1, is_dormer * 2)
