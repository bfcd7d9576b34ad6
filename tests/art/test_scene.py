import numpy as np
import pytest

from tileloom.art.scene import Scene, TileLayer
from tileloom.art.sheet import Sheet
from tileloom.core.errors import TileloomError
from tileloom.core.rect import Rect


@pytest.mark.parametrize(("shape", "dual"), [((2, 3), True), ((3, 4), False), ((3, 2), False)])
def test_a_layer_must_cover_the_window(shape, dual):
    sheet = Sheet(np.zeros((1, 2, 2, 4), dtype=np.uint8))
    layer = TileLayer("sand", np.zeros(shape, dtype=np.int16), dual)
    with pytest.raises(TileloomError, match="layer 'sand' of window 0,0,3,2 must have shape"):
        Scene(Rect(0, 0, 3, 2), sheet, (layer,))


def test_cells_become_int16_unless_that_would_change_them():
    assert TileLayer("sand", np.array([[-1, 300]])).cells.dtype == np.int16
    with pytest.raises(TileloomError, match="layer 'sand' must hold int16 values, got 40000"):
        TileLayer("sand", np.array([[40_000]]))


def test_a_layer_follows_edits_to_its_array():
    cells = np.zeros((2, 4), dtype=np.int16)
    layer = TileLayer("sand", cells[:, 1:])
    cells[0, 1] = 7
    assert layer.cells[0, 0] == 7
