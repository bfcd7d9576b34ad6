import pytest
from hypothesis import given, strategies as st

import tileloom as tl
from tileloom.core.quadkeys import (
    quadkey,
    quadkey_children,
    quadkey_parent,
    quadkey_rect,
    quadkeys_covering,
)

LAST = 2**40
coordinates = st.integers(-LAST, LAST) | st.sampled_from([-LAST, -65, -64, -1, 0, LAST])
corners = st.integers(-40, 40) | st.sampled_from([-LAST, LAST - 20])
spans = st.integers(1, 20)


@given(coordinates, coordinates, st.integers(0, 41))
def test_a_key_names_the_aligned_square_that_holds_the_tile(x, y, power):
    size = 2**power
    key = quadkey(x, y, size)
    assert quadkey_rect(key) == (x // size * size, y // size * size, size, size)
    assert quadkey_parent(key) == quadkey(x, y, 2 * size)
    assert key in quadkey_children(quadkey_parent(key))


def test_children_are_the_quarters_in_reading_order():
    key = quadkey(-8, 8, 8)
    assert list(map(quadkey_rect, quadkey_children(key))) == list(quadkey_rect(key).pieces(4, 4))
    assert quadkey_children(quadkey(3, 4)) == []


@given(corners, corners, spans, spans, st.sampled_from([1, 4, 64]))
def test_a_cover_of_one_size_is_the_keys_of_the_tiles(x, y, w, h, size):
    expected = {quadkey(*tile, size) for tile in tl.Rect(x, y, w, h).points()}
    assert quadkeys_covering(x, y, w, h, size) == sorted(expected)


@given(corners, corners, spans, spans)
def test_a_mixed_cover_holds_each_tile_once_and_has_no_four_siblings(x, y, w, h):
    keys = quadkeys_covering(x, y, w, h)
    tiles = [tile for key in keys for tile in quadkey_rect(key).points()]
    assert sorted(tiles) == sorted(tl.Rect(x, y, w, h).points())
    assert not any(set(quadkey_children(quadkey_parent(key))) <= set(keys) for key in keys)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: quadkey(0, 0, 48), "power of two"),
        (lambda: quadkey(LAST + 1, 0), "x must be"),
        (lambda: quadkey_rect("0124"), "digits from 0 to 3, got '0124'"),
        (lambda: quadkey_rect("0" * 43), "up to 42"),
        (lambda: quadkey_children(12), "got 12"),
        (lambda: quadkey_parent(""), "no parent"),
        (lambda: quadkeys_covering(0, 0, LAST, LAST, 64), "larger `size`"),
        (lambda: quadkeys_covering(1, 1, LAST, LAST), "larger `size`"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(tl.TileloomError, match=message):
        call()
