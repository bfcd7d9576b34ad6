from collections import Counter

import numpy as np
import pytest
from scipy import ndimage

import tileloom as tl
from support import assert_pieces_match

BOUNDS = tl.Rect(-30, -7, 70, 45)
RATS = {"weights": {"rat": 1}, "density": 0.1}


def read(**parameters):
    return tl.World([tl.Dungeon(**parameters)], seed=3, bounds=BOUNDS).read(*BOUNDS)


def places(patch, kind):
    return [(marker.x, marker.y) for marker in patch.markers if marker.kind == kind]


def test_floors_stack_and_the_last_has_no_way_down():
    floors = [read(floor=floor, floors=3) for floor in range(3)]
    ups, downs = ([places(p, kind) for p in floors] for kind in ("stairs_up", "stairs_down"))
    assert [len(up) for up in ups] == [1, 1, 1]
    assert downs == [*ups[1:], []]


def test_doors_and_stairs_are_walkable_reserved_surfaces():
    patch = read(down_kind="bridge", wall_kind="rock")
    surface = patch.layers["surface"]
    assert {patch.kinds[value].name for value in np.unique(patch.layers["ground"])} == {
        "rock",
        "floor",
    }
    assert (patch.layers["reserved"] == (surface != 0)).all()
    assert (surface == patch.surfaces.value("door")).sum() > 10
    assert patch.walkable[surface != 0].all()
    [(x, y)] = places(patch, "stairs_down")
    assert patch.surfaces[surface[y - BOUNDS.y, x - BOUNDS.x]].name == "bridge"


def test_spawns_fill_every_room_but_the_first_one_to_a_tile():
    tables = [{"weights": {kind: 1}, "density": d} for kind, d in (("rat", 0.5), ("bat", 1))]
    world = tl.World([tl.Dungeon(spawns=tables)], seed=3, bounds=BOUNDS)
    patch, (_, dungeon, _) = world.read(*BOUNDS), world.plan("dungeon").region(0, 0)
    lairs = [room for room in dungeon.rooms if not room.contains(*dungeon.stairs_up)]
    expected = {point for room in lairs for point in room.points()} - {dungeon.stairs_down}
    spawned = [(x - BOUNDS.x, y - BOUNDS.y) for x, y in places(patch, "rat") + places(patch, "bat")]
    assert sorted(spawned) == sorted(expected)


def test_a_table_keeps_to_its_floors_and_rolls_anew_on_each():
    table = RATS | {"from_floor": 1, "to_floor": 2}
    rats = [set(places(read(floor=floor, spawns=[table]), "rat")) for floor in range(4)]
    assert [bool(some) for some in rats] == [False, True, True, False]
    assert len(rats[1] & rats[2]) < len(rats[1]) / 4


def test_a_table_follows_its_weights_in_any_order():
    def counts(weights):
        rolled = tl.SpawnTable(weights=weights, density=0.25).roll(np.ones((200, 200)), seed=1)
        return {kind: len(x) for kind, (x, _) in rolled.items()}

    weights = {"rat": 6, "none": 0, "orc": 3, "less": -4, "elf": 1}
    assert counts(weights) == pytest.approx({"rat": 6000, "orc": 3000, "elf": 1000}, abs=200)
    assert counts(weights) == counts(dict(reversed(weights.items())))
    assert counts({"none": 0}) == {}


def test_the_spawns_stage_keeps_to_bare_unreserved_ground():
    stages = [tl.Dungeon(spawns=[RATS]), tl.Spawns(on=["floor"], weights={"dust": 1}, density=1)]
    patch = tl.World(stages, seed=3, bounds=BOUNDS).read(*BOUNDS)
    doors = (patch.layers["surface"] == patch.surfaces.value("door")).sum()
    assert len({(m.x, m.y) for m in patch.markers}) == len(patch.markers)
    assert len(patch.markers) == patch.walkable.sum() - doors


def test_nothing_spawns_inside_a_prop_that_blocks():
    class Furniture(tl.Stage):
        writes = ("props",)

        def apply(self, area):
            area.add_props([-8, 48], 0, 32, 16, blocks=[True, False])

    stages = [Furniture(), tl.Spawns(on=["land"], weights={"rat": 1}, density=1)]
    patch = tl.World(stages, seed=1).read(0, 0, 5, 1)
    assert places(patch, "rat") == [(2, 0), (3, 0), (4, 0)]


def test_a_roll_lists_each_kind_in_reading_order_from_its_origin():
    table = tl.SpawnTable(weights={f"kind{i}": i % 3 for i in range(600)}, density=1)
    rolled = table.roll(np.ones((30, 30)), origin=(-5, 2**40 - 30))
    spawns = [list(zip(y.tolist(), x.tolist(), strict=True)) for x, y in rolled.values()]
    assert all(some and some == sorted(some) for some in spawns)
    assert sorted((y, x) for some in spawns for y, x in some) == [
        (y, x) for x, y in tl.Rect(-5, 2**40 - 30, 30, 30).points()
    ]
    assert all(table.weights[kind] for kind in rolled)
    assert table.roll(np.zeros((0, 3))) == {}
    for origin in 3, (2**70, 0), (0.5, 0):
        with pytest.raises(tl.TileloomError, match="origin must be"):
            table.roll([[1]], origin=origin)


@pytest.mark.parametrize("corner", [-96, 48 * (2**40 // 48 - 4)])
def test_the_endless_dungeon_is_one_piece_without_seams(corner):
    world = tl.World([tl.Dungeon(spawns=[RATS], loop_chance=0.2)], seed=3)
    window = tl.Rect(corner, corner, 192, 144)
    patch = world.read(*window)
    assert ndimage.label(patch.walkable)[1] == 1
    assert_pieces_match(world, window, window.pieces(37, 53))
    below = tl.World([tl.Dungeon(floor=1)], seed=3).read(*window)
    assert places(patch, "stairs_down") == places(below, "stairs_up")
    assert len(places(below, "stairs_up")) == 12


def test_the_preset_is_connected_furnished_and_seamless():
    for seed in range(10):
        world = tl.load("dungeon", seed)
        patch = world.read(*world.bounds)
        kinds = Counter(marker.kind for marker in patch.markers)
        assert ndimage.label(patch.walkable)[1] == 1
        assert kinds["stairs_up"] == kinds["stairs_down"] == 1
        assert kinds["rat"]
        assert not kinds["ogre"]
    assert tl.verify(world) is None


@pytest.mark.parametrize(
    ("parameters", "bounds", "message"),
    [
        ({}, (0, 0, 4, 4), "bounds: a dungeon of 4x4"),
        ({}, (0, 0, 10**6, 10**6), "bounds: width must be"),
        ({}, (0, 0, 5, 5), "one tile for two stairs"),
        ({"min_room": 50, "min_leaf": 60, "max_leaf": 60}, None, "region_size: a dungeon of 48x48"),
        ({"floor": 3, "floors": 3}, None, "floor: counts from 0"),
        ({"spawns": [RATS | {"from_floor": 2, "to_floor": 1}]}, None, r"spawns\[1\].to_floor"),
        ({"spawns": [{"weights": {"r" * 33: 1}}]}, None, "at most 32"),
    ],
)
def test_a_bad_stage_is_refused_on_loading(parameters, bounds, message):
    with pytest.raises(tl.TileloomError, match=message):
        tl.World([tl.Dungeon(**parameters)], bounds=bounds)
