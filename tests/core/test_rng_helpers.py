import copy
from collections import Counter

import numpy as np
import pytest

import tileloom as tl


@pytest.fixture
def rng():
    return tl.Xoroshiro128PP("dice")


def stuck_at(*words):
    """A generator that gives these words, to reach what chance would take centuries to."""
    rng = tl.Xoroshiro128PP(0)
    rng.next = iter(words).__next__
    return rng


def test_randint_covers_both_ends_evenly(rng):
    counts = Counter(rng.randint(-2, 3) for _ in range(12_000))
    assert sorted(counts) == [-2, -1, 0, 1, 2, 3]
    assert all(abs(count - 2000) < 150 for count in counts.values())
    assert rng.randint(7, 7) == 7


def test_randint_has_no_bias_on_a_huge_range(rng):
    # A plain remainder would put half of the draws in the first third.
    first_third = sum(rng.randint(-(2**63), 2**62 - 1) < -(2**62) for _ in range(6000))
    assert abs(first_third - 2000) < 150
    assert stuck_at(2**64 - 1).randint(-(2**63), 2**63 - 1) == 2**63 - 1


def test_uniform_fills_its_range_and_never_reaches_the_top(rng):
    counts, _ = np.histogram([rng.uniform(-1, 3) for _ in range(8000)], bins=4, range=(-1, 3))
    assert counts.sum() == 8000
    assert (abs(counts - 2000) < 150).all()
    assert stuck_at(2**64 - 1).random() < 1
    assert stuck_at(2**64 - 1).uniform(1, 2) < 2
    assert rng.uniform(2.5, 2.5) == 2.5


def test_chance_is_never_at_zero_and_always_at_one(rng):
    assert not stuck_at(0).chance(0)
    assert stuck_at(2**64 - 1).chance(1)
    assert abs(sum(rng.chance(0.25) for _ in range(8000)) - 2000) < 150


def test_weighted_choice_follows_the_weights(rng):
    counts = Counter(rng.weighted_choice(np.array([1, 0, 3, -5, 6])) for _ in range(10_000))
    assert sorted(counts) == [0, 2, 4]
    assert [counts[0], counts[2], counts[4]] == pytest.approx([1000, 3000, 6000], abs=150)


@pytest.mark.parametrize("weights", [[], [0, 0], [-1, 0], [-np.inf]])
def test_weighted_choice_of_nothing_is_minus_one(rng, weights):
    assert rng.weighted_choice(weights) == -1


@pytest.mark.parametrize("word", [0, 2**64 - 1])
@pytest.mark.parametrize("weight", [1, 5e-324, 1e290])
def test_the_most_extreme_draw_still_avoids_zero_weights(word, weight):
    assert stuck_at(word).weighted_choice([0, weight, 0]) == 1


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("randint", (3, 2), "high must be from 3"),
        ("randint", (0.5, 2), "low must be a whole number"),
        ("uniform", (0, np.inf), "high must be a number"),
        ("chance", (1.5,), "probability must be a number from 0 to 1"),
        ("weighted_choice", ([1, np.nan],), "a weight must be a number"),
        ("weighted_choice", (["rat"],), "got 'rat'"),
        ("weighted_choice", (3,), "weights must be a list"),
    ],
)
def test_bad_arguments_are_refused(rng, method, arguments, message):
    with pytest.raises(tl.TileloomError, match=message):
        getattr(rng, method)(*arguments)


@pytest.mark.parametrize("weights", [{0: 5, 1: 0}, {1, 2}])
def test_weights_without_indices_are_refused(rng, weights):
    with pytest.raises(tl.TileloomError, match="weights must be a list"):
        rng.weighted_choice(weights)


@pytest.mark.filterwarnings("error")
def test_numpy_numbers_of_any_type_are_taken():
    rng = tl.Xoroshiro128PP(1)
    for dtype in np.float32, np.float16, np.uint8, np.bool_:
        assert rng.weighted_choice(np.array([0, 1, 0], dtype=dtype)) == 1
    assert 1 <= rng.uniform(np.float32(1), np.float32(2)) < 2


def test_a_copy_goes_on_alone():
    rng = tl.Xoroshiro128PP(1)
    rng.next()
    assert copy.copy(rng).next() == rng.next()
