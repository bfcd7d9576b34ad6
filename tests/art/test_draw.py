import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tileloom.art import draw
from tileloom.art.blend import blit
from tileloom.art.draw import checked_picture, draw_onto, draw_scene
from tileloom.art.scene import EMPTY, Scene, TileLayer
from tileloom.art.sheet import Sheet
from tileloom.core.errors import TileloomError
from tileloom.core.rect import Rect

WINDOW = Rect(-3, 7, 5, 4)
WHITE = Sheet(np.full((1, 16, 16, 4), 255, dtype=np.uint8))


def random_scene(seed, tile_size):
    """Up to five layers on either grid, of opaque, clear, cut-out and translucent cells."""
    rng = np.random.default_rng(seed)
    cells = rng.integers(0, 256, (8, tile_size, tile_size, 4), dtype=np.uint8)
    cells[:3, ..., 3] = 255
    cells[3, ..., 3] = 0
    cells[4, ..., 3] = rng.choice([0, 255], (tile_size, tile_size))
    cells[5, ..., 3] = rng.choice([0, 255], (tile_size, 1))
    layers = []
    for dual in rng.choice([False, True], rng.integers(1, 6)).tolist():
        grid = rng.integers(-3, 8, (WINDOW.h + dual, WINDOW.w + dual)).clip(EMPTY)
        layers.append(TileLayer("layer", grid, dual))
    return Scene(WINDOW, Sheet(cells), tuple(layers))


def piece_of(scene, piece):
    layers = []
    for layer in scene.layers:
        covered = piece._replace(w=piece.w + layer.dual, h=piece.h + layer.dual)
        layers.append(TileLayer(layer.name, layer.cells[covered.within(scene.window)], layer.dual))
    return Scene(piece, scene.sheet, tuple(layers))


def naive_draw(scene, background):
    """Blit every cell, hidden or not, over a background the size of the window."""
    size = scene.sheet.tile_size
    for layer in scene.layers:
        shift = size // 2 if layer.dual else 0
        for (y, x), cell in np.ndenumerate(layer.cells):
            if cell != EMPTY:
                blit(background, scene.sheet.cells[cell], (x * size - shift, y * size - shift))
    return background


@pytest.mark.parametrize("tile_size", [1, 4, 5, 16])
@pytest.mark.parametrize("seed", range(5))
def test_a_scene_is_its_cells_blitted_back_to_front(seed, tile_size):
    scene = random_scene(seed, tile_size)
    blank = np.zeros((WINDOW.h * tile_size, WINDOW.w * tile_size, 4), dtype=np.uint8)
    assert_array_equal(draw_scene(scene), naive_draw(scene, blank), strict=True)


@pytest.mark.parametrize("seed", range(30))
def test_a_scene_is_clipped_to_its_window_and_the_canvas_at_any_origin(monkeypatch, seed):
    monkeypatch.setattr(draw, "_BAND_PIXELS", 10 * seed)
    scene, rng = random_scene(seed, 4), np.random.default_rng(seed)
    canvas = rng.integers(0, 256, (*rng.integers(1, 30, 2), 4), dtype=np.uint8)
    canvas[::2, :, 3] = 255
    x, y = rng.integers(-20, 15, 2)
    roomy = np.pad(canvas, [(40, 40), (40, 40), (0, 0)])
    naive_draw(scene, roomy[40 + y :, 40 + x :][: WINDOW.h * 4, : WINDOW.w * 4])
    draw_onto(canvas, scene, (x, y))
    assert_array_equal(canvas, roomy[40:-40, 40:-40])


@pytest.mark.parametrize("tile_size", [3, 4])
@pytest.mark.parametrize("times", [2, 3])
def test_whole_multiples_repeat_each_pixel(tile_size, times):
    for seed in range(3):
        scene = random_scene(seed, tile_size)
        enlarged = draw_scene(scene).repeat(times, axis=0).repeat(times, axis=1)
        assert_array_equal(draw_scene(scene, tile_size * times), enlarged)


@pytest.mark.parametrize("scale", [1, 2, 3, 4, 7, 12])
@pytest.mark.parametrize("seed", range(3))
def test_pieces_drawn_apart_meet_without_a_seam(seed, scale):
    scene = random_scene(seed, 4)
    whole = draw_scene(scene, scale)
    for piece in WINDOW.pieces(2, 3):
        x, y = (piece.x - WINDOW.x) * scale, (piece.y - WINDOW.y) * scale
        expected = whole[y : y + piece.h * scale, x : x + piece.w * scale]
        assert_array_equal(draw_scene(piece_of(scene, piece), scale), expected)


@pytest.mark.parametrize("scale", [3, 8])
def test_resizing_only_the_used_cells_draws_the_same(monkeypatch, scale):
    scene = piece_of(random_scene(0, 4), Rect(-3, 7, 2, 2))
    expected = draw_scene(scene, scale)
    monkeypatch.setattr("tileloom.art.sheet._MAX_RESIZED_PIXELS", 0)
    assert_array_equal(draw_scene(scene, scale), expected)


@pytest.mark.parametrize(
    ("origin", "drawn"), [((-48, -32), 24), ((-49, -33), 35), ((95, 63), 1), ((96, 0), 0)]
)
def test_only_cells_in_view_are_drawn(origin, drawn):
    scene = Scene(Rect(0, 0, 12, 8), WHITE, (TileLayer("ground", np.zeros((8, 12))),))
    assert draw_onto(np.zeros((64, 96, 4), dtype=np.uint8), scene, origin) == drawn


def test_a_map_far_too_large_to_walk_is_drawn_where_it_is_in_view():
    side = 2**30
    layer = TileLayer("ground", np.broadcast_to(np.int16(0), (side, side)))
    canvas = np.zeros((32, 32, 4), dtype=np.uint8)
    assert draw_onto(canvas, Scene(Rect(0, 0, side, side), WHITE, (layer,)), (-side, -side)) == 4
    assert canvas.min() == 255


def test_cells_under_an_opaque_one_are_skipped():
    layers = TileLayer("below", np.array([[0, 0]])), TileLayer("above", np.array([[0, EMPTY]]))
    canvas = np.zeros((16, 32, 4), dtype=np.uint8)
    assert draw_onto(canvas, Scene(Rect(0, 0, 2, 1), WHITE, layers)) == 2


@pytest.mark.parametrize("last_corner", [0, EMPTY])
def test_dual_cells_hide_a_tile_only_if_they_cover_all_of_it(last_corner):
    above = TileLayer("above", np.array([[0, 0], [0, last_corner]]), dual=True)
    scene = Scene(Rect(0, 0, 1, 1), WHITE, (TileLayer("below", np.array([[0]])), above))
    canvas = np.zeros((16, 16, 4), dtype=np.uint8)
    assert draw_onto(canvas, scene) == 4
    assert canvas.min() == 255


@pytest.mark.parametrize("cell", [-2, 1])
def test_a_cell_that_is_not_on_the_sheet_is_refused(cell):
    scene = Scene(Rect(0, 0, 2, 1), WHITE, (TileLayer("ground", np.array([[0, cell]])),))
    with pytest.raises(TileloomError, match=f"cell must be from -1 to 0, got {cell}"):
        draw_scene(scene)


def test_a_picture_past_the_limit_is_refused_before_it_is_allocated():
    assert checked_picture(Rect(0, 0, 1024, 1024), 16) == (2**14, 2**14)
    with pytest.raises(TileloomError, match="16400x16384 and the limit is 268,435,456 pixels"):
        checked_picture(Rect(0, 0, 1025, 1024), 16)
    with pytest.raises(TileloomError, match="smaller window or scale"):
        draw_scene(Scene(Rect(0, 0, 2**30, 2**30), WHITE, ()))


@pytest.mark.parametrize("scale", [0, 257, 1.5])
def test_a_bad_scale_is_refused(scale):
    with pytest.raises(TileloomError, match=f"scale must be .* got {scale}"):
        draw_scene(random_scene(0, 4), scale)
