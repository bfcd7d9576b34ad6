from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tileloom.art.scene import EMPTY
from tileloom.art.sheet import Sheet
from tileloom.art.shore import (
    ShoreTileset,
    retile_shore,
    shore_hash,
    shore_mask,
    shore_tiles,
    shore_variant,
)
from tileloom.core.errors import TileloomError
from tileloom.core.rect import Rect
from tileloom.engine.kinds import OFF_MAP, Kind, Kinds

ROCK, SOIL, WATER = range(3)
SHEET = Sheet(np.zeros((20, 2, 2, 4), dtype=np.uint8), columns=4)

VALLEY_TABLE = """
    ############  18 18 18 18 18 18 18 18 18 18 18 18
    #..........#  18 16 17 16 16 17 16 16 16 16 16 18
    #..........#  18 17 17 16 17 16 17 16 17 16 16 18
    #.~~~~~....#  18 16  9  1  1  1  3 17 17 17 17 18
    #.~~~~~~...#  18 16 12  4 19  0  0  3 17 17 17 18
    #...~~~~...#  18 16 16 17  8  4  4  6 16 17 17 18
    #...~......#  18 16 17 17 14 17 17 16 16 17 17 18
    ############  18 18 18 18 18 18 18 18 18 18 18 18
"""
ROWS = [line.split() for line in VALLEY_TABLE.strip().splitlines()]
VALLEY = np.array([["#.~".index(glyph) for glyph in row[0]] for row in ROWS], dtype=np.uint8)
VALLEY_TILES = np.array([row[1:] for row in ROWS], dtype=np.uint8)


def naive_mix(x, y):
    bits = (x * 374761393 + y * 668265263) % 2**32
    bits = (bits ^ (bits >> 13)) * 1274126177 % 2**32
    return bits ^ (bits >> 16)


def naive_tile(kinds, x, y, origin):
    second = naive_mix(origin[0] + x, origin[1] + y) % 2
    if kinds[y, x] != WATER:
        return 18 if kinds[y, x] == ROCK else 16 + second
    wet = {(col, row) for row, col in np.argwhere(kinds == WATER).tolist()}
    neighbours = {1: (x, y - 1), 2: (x + 1, y), 4: (x, y + 1), 8: (x - 1, y)}
    return sum(bit for bit, point in neighbours.items() if point not in wet) or 19 * second


def kinds_named(*names):
    return Kinds(Kind(name=name) for name in names)


def test_the_valley_gets_its_tiles():
    assert_array_equal(shore_tiles(VALLEY), VALLEY_TILES, strict=True)


def test_a_pond_has_banks_where_the_grid_ends_and_none_where_the_water_goes_on():
    def masks(pond, inset):
        return [[shore_mask(pond, x + inset, y + inset) for x in range(4)] for y in range(3)]

    assert masks(np.full((3, 4), WATER), 0) == [[9, 1, 1, 3], [8, 0, 0, 2], [12, 4, 4, 6]]
    assert masks(np.full((5, 6), WATER), 1) == [[0] * 4] * 3


def test_soil_variants_split_evenly_and_make_no_chessboard():
    tiles = shore_tiles(np.full((256, 256), SOIL))
    assert np.bincount(tiles.ravel())[16:].tolist() == [32_832, 32_704]
    assert f"{np.mean(tiles[:, 1:] == tiles[:, :-1]):.1%}" == "50.2%"
    assert f"{np.mean(tiles[1:] == tiles[:-1]):.1%}" == "49.7%"


@pytest.mark.parametrize("origin", [(0, 0), (-5, -3), (2**32 - 4, 2**31 - 4), (-(2**40), 2**40)])
def test_tiles_follow_the_rule_anywhere_in_the_world(origin):
    kinds = np.random.default_rng(3).choice(3, (9, 12), p=[0.15, 0.2, 0.65])
    expected = [[naive_tile(kinds, x, y, origin) for x in range(12)] for y in range(9)]
    assert_array_equal(shore_tiles(kinds, origin), expected)
    assert shore_hash(*origin) == naive_mix(*origin)
    assert shore_variant(*origin) == naive_mix(*origin) % 2


@pytest.mark.parametrize("value", [3, -1, 258, 1.5])
def test_other_values_are_refused(value):
    with pytest.raises(TileloomError, match=f"kinds must .* got {value}"):
        shore_tiles([[0, value]])


def test_a_block_painted_in_any_order_gets_the_same_tiles():
    for order in permutations(Rect(1, 1, 2, 2).points()):
        kinds = np.full((4, 4), ROCK, dtype=np.uint8)
        tiles = shore_tiles(kinds)
        for x, y in order:
            kinds[y, x] = WATER
            retile_shore(tiles, kinds, Rect(x, y, 1, 1))
        assert tiles.tolist() == [[18] * 4, [18, 9, 3, 18], [18, 12, 6, 18], [18] * 4]


def test_retiling_keeps_up_with_edits_and_touches_only_what_it_reports():
    rng, grid = np.random.default_rng(5), Rect(-4, 100, 12, 8)
    kinds, tiles = VALLEY.copy(), VALLEY_TILES.copy()
    for _ in range(40):
        brush = Rect(*rng.integers((-4, 100, 1, 1), (8, 108, 4, 4)).tolist())
        kinds[(brush & grid).within(grid)] = rng.choice([ROCK, SOIL, WATER, WATER])
        tiles[:] = 99
        stale = retile_shore(tiles, kinds, brush, origin=(-4, 100))
        assert stale == brush.grown(1) & grid
        assert_array_equal(
            tiles[stale.within(grid)], shore_tiles(kinds, (-4, 100))[stale.within(grid)]
        )
        assert np.count_nonzero(tiles != 99) == stale.area


@pytest.mark.parametrize(
    ("tiles", "changed", "problem"),
    [
        (VALLEY_TILES.tolist(), Rect(0, 0, 1, 1), "tiles must be a writable 2D array"),
        (VALLEY_TILES[1:].copy(), Rect(0, 0, 1, 1), "kinds must have the shape of tiles"),
        (VALLEY_TILES.copy(), Rect(12, 0, 1, 1), "changed must touch the map, 0,0,12,8"),
    ],
)
def test_retiling_refuses_what_does_not_fit(tiles, changed, problem):
    with pytest.raises(TileloomError, match=problem):
        retile_shore(tiles, VALLEY, changed)


def test_one_tile_is_read_from_its_neighbours_and_a_bad_one_is_named_by_its_place():
    kinds = np.full((9, 9), 2)
    kinds[7, 6] = 3
    assert shore_mask(kinds, 2, 2) == 0
    with pytest.raises(TileloomError, match=r"got 3 at \(6, 7\)"):
        shore_mask(kinds, 6, 6)
    with pytest.raises(TileloomError, match=r"got 3 at \(106, 7\)"):
        retile_shore(np.zeros_like(kinds), kinds, Rect(106, 7, 1, 1), origin=(100, 0))


@pytest.mark.parametrize("names", list(permutations(["rock", "soil", "water"])))
def test_a_tileset_knows_kinds_by_name_and_draws_any_piece_alike(names):
    kinds = kinds_named(*names)
    values = np.array([kinds.value(name) for name in ("rock", "soil", "water")], dtype=np.uint8)
    bounds, tileset = Rect(0, 0, 12, 8), ShoreTileset(kinds, SHEET)
    ground = np.pad(values[VALLEY], 1, constant_values=OFF_MAP)
    for piece in bounds.pieces(5, 4):
        around = ground[piece.grown(1).within(bounds.grown(1))]
        (layer,) = tileset.scene(around, np.zeros_like(around), piece).layers
        assert_array_equal(layer.cells, VALLEY_TILES[piece.within(bounds)])


def test_off_the_map_is_a_bank_and_is_not_drawn():
    tileset = ShoreTileset(kinds_named("water"), SHEET)
    ground = np.full((3, 5), OFF_MAP, dtype=np.uint8)
    ground[1, 2:4] = 0
    surface = np.zeros_like(ground)
    scene = tileset.scene(ground, surface, Rect(-1, 0, 3, 1))
    assert scene.layers[0].cells.tolist() == [[EMPTY, 13, 7]]
    assert tileset.explain(ground[:, :3], surface[:, :3], -1, 0) == [
        "(-1, 0) is off the map, so nothing is drawn"
    ]


def explain_valley(x, y):
    around = VALLEY[y - 1 : y + 2, x - 1 : x + 2]
    tileset = ShoreTileset(kinds_named("rock", "soil", "water"), SHEET)
    return tileset.explain(around, np.zeros_like(around), x, y)


def test_explain_itemises_the_neighbours():
    assert explain_valley(4, 6) == [
        "(4, 6) is water",
        "north (4, 5) water   +0",
        "east  (5, 6) soil    +2",
        "south (4, 7) rock    +4",
        "west  (3, 6) soil    +8",
        "mask 14 -> sheet cell 14, column 2 row 3",
    ]


@pytest.mark.parametrize(
    ("x", "y", "verdict"),
    [
        (2, 3, "mask 9 -> sheet cell 9, column 1 row 2"),
        (4, 4, "mask 0, variant 1 -> sheet cell 19, column 3 row 4"),
        (1, 3, "mask 13 (only water uses it), variant 0 -> sheet cell 16, column 0 row 4"),
    ],
)
def test_explain_says_what_decided_the_cell(x, y, verdict):
    assert explain_valley(x, y)[-1] == verdict


def test_a_tileset_refuses_other_kinds_and_short_sheets():
    with pytest.raises(TileloomError, match="only rock, soil and water, got kind 'sand'"):
        ShoreTileset(kinds_named("water", "sand"), SHEET)
    with pytest.raises(TileloomError, match="needs 20 cells, got 19 of 2 px"):
        ShoreTileset(kinds_named("water"), Sheet(SHEET.cells[:19]))
