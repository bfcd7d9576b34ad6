import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tileloom as tl

PICTURE = np.zeros((40, 40, 4), np.uint8)


@pytest.fixture
def world():
    return tl.load("mushrooms", seed=1)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda world: tl.load(world.recipe), "`World` takes a recipe"),
        (lambda world: tl.load("a" * 300), "unknown preset"),
        (lambda world: world.save("a" * 300), "cannot write it"),
        (lambda world: world.build(0, 0, 5, {}), "give text, or a list of rows"),
        (lambda world: world.place_prop(0, 0, world.props_in(0, 0, 30, 30)), "one prop to copy"),
        (lambda world: tl.verify(world, (0, 0, 4)), r"must be \(x, y, w, h\)"),
        (lambda world: tl.contact_sheet([PICTURE], "ab"), "each of 2 labels, got 1"),
        (lambda world: tl.contact_sheet([PICTURE] * 2, "a"), "a label for each picture"),
        (lambda world: tl.contact_sheet([PICTURE[..., 0]], "a"), "each picture"),
    ],
)
def test_a_slip_is_named(world, slip, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(tl.TileloomError, match=message):
        slip(world)
    assert list(tmp_path.iterdir()) == []


def test_seeds_can_label_a_contact_sheet():
    assert_array_equal(tl.contact_sheet([PICTURE], [7]), tl.contact_sheet([PICTURE], ["7"]))


def test_an_array_of_one_prop_can_be_copied(world):
    props, other = world.props_in(0, 0, 30, 30), world.snapshot()
    world.place_prop(3, 4, props[:1])
    other.place_prop(3, 4, props[0])
    assert world.fingerprint() == other.fingerprint()


def test_a_pattern_may_have_windows_line_endings(world):
    pattern, other = "\n    ##\n\n    #\n", world.snapshot()
    world.build(0, 0, pattern, {"#": "water"})
    other.build(0, 0, pattern.replace("\n", "\r\n"), {"#": "water"})
    assert world.fingerprint() == other.fingerprint()
