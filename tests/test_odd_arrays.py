"""Functions on grids take any array that holds the right values. CI adds bounds checks."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tileloom as tl

# Each takes a grid of zeros and ones.
FUNCTIONS = {
    "base_tiles": lambda grid: tl.base_tiles(grid, np.full(np.shape(grid), 0.3)),
    "determine_biome": lambda grid: tl.determine_biome(grid, grid),
    "smooth_mountains": tl.smooth_mountains,
    "fill_holes": tl.fill_holes,
    "despeckle": tl.despeckle,
    "within_distance": lambda grid: tl.within_distance(grid, 2.5),
    "smooth_caves": tl.smooth_caves,
    "join_pockets": tl.join_pockets,
    "flood_dist": lambda grid: tl.flood_dist(grid, (0, 0)),
    "flood_cost": lambda grid: tl.flood_cost(grid, (0, 0), diagonal=True),
    "find_groups": lambda grid: tl.find_groups(grid, diagonal=True).labels(),
    "shore_tiles": tl.shore_tiles,
}


def read_only(grid):
    grid = grid.copy()
    grid.setflags(write=False)
    return grid


FORMS = [
    read_only,
    np.asfortranarray,
    lambda grid: grid.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    lambda grid: grid[::-1, ::-1].copy()[::-1, ::-1],
    *(lambda grid, dtype=dtype: grid.astype(dtype) for dtype in ("?", "i1", ">i4", "u8", "f8")),
]


@pytest.mark.parametrize(
    "shape", [(0, 0), (0, 5), (5, 0), (1, 1), (1, 40), (40, 1), (13, 17)], ids=str
)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_layout_and_type_change_nothing_and_the_input_is_spared(name, shape):
    grid = (np.random.default_rng(1).random(shape) < 0.4).astype(np.uint8)
    before, expected = grid.copy(), FUNCTIONS[name](grid)
    assert expected.shape == shape
    assert_array_equal(grid, before)
    for form in FORMS:
        assert_array_equal(FUNCTIONS[name](form(grid)), expected)


@pytest.mark.parametrize(
    "given", [np.zeros((2, 2, 2)), np.zeros(4), [["a"]], [[0], [0, 1]]], ids=str
)
@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - {"base_tiles", "determine_biome"}))
def test_what_is_no_grid_is_refused(name, given):
    with pytest.raises(tl.TileloomError):
        FUNCTIONS[name](given)
