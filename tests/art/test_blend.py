import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from tileloom.art.blend import blit
from tileloom.core.errors import TileloomError


def noise(seed, h, w):
    """Random pixels, with plenty at both ends of alpha."""
    rng = np.random.default_rng(seed)
    pixels = rng.integers(0, 256, (h, w, 4), dtype=np.uint8)
    pixels[..., 3] = rng.integers(-100, 356, (h, w)).clip(0, 255)
    return pixels


def naive_over(front, back):
    front, back = front.astype(int), back.astype(int)
    near, far = front[..., 3:] * 255, back[..., 3:] * (255 - front[..., 3:])
    colour = (front[..., :3] * near + back[..., :3] * far) / np.maximum(near + far, 1)
    blended = np.floor(np.concatenate([colour, (near + far) / 255], axis=-1) + 0.5)
    return np.where(near == 0, back, blended)


def over(front, back):
    canvas = back.copy()
    blit(canvas, front)
    return canvas


def test_every_alpha_is_rounded_exactly_over_any_background():
    front, back = noise(1, 256, 37), noise(2, 256, 37)
    front[..., 3] = np.arange(256)[:, None]
    assert_array_equal(over(front, back), naive_over(front, back))
    back[..., 3] = 255
    assert_array_equal(over(front, back), naive_over(front, back))


def test_over_keeps_its_ends():
    front, back = noise(1, 30, 30), noise(2, 30, 30)
    blended = over(front, back)
    unseen = front[..., 3] == 0
    alone = (front[..., 3] == 255) | (back[..., 3] == 0) & ~unseen
    assert_array_equal(blended[unseen], back[unseen])
    assert_array_equal(blended[alone], front[alone])


def test_pillow_agrees_within_one_level():
    front, back = noise(1, 30, 30), noise(2, 30, 30)
    expected = Image.alpha_composite(Image.fromarray(back), Image.fromarray(front))
    assert_allclose(over(front, back).astype(int), np.asarray(expected), rtol=0, atol=1)


def test_a_picture_is_clipped_at_every_origin():
    front, back = noise(1, 3, 4), noise(2, 5, 3)
    for y in range(-4, 7):
        for x in range(-5, 5):
            roomy = np.pad(back, [(9, 9), (9, 9), (0, 0)])
            covered = roomy[9 + y : 12 + y, 9 + x : 13 + x]
            covered[:] = naive_over(front, covered)
            canvas = back.copy()
            blit(canvas, front, (x, y))
            assert_array_equal(canvas, roomy[9:-9, 9:-9])


def test_a_view_clips_to_itself():
    front, canvas = noise(1, 9, 9), noise(2, 6, 6)
    expected = canvas.copy()
    expected[1:4, 2:5] = naive_over(front[1:4, 1:4], canvas[1:4, 2:5])
    blit(canvas[1:4, 2:5], front, (-1, -1))
    assert_array_equal(canvas, expected)


def test_a_canvas_can_be_blitted_onto_itself():
    canvas = noise(1, 6, 6)
    expected = naive_over(canvas[:-1, :-1], canvas[1:, 1:])
    blit(canvas, canvas, (1, 1))
    assert_array_equal(canvas[1:, 1:], expected)


@pytest.mark.parametrize(
    ("canvas", "origin", "problem"),
    [
        (np.broadcast_to(np.uint8(0), (2, 2, 4)), (0, 0), "canvas must be a writable"),
        (np.zeros((2, 2, 3), dtype=np.uint8), (0, 0), r"canvas must be .* got shape \(2, 2, 3\)"),
        (noise(1, 2, 2), (0.5, 0), "origin must be a whole number, got 0.5"),
        (noise(1, 2, 2), 3, "origin must be a pair"),
    ],
)
def test_bad_arguments_are_refused(canvas, origin, problem):
    with pytest.raises(TileloomError, match=problem):
        blit(canvas, noise(1, 2, 2), origin)
