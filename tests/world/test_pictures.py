import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tileloom as tl


@pytest.mark.parametrize("preset", tl.presets())
@pytest.mark.parametrize(("side", "scale"), [(16, 16), (17, 5), (64, 1)])
def test_pieces_in_any_order_make_the_same_picture(preset, side, scale):
    world = tl.load(preset, "pieces")
    x, y = world.bounds.centre if world.bounds else (0, 0)
    window = tl.Rect(x - 40, y - 20, 80, 40)
    whole = tl.render(world, *window, scale=scale)
    for piece in reversed(list(window.pieces(side, side))):
        rows, columns = piece.within(window)
        index = np.s_[
            rows.start * scale : rows.stop * scale, columns.start * scale : columns.stop * scale
        ]
        assert_array_equal(tl.render(world, *piece, scale=scale), whole[index])
        if side > 16:
            world.clear_cache()


@pytest.mark.parametrize("preset", tl.presets())
def test_every_preset_verifies(preset):
    world = tl.load(preset, "verify")
    x, y = world.bounds[:2] if world.bounds else (-30, -30)
    assert tl.verify(world, (x, y, 60, 60)) is None


def test_scale_1_is_each_kinds_colour():
    world = tl.World([tl.Terrain()], seed=1, kinds=[tl.Kind(name="water", colour="#123")])
    water = world.read(0, 0, 99, 70).layers["ground"] == 0
    assert water.any()
    assert_array_equal(
        (tl.render(world, 0, 0, 99, 70, scale=1) == [17, 34, 51, 255]).all(-1), water
    )


@pytest.mark.parametrize("preset", ["terrain", "valley"])
def test_only_the_map_is_drawn(preset):
    world = tl.World(tl.load(preset).recipe, seed=1, bounds=(0, 0, 5, 3))
    alpha = tl.render(world, -1, -1, 7, 5)[..., 3]
    assert_array_equal(alpha, np.pad(np.full((48, 80), 255), 16))


def test_the_last_tile_can_be_drawn():
    assert tl.render(tl.load("terrain", 1), 2**40, -(2**40), 1, 1)[..., 3].all()


def test_a_stack_of_tiles_is_explained_stage_by_stage():
    world = tl.load("terrain", 1)
    before, after = (
        world.read(0, 0, 99, 99, until=u).layers["ground"] for u in ("base_tiles", None)
    )
    y, x = np.argwhere((before == 1) & (after == 0))[0].tolist()
    stages = tl.explain(world, x, y).stages
    assert list(stages.values())[1:] == [
        "ground: mountain",
        "ground: mountain -> land",
        "no change",
    ]


def test_stats_add_up_across_pieces():
    world, window = tl.load("valley", 1), (-5, -5, 1100, 40)
    patch, counts = world.read(*window), tl.stats(world, *window, sheet_cells=True)
    tally = np.bincount(patch.layers["ground"].ravel())
    assert counts.layers["ground"] == dict(zip(["rock", "soil", "water"], tally, strict=True))
    assert (
        counts.walkable
        == tally[1]
        == counts.sheet_cells["ground"][16] + counts.sheet_cells["ground"][17]
    )


def test_stats_counts_a_prop_once_however_many_pieces_it_touches():
    world, window = tl.load("mushrooms", seed=1), (-1000, -7, 2100, 30)
    assert tl.stats(world, *window).props == len(world.read(*window).props) > 1000
