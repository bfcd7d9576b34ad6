import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import ndimage, sparse

import tileloom as tl


def pieces(mask):
    return ndimage.label(mask)[1]


def pieces_without_stairs(dungeon):
    way = dungeon.open.copy()
    way[dungeon.stairs_up[::-1]] = way[dungeon.stairs_down[::-1]] = False
    return pieces(way)


def odd_job(seed):
    """A size and settings that are accepted, most of them near some limit."""
    dice = random.Random(seed)
    min_room, room_pad = dice.randint(1, 5), dice.randint(0, 3)
    min_leaf = min_room + 2 * room_pad + dice.choice([0, 0, 1, 4])
    least = max(min_room, 3) + 2 * max(room_pad, 1)
    w, h = (least + dice.randint(0, dice.choice([1, 12, 60])) for _ in "wh")
    config = tl.DungeonConfig(
        min_room=min_room,
        room_pad=room_pad,
        min_leaf=min_leaf,
        max_leaf=min_leaf + dice.randint(0, 20),
        max_depth=dice.choice([None, None, None, 0, 1, 3]),
        stop_chance=dice.choice([0, 0.3, 1]),
        loop_chance=dice.choice([0, 0.3, 1]),
        stub_attempts=dice.choice([0, 24, 200]),
        max_stubs=dice.choice([0, 4, 200]),
    )
    return w, h, config


def test_ten_thousand_odd_dungeons_are_connected_around_their_stairs_inside_a_solid_rim():
    for seed in range(10_000):
        w, h, config = odd_job(seed)
        dungeon = tl.generate_dungeon(w, h, seed=seed, floor=seed % 3, config=config)
        dug = dungeon.open
        assert dug.shape == (h, w)
        assert pieces(dug) == pieces_without_stairs(dungeon) == 1, seed
        assert dug[1:-1, 1:-1].sum() == dug.sum(), seed


def test_rooms_are_open_padded_and_hold_the_stairs():
    for seed in range(500):
        w, h, config = odd_job(seed)
        dungeon = tl.generate_dungeon(w, h, seed=seed, config=config)
        whole, claims = tl.Rect(0, 0, w, h), np.zeros((h, w), dtype=int)
        for room in dungeon.rooms:
            padded = room.grown(config.room_pad)
            assert min(room.shape) >= config.min_room
            assert padded & whole == padded
            assert (dungeon.tiles[room.within(whole)] == 2).all()
            claims[padded.within(whole)] += 1
        assert claims.max() == 1
        for stairs in dungeon.stairs_up, dungeon.stairs_down:
            assert dungeon.room_at(*stairs) in dungeon.rooms
            assert dungeon.room_at(*stairs).grown(-1).contains(*stairs)
        assert dungeon.room_at(0, 0) is None


def test_odd_regions_meet_their_neighbours_on_all_four_sides():
    for seed in range(500):
        w, h, config = odd_job(seed)
        here, east, south = (
            tl.generate_dungeon(w, h, seed=seed, region=region, config=config).open
            for region in [(-1, 2**35), (0, 2**35), (-1, 2**35 + 1)]
        )
        assert pieces(here) == 1
        assert here[:, -1].sum() == here[-1].sum() == 1
        assert_array_equal(here[:, -1], east[:, 0])
        assert_array_equal(here[-1], south[0])


def test_a_seed_names_one_dungeon():
    maps = [str(tl.generate_dungeon(48, 40, seed=seed)) for seed in (1, "1", 2)]
    assert maps[0] == maps[1] != maps[2]


def test_a_large_map_keeps_room_sized_rooms_unless_depth_is_capped():
    assert max(max(room.shape) for room in tl.generate_dungeon(700, 500).rooms) <= 16 - 2
    assert [len(tl.generate_dungeon(700, 500, max_depth=d).rooms) for d in (0, 1, 4)] == [1, 2, 16]


def test_stopping_early_makes_fewer_rooms():
    never, always = (len(tl.generate_dungeon(300, 300, stop_chance=c).rooms) for c in (0, 1))
    assert always < 0.9 * never


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({}, 4), ({"max_stubs": 2}, 2), ({"max_stubs": 0}, 0), ({"stub_attempts": 0}, 0)],
)
def test_dead_ends_are_counted(settings, expected):
    def dead_ends(seed):
        dug = tl.generate_dungeon(80, 50, seed=seed, **settings).open
        exits = ndimage.convolve(dug.astype(int), [[0, 1, 0], [1, 0, 1], [0, 1, 0]])
        return (dug & (exits == 1)).sum()

    assert max(map(dead_ends, range(50))) == expected


def test_attempts_at_dead_ends_stop_at_one_a_tile():
    few, many = (tl.generate_dungeon(30, 30, stub_attempts=n, max_stubs=999) for n in (900, 10**6))
    assert str(few) == str(many)


@pytest.mark.parametrize("loop_chance", [0, 1])
def test_links_are_real_corridors_and_span_the_rooms(loop_chance):
    for seed in range(20):
        dungeon = tl.generate_dungeon(80, 50, seed=seed, loop_chance=loop_chance)
        rooms, links, whole = dungeon.rooms, dungeon.links, tl.Rect(0, 0, 80, 50)
        assert len(set(links)) == len(links)
        assert len(links) > len(rooms) if loop_chance else len(links) == len(rooms) - 1
        graph = sparse.coo_array(([1] * len(links), np.transpose(links)), (len(rooms),) * 2)
        assert sparse.csgraph.connected_components(graph, directed=False)[0] == 1
        for a, b in links:
            assert b in dungeon.neighbours[a]
            assert a in dungeon.neighbours[b]
            way = dungeon.open & (dungeon.tiles != 2)
            way[rooms[a].within(whole)] = way[rooms[b].within(whole)] = True
            labels, _ = ndimage.label(way)
            assert labels[rooms[a].y, rooms[a].x] == labels[rooms[b].y, rooms[b].x]


def test_doors_stand_between_two_walls_and_change_no_layout():
    for seed in range(100):
        dungeon = tl.generate_dungeon(60, 40, seed=seed, loop_chance=0.5)
        assert len(dungeon.doors) >= len(dungeon.rooms) - 1
        for x, y in dungeon.doors:
            around = dungeon.open[[y, y, y - 1, y + 1], [x - 1, x + 1, x, x]].tolist()
            assert around in ([1, 1, 0, 0], [0, 0, 1, 1])
        bare = tl.generate_dungeon(60, 40, seed=seed, loop_chance=0.5, door_chance=0)
        assert bare.doors == []
        assert_array_equal(bare.open, dungeon.open)


@pytest.mark.parametrize("size", [(80, 50), (30, 90), (48, 48)])
def test_stairs_are_far_apart_and_line_up_between_floors(size):
    for seed in range(100):
        for floor in 0, 1, 10**9:
            upper, lower = (tl.generate_dungeon(*size, seed=seed, floor=floor + n) for n in (0, 1))
            assert upper.stairs_down == lower.stairs_up
            assert upper.rooms != lower.rooms
            assert abs(np.subtract(upper.stairs_up, upper.stairs_down)).max() > max(size) / 2 - 2


def test_no_way_leads_over_the_stairs():
    preset = tl.load("dungeon").recipe.stages[0]
    for seed in range(5000):
        floor = tl.generate_dungeon(80, 50, seed=seed, floor=seed % 5, config=preset)
        w, h, config = odd_job(seed)
        region = tl.generate_dungeon(w, h, seed=seed, region=(seed, -seed), config=config)
        assert pieces_without_stairs(floor) == pieces_without_stairs(region) == 1, seed


class Mine:
    def __init__(self):
        self.dug = [(0, 0), tl.generate_dungeon(41, 23, seed=5).stairs_up]

    def width(self):
        return 41

    def height(self):
        return 23

    def open(self, x, y):
        return (x, y) in self.dug

    def carve(self, x, y):
        self.dug.append((x, y))


def test_a_carver_and_an_array_get_the_same_dungeon_and_keep_what_was_open():
    mine, grid = Mine(), np.zeros((41, 23), dtype=np.int16).T
    for x, y in mine.dug:
        grid[y, x] = 7
    expected = tl.generate_dungeon(41, 23, seed=5)
    assert tl.carve_dungeon(mine, seed=5).rooms == expected.rooms
    assert tl.carve_dungeon(grid, seed=5).rooms == expected.rooms
    assert sorted(mine.dug) == [tuple(point) for point in np.argwhere(grid.T).tolist()]
    assert (grid == 7).sum() == 2
    grid[0, 0] = 0
    assert_array_equal(grid != 0, expected.open)


@pytest.mark.parametrize(
    ("size", "settings", "message"),
    [
        ((4, 4), {}, "at least 5x5"),
        ((4, 40), {"min_room": 1}, "at least 5x5"),
        ((80, 0), {}, "height must be from 1"),
        ((80.5, 50), {}, "width must be a whole number"),
        ((60_000, 60_000), {}, "limit of 67,108,864 tiles"),
        ((4096, 4096), {"min_leaf": 1, "min_room": 1, "room_pad": 0}, "raise min_leaf"),
        ((80, 50), {"min_room": 6}, "min_leaf: must be at least .* = 8"),
        ((80, 50), {"max_leaf": 6}, "max_leaf: must be at least"),
        ((80, 50), {"min_room": 0}, "min_room"),
        ((80, 50), {"stop_chance": float("nan")}, "stop_chance"),
        ((80, 50), {"max_stub": 1}, "did you mean 'max_stubs'"),
        ((80, 50), {"floor": -1}, "floor must be from 0"),
        ((80, 50), {"region": 3}, r"region must be a pair \(col, row\)"),
        ((80, 50), {"config": {}}, "must be a DungeonConfig"),
    ],
)
def test_the_impossible_is_refused(size, settings, message):
    with pytest.raises(tl.TileloomError, match=message):
        tl.generate_dungeon(*size, **settings)


@pytest.mark.parametrize("target", [[[0] * 9] * 9, np.zeros(81), np.broadcast_to(0, (9, 9))])
def test_what_cannot_be_dug_is_refused(target):
    with pytest.raises(tl.TileloomError, match="target must be"):
        tl.carve_dungeon(target)
