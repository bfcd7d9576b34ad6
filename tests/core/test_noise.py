import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_array_equal

import naive
import tileloom as tl

LOOK = {"scale": 0.08, "octaves": 3, "persistence": 0.5}
places = st.integers(-100, 100) | st.integers(-(2**40), 2**40)
looks = st.fixed_dictionaries(
    {"scale": st.floats(1e-4, 16), "octaves": st.integers(1, 16), "persistence": st.floats(0, 1)}
)


@given(places, places, st.integers(1, 20), st.integers(1, 20), st.sampled_from([1, 4, 999]), looks)
def test_points_grids_and_strides_give_the_same_bits(x, y, w, h, stride, look):
    noise = tl.PerlinNoise(1)
    xs, ys = x + stride * np.arange(w), y + stride * np.arange(h)[:, None]
    grid = noise.grid(x, y, w, h, stride=stride, **look)
    assert grid.tobytes() == noise.at(xs, ys, **look).tobytes()
    assert np.abs(grid).max() < 1


@given(st.floats(-1e6, 1e6), st.floats(-1e6, 1e6), looks)
def test_it_is_textbook_perlin_noise(x, y, look):
    expected = naive.perlin(tl.Seed(5).key, x, y, **look)
    assert tl.PerlinNoise(5).at(x, y, **look) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("x", [3 * 10**10, 2**40 - 256, 3200, 3200 * 256])
def test_far_windows_are_as_varied_as_the_origin_and_do_not_repeat_it(x):
    here, there = (tl.PerlinNoise(1).grid(at, 0, 256, 256, **LOOK) for at in (0, x))
    assert there.std() == pytest.approx(here.std(), rel=0.1)
    assert np.diff(there).std() == pytest.approx(np.diff(here).std(), rel=0.1)
    assert abs(np.corrcoef(here.ravel(), there.ravel())[0, 1]) < 0.12


def test_points_of_any_layout_and_number_match_the_grid():
    noise, bits = tl.PerlinNoise(3), tl.DiscreteNoise(3)
    y, x = np.ogrid[:150, :301]  # Over two batches, which end inside rows.
    full_x, full_y = (np.ascontiguousarray(axis) for axis in np.broadcast_arrays(x, y))
    grid, words = noise.grid(0, 0, 301, 150), bits.at(full_x, full_y)
    assert words[149, 300] == bits.at(300, 149)
    for xs, ys in (x, y), (np.asfortranarray(full_x), y.astype(np.uint8)), (x.astype(">i4"), y):
        assert np.array_equal(noise.at(xs, ys), grid)
        assert np.array_equal(bits.at(xs[:, ::-1], ys), words[:, ::-1])
        assert np.array_equal(bits.fractions(xs, ys), (words >> np.uint64(11)) / 2**53)


def test_the_origin_varies_with_the_seed():
    assert np.std([tl.PerlinNoise(seed).at(0, 0, **LOOK) for seed in range(100)]) > 0.15


@pytest.mark.parametrize("look", [LOOK, {"scale": 1.0}, {"scale": 0.0025, "octaves": 8}])
def test_uniform_noise_is_uniform(look):
    values = tl.UniformNoise(3, **look).grid(-9000, 77, 400, 400, stride=1009)
    shares = np.linspace(0, 1, 21)
    assert np.abs([(values < share).mean() - share for share in shares]).max() < 0.01
    assert 0 <= values.min() <= values.max() < 1


@given(st.floats(0, 1) | st.sampled_from([0.0, 1.0]))
def test_a_threshold_cuts_raw_noise_exactly_where_its_share_cuts_uniform_noise(share):
    noise = tl.UniformNoise(3, samples=2000, **LOOK)
    uniform = noise.grid(0, 0, 99, 99)
    assert_array_equal(noise.raw_grid(0, 0, 99, 99) < noise.threshold(share), uniform < share)
    assert noise.at(7, 9) == uniform[9, 7]


def test_discrete_noise_has_no_symmetry_and_no_marked_axes():
    line = np.arange(-200, 201)
    words = tl.DiscreteNoise(0).at(line, line[:, None], [[[0]], [[1]]])
    assert len(np.unique(words)) == words.size  # So (a, b) differs from (b, a) and (-a, -b).
    for axis in words[0, 200], words[0, :, 200], words[0].diagonal():
        ones = np.unpackbits(axis.copy().view(np.uint8)).reshape(-1, 64).mean(axis=0)
        assert np.abs(ones - 0.5).max() < 0.1
    assert words[1, 203, 198] == naive.hash_at(naive.absorb(tl.Seed(0).key, 1), -2, 3)


@pytest.mark.parametrize(
    "bad", [{"octaves": 476}, {"octaves": 1.5}, {"scale": np.nan}, {"scale": 0}, {"stride": 0}]
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(tl.TileloomError, match=next(iter(bad))):
        tl.PerlinNoise(1).grid(0, 0, 4, 4, **bad)


@pytest.mark.parametrize("x", [np.nan, np.inf, 1e30, "east", [1, 2, 3]])
def test_bad_points_are_refused(x):
    with pytest.raises(tl.TileloomError, match="x"):
        tl.PerlinNoise(1).at(x, [0, 1])
