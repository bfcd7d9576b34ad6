import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tileloom.art.dual_grid import corner_masks
from tileloom.core.errors import TileloomError


def test_masks_match_a_naive_reading_of_each_corner() -> None:
    inside = np.random.default_rng(1).random((14, 19)) < 0.5
    expected = [
        [
            1 * inside[y, x]
            + 2 * inside[y, x + 1]
            + 4 * inside[y + 1, x]
            + 8 * inside[y + 1, x + 1]
            for x in range(18)
        ]
        for y in range(13)
    ]
    assert len(np.unique(expected)) == 16
    assert_array_equal(corner_masks(inside), expected)


def test_a_lone_tile_is_one_corner_of_each_of_four_cells() -> None:
    assert_array_equal(corner_masks([[0, 0, 0], [0, 1, 0], [0, 0, 0]]), [[8, 4], [2, 1]])


def test_a_flat_list_is_refused() -> None:
    with pytest.raises(TileloomError, match="inside must be a 2D array"):
        corner_masks([1, 0, 1])
