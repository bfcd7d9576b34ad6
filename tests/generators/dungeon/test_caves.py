import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import ndimage

import tileloom as tl
from support import assert_pieces_match, drawn


@pytest.mark.parametrize(
    ("steps", "birth", "survival"), [(0, 5, 4), (4, 5, 4), (3, 6, 2), (1, 0, 9)]
)
def test_smoothing_equals_a_convolution(steps, birth, survival):
    solid = expected = np.random.default_rng(1).random((23, 31)) < 0.45
    for _ in range(steps):
        ring = [[1, 1, 1], [1, 0, 1], [1, 1, 1]]
        around = ndimage.convolve(expected.astype(int), ring, mode="constant", cval=1)
        expected = around >= np.where(expected, survival, birth)
    assert_array_equal(tl.smooth_caves(solid, steps, birth=birth, survival=survival), expected)


def test_a_mask_from_a_one_bit_picture_is_smoothed_like_any_other():
    solid = np.random.default_rng(1).random((23, 31)) < 0.45
    assert_array_equal(tl.smooth_caves(np.asarray(Image.fromarray(solid))), tl.smooth_caves(solid))


@pytest.mark.parametrize("function", [tl.smooth_caves, tl.join_pockets])
def test_a_huge_map_is_refused_before_it_is_copied(function):
    with pytest.raises(tl.TileloomError, match="the limit is 536,870,912"):
        function(np.broadcast_to(0, (10**6, 10**6)))


def test_any_map_is_joined_and_a_solid_rim_stays():
    dice = np.random.default_rng(2)
    for seed in range(600):
        solid = dice.random(dice.integers(1, 40, 2)) < dice.choice([0.3, 0.6, 0.97])
        if rimmed := seed % 2:
            solid = np.pad(solid, 1, constant_values=True)
        joined = tl.join_pockets(solid, seed=seed, widen=dice.choice([0, 0.5, 1]))
        assert ndimage.label(~joined)[1] == (not solid.all())
        assert not (joined & ~solid).any()
        assert not rimmed or (~joined[1:-1, 1:-1]).sum() == (~joined).sum()


def test_a_tunnel_goes_through_the_thin_part_of_a_wall():
    solid = drawn(
        "..##########..",
        "..##########..",
        "..##########..",
        "......#.......",
    )
    assert np.argwhere(tl.join_pockets(solid) != solid).tolist() == [[3, 6]]


def test_small_pockets_are_filled_but_never_the_largest():
    assert_array_equal(tl.join_pockets(drawn(".#..#."), min_pocket=9), drawn("##..##"))


def test_the_preset_is_one_walled_cave_with_pools_and_things_to_find():
    wet = 0
    for seed in range(30):
        world = tl.load("caves", seed)
        patch = world.read(*world.bounds)
        ground = patch.layers["ground"]
        assert ndimage.label(patch.walkable)[1] == 1
        assert 0.25 < patch.walkable.mean() < 0.6
        rim = np.concatenate([ground[0], ground[-1], ground[:, 0], ground[:, -1]])
        assert (rim == world.kinds.value("cave_wall")).all()
        assert patch.markers
        assert all(patch.walkable[marker.y, marker.x] for marker in patch.markers)
        wet += (ground == world.kinds.value("water")).any()
    assert wet >= 28


def test_the_largest_map_is_joined_whichever_corner_is_read_first():
    stages, bounds = tl.load("caves", 1).recipe, tl.Rect(-500, 9, 1024, 1024)
    whole = tl.World(stages, seed=1, bounds=bounds).read(*bounds)
    assert ndimage.label(whole.walkable)[1] == 1
    corner = tl.World(stages, seed=1, bounds=bounds)
    corner.read(523, 1032, 1, 1)
    assert corner.read(*bounds).digest() == whole.digest()


def test_caves_have_no_seams_bounded_or_endless():
    world = tl.load("caves", 4)
    assert tl.verify(world) is None
    stages = [stage for stage in world.recipe.stages if stage.name != "join_pockets"]
    endless = tl.World(stages, seed=4, fields=world.recipe.fields)
    window = tl.Rect(-(2**40), -40, 90, 80)
    assert_pieces_match(endless, window, window.pieces(17, 33))


def test_speckle_turns_its_share_of_the_named_kinds_only():
    stages = [
        tl.Speckle(name="puddles", kind="water", chance=0.5),
        tl.Speckle(kind="rock", on=["land"], chance=0.4),
    ]
    counts = tl.stats(tl.World(stages, seed=1), 0, 0, 100, 100).layers["ground"]
    assert counts == pytest.approx({"water": 5000, "rock": 2000, "land": 3000}, abs=150)


@pytest.mark.parametrize("bounds", [None, (0, 0, 1025, 10)])
def test_joining_needs_a_modest_bounded_map(bounds):
    with pytest.raises(tl.TileloomError, match="needs `bounds` of at most 1024"):
        tl.World([tl.Speckle(), tl.JoinPockets()], bounds=bounds)


@pytest.mark.parametrize("seed", [8, 12, 16])
def test_pools_leave_stairs_and_spawns_dry_and_joined(seed):
    stages = [
        tl.Dungeon(spawns=[tl.FloorSpawns(weights={"rat": 1}, density=0.1)]),
        tl.Pools(field="low", below=0.3, floor_kind="floor"),
        tl.JoinPockets(floor_kind="floor", wall_kind="wall"),
    ]
    world = tl.World(stages, seed, bounds=(0, 0, 61, 31), fields={"low": tl.NoiseField(scale=0.1)})
    patch = world.read(*world.bounds)
    steps = tl.flood_dist(~patch.walkable, world.spawn())
    assert (patch.layers["ground"] == world.kinds.value("water")).any()
    assert [marker for marker in patch.markers if steps[marker.y, marker.x] < 0] == []
