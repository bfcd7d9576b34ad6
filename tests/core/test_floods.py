from itertools import product

import numpy as np
import pytest
import tcod
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import tileloom as tl
from support import drawn
from tileloom.core.floods import strips
from tileloom.core.floods.moves import allowed_moves
from tileloom.core.floods.search import search

MAZE = drawn(
    "..#..",
    ".##.#",
    "....#",
    "###..",
    "..#..",
)


def random_map(seed):
    rng = np.random.default_rng(seed)
    h, w = rng.integers(1, 24, 2)
    solid = rng.random((h, w)) < rng.uniform(0, 0.4)
    source, goal = (tuple(rng.integers(0, (w, h)).tolist()) for _ in range(2))
    solid[source[::-1]] = False
    return rng, solid, source, goal


def tcod_dist(costs, *sources):
    dist = tcod.path.maxarray(costs.shape, dtype=np.int32)
    for x, y in sources:
        dist[y, x] = 0
    tcod.path.dijkstra2d(dist, costs.astype(np.int32), 1, None, out=dist)
    return np.where(dist == np.iinfo(np.int32).max, -1, dist)


def relaxed(solid, source, costs, may_step, diagonal=False):
    """The cost of each tile, by trying every move until nothing gets cheaper."""
    grid = tl.Rect(0, 0, *solid.shape[::-1])

    def can(a, b):
        return grid.contains(*b) and not solid[b[::-1]] and may_step(a, b)

    best, changed = {source: 0.0}, [source]
    for a in changed:
        for dx, dy in tl.Rect(-1, -1, 3, 3).points():
            b, corners = (a[0] + dx, a[1] + dy), [(a[0] + dx, a[1]), (a[0], a[1] + dy)]
            if dx and dy:
                if not (diagonal and all(can(a, c) and can(c, b) for c in corners)):
                    continue
            elif not can(a, b):
                continue
            total = best[a] + costs[b[::-1]] * np.hypot(dx, dy)
            if total < best.get(b, np.inf) - 1e-9:
                best[b] = total
                changed.append(b)
    return np.array([best.get(point, -1) for point in grid.points()]).reshape(solid.shape)


def test_floods_equal_tcods():
    for seed in range(200):
        _, solid, source, goal = random_map(seed)
        dist = tl.flood_dist(solid, source)
        assert dist.dtype == np.int32
        assert_array_equal(dist, tcod_dist(~solid, source))
        assert tl.steps_between(solid, source, goal) == dist[goal[::-1]]
        assert tl.reachable(solid, source, goal) == (dist[goal[::-1]] >= 0)
        assert len(tl.find_path(solid, source, goal)) == dist[goal[::-1]] + 1


def test_a_flood_over_terrain_equals_tcods():
    walkable = tl.load("terrain", 1).read(-90, -70, 200, 150).walkable
    sources = np.argwhere(walkable)[::2500, ::-1]
    assert_array_equal(tl.flood_dist(~walkable, sources), tcod_dist(walkable, *sources))


@pytest.mark.parametrize("source", [(2, 0), (-1, 0), (5, 0), (0, 5), (0, -1), (2**40, 0), []])
def test_a_source_in_a_wall_or_off_the_grid_reaches_nothing(source):
    assert_array_equal(tl.flood_dist(MAZE, source), np.full((5, 5), -1))
    assert_array_equal(tl.flood_cost(MAZE, source), np.full((5, 5), -1))
    assert not tl.reachable(MAZE, source, (0, 0))
    assert tl.find_path(MAZE, source, (0, 0)).shape == (0, 2)


@pytest.mark.parametrize("goal", [(2, 0), (-1, 1), (5, 0), (0, 5), (0, 4)])
def test_a_goal_in_a_wall_off_the_grid_or_shut_in_has_no_path(goal):
    assert tl.steps_between(MAZE, (0, 0), goal) == -1
    assert tl.find_path(MAZE, (0, 0), goal).shape == (0, 2)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0)])
def test_an_empty_grid_gives_an_empty_answer(shape):
    assert tl.flood_dist(np.zeros(shape), (0, 0)).shape == shape
    assert tl.flood_cost(np.zeros(shape), (0, 0)).shape == shape
    assert len(tl.find_path(np.zeros(shape), (0, 0), (0, 0))) == 0


def test_every_tile_can_be_a_source_many_times_over():
    sources = [*tl.Rect(0, 0, 5, 5).points()] * 3
    assert_array_equal(tl.flood_dist(MAZE, sources), -MAZE.astype(int))
    assert tl.find_path(MAZE, sources, (3, 3)).tolist() == [[3, 3]]


@pytest.mark.parametrize("collect", [set, iter])
def test_sources_may_be_a_set_or_an_iterator(collect):
    assert tl.flood_dist([[0] * 4], collect([(0, 0), (3, 0)])).tolist() == [[0, 1, 1, 0]]


def test_an_early_exit_keeps_exactly_the_nearer_tiles():
    full = tl.flood_dist(MAZE, (0, 0))
    for limit in range(10):
        expected = np.where(full <= limit, full, -1)
        assert_array_equal(tl.flood_dist(MAZE, (0, 0), max_steps=limit), expected)
        asked = tl.flood_dist(lambda x, y: MAZE[y, x], (0, 0), size=(5, 5), max_steps=limit)
        assert_array_equal(asked, expected)
    assert_array_equal(tl.flood_dist(MAZE, (0, 0), goal=(3, 1)), np.where(full <= 6, full, -1))


def test_a_predicate_is_asked_once_a_tile_and_only_nearby():
    asked = []
    steps = tl.steps_between(lambda x, y: asked.append((x, y)), (0, 0), (2, 1), size=(999, 999))
    assert steps == 3
    assert sorted(asked) == [(x, y) for x in range(4) for y in range(4 - x)]


def test_one_can_drop_down_a_cliff_but_not_climb_it():
    flat, height = np.zeros((1, 4)), np.array([[0, 1, 3, 3]], dtype=np.uint8)
    assert tl.flood_dist(flat, (0, 0), height=height).tolist() == [[0, 1, -1, -1]]
    assert tl.flood_dist(flat, (3, 0), height=height).tolist() == [[3, 2, 1, 0]]
    assert tl.reachable(flat, (0, 0), (3, 0), height=height, max_climb=2)


@pytest.mark.parametrize("seed", range(30))
def test_heights_and_predicates_gate_steps_alike(seed):
    rng, solid, source, goal = random_map(seed)
    height, costs = rng.integers(0, 4, solid.shape), rng.uniform(0.2, 5, solid.shape)
    diagonal = bool(seed % 2)

    def gentle(a, b):
        return height[b[::-1]] - height[a[::-1]] <= 1

    steps = relaxed(solid, source, np.ones(solid.shape), gentle)
    cheapest = relaxed(solid, source, costs, gentle, diagonal)
    for walls, rules in (
        (solid, {"height": height}),
        (solid, {"step": gentle}),
        (lambda x, y: solid[y, x], {"step": gentle, "size": solid.shape[::-1]}),
    ):
        assert_array_equal(tl.flood_dist(walls, source, **rules), steps)
        assert len(tl.find_path(walls, source, goal, **rules)) == steps[goal[::-1]] + 1
        rules |= {"costs": costs, "diagonal": diagonal}
        assert_allclose(tl.flood_cost(walls, source, **rules), cheapest)
        path = tl.find_path(walls, source, goal, **rules)
        paid = costs[path[1:, 1], path[1:, 0]] @ np.hypot(*np.diff(path, axis=0).T)
        assert (paid if len(path) else -1) == pytest.approx(cheapest[goal[::-1]])


def test_costed_paths_are_walks_as_cheap_as_tcods():
    for seed in range(150):
        rng, solid, source, goal = random_map(seed)
        costs = rng.integers(1, 2 + seed % 9, solid.shape) * ~solid
        expected = tcod_dist(costs, source)
        assert_array_equal(tl.flood_cost(solid, source, costs=costs), expected)
        path = tl.find_path(solid, source, goal, costs=costs)
        if expected[goal[::-1]] < 0:
            assert len(path) == 0
            continue
        assert (tuple(path[0]), tuple(path[-1])) == (source, goal)
        assert (abs(np.diff(path, axis=0)).sum(axis=1) == 1).all()
        assert not solid[path[:, 1], path[:, 0]].any()
        assert costs[path[1:, 1], path[1:, 0]].sum() == expected[goal[::-1]]


@pytest.mark.parametrize("shape", [(60, 70), (257, 271)], ids=["in rows", "in strips"])
@pytest.mark.parametrize("powers", [0, 1, 200])
def test_diagonal_searches_equal_scipys_for_any_range_of_costs(shape, powers, monkeypatch):
    monkeypatch.setattr(strips, "_SMALL_BYTES", 0)
    rng, (h, w) = np.random.default_rng(powers), shape
    costs, numbers = 10 ** rng.uniform(-powers, powers, shape), np.arange(h * w).reshape(shape)
    graph = sparse.lil_array((h * w, h * w))
    for dx, dy in set(product((-1, 0, 1), repeat=2)) - {(0, 0)}:
        ends = numbers[max(dy, 0) : h + min(dy, 0), max(dx, 0) : w + min(dx, 0)].ravel()
        graph[ends - dy * w - dx, ends] = costs.flat[ends] * np.hypot(dx, dy)
    expected = sparse.csgraph.dijkstra(graph.tocsr(), indices=w - 1).reshape(shape)
    job, rules = (np.zeros(shape), (w - 1, 0)), {"costs": costs, "diagonal": True}
    assert_allclose(tl.flood_cost(*job, **rules), expected, rtol=1e-9)
    path = tl.find_path(*job, (0, h - 1), **rules)
    assert path[[0, -1]].tolist() == [[w - 1, 0], [0, h - 1]]
    assert abs(np.diff(path, axis=0)).max() == 1
    paid = costs[path[1:, 1], path[1:, 0]] @ np.hypot(*np.diff(path, axis=0).T)
    assert_allclose(paid, expected[-1, 0], rtol=1e-9)


@pytest.mark.parametrize("diagonal", [False, True])
def test_open_ground_is_crossed_and_not_searched(diagonal):
    moves = allowed_moves(np.zeros((900, 900)), (3, 5), (899, 500), {})
    found = search(moves, np.full(moves.entries.shape, 0.1), 0.1, diagonal=diagonal)
    assert 896 <= (found.totals(moves.entries.shape) >= 0).sum() < 900 * 900 / 16


def test_a_path_starts_at_the_cheapest_source_and_avoids_infinite_costs():
    flat = np.zeros((1, 5))
    assert tl.find_path(flat, [(0, 0), (4, 0)], (3, 0)).tolist() == [[4, 0], [3, 0]]
    assert len(tl.find_path(flat, (0, 0), (4, 0), costs=[[1, 1, np.inf, 1, 1]])) == 0


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"solid": [0, 1]}, "solid must be a 2D array"),
        ({"solid": lambda x, y: False}, "need size"),
        ({"solid": lambda x, y: False, "size": (10**6, 10**6)}, "the limit is 536,870,912"),
        ({"size": (4, 4)}, "leave size out"),
        ({"solid": np.broadcast_to(0, (10**6, 10**6))}, "the limit is 536,870,912"),
        ({"size": 5}, "leave size out"),
        ({"source": (0.5, 1)}, "source must be"),
        ({"source": [(0, 0), (1,)]}, "source must be"),
        ({"goal": [(0, 0), (1, 0)]}, "goal must be one"),
        ({"height": np.zeros((2, 2))}, "height must have the walls' shape"),
        ({"height": np.full((5, 5), np.nan)}, "height must be finite"),
        ({"max_climb": 2}, "needs `height`"),
        ({"step": 3}, "step must be a function"),
        ({"costs": np.zeros((5, 5))}, "costs must be above 0"),
        ({"costs": np.full((5, 5), np.nan)}, "costs must be above 0"),
    ],
)
def test_bad_arguments_are_named(arguments, complaint):
    with pytest.raises(tl.TileloomError, match=complaint):
        tl.find_path(**{"solid": MAZE, "source": (0, 0), "goal": (3, 3)} | arguments)


def test_a_misspelt_rule_is_not_ignored():
    with pytest.raises(TypeError, match="heights"):
        tl.flood_dist(MAZE, (0, 0), heights=MAZE)


def test_an_infinite_cost_is_a_wall_like_any_other():
    rng = np.random.default_rng(4)
    for _ in range(40):
        solid = rng.random((7, 9)) < 0.3
        ground, costs = np.zeros_like(solid), np.where(solid, np.inf, 1)
        for diagonal in False, True:
            expected = tl.flood_cost(solid, (4, 3), diagonal=diagonal)
            assert (tl.flood_cost(ground, (4, 3), costs=costs, diagonal=diagonal) == expected).all()
            path = tl.find_path(ground, (4, 3), (0, 0), costs=costs, diagonal=diagonal)
            assert bool(len(path)) == (expected[0, 0] >= 0)


def test_neighbours_of_small_numpy_integers_do_not_wrap():
    point = np.array([0, 255], dtype=np.uint8)
    assert tl.neighbors4(point) == ((1, 255), (0, 256), (-1, 255), (0, 254))


def test_an_infinite_climb_bars_nothing():
    assert tl.reachable([[0, 0]], (0, 0), (1, 0), height=[[0, 1e300]], max_climb=np.inf)


@pytest.mark.parametrize("function", [tl.steps_between, tl.reachable, tl.find_path])
def test_a_missing_goal_is_not_taken_for_an_unreachable_one(function):
    with pytest.raises(tl.TileloomError, match="goal must be"):
        function([[0, 0]], (0, 0), None)


def test_sources_of_a_small_type_are_numbered_without_overflow():
    dist = tl.flood_dist(np.zeros((200, 200)), np.array([[199, 199], [255, 0]], dtype=np.uint8))
    assert dist[0, 0] == 398


@pytest.mark.parametrize("shape", [(254, 300), (271, 256), (400, 257)])
def test_floods_that_go_on_in_strips_equal_the_cheapest_costs_in_rows(shape, monkeypatch):
    rng = np.random.default_rng(shape)
    solid, height = rng.random(shape) < 0.15, rng.integers(0, 3, shape)
    sources = rng.integers(0, shape[::-1], (500, 2))
    full = tl.flood_cost(solid, sources, height=height)
    monkeypatch.setattr(strips, "_SMALL_BYTES", 0)
    assert_array_equal(tl.flood_dist(solid, sources, height=height), full)
    for limit in range(int(full.max())):
        expected, goal = np.where(full <= limit, full, -1), np.argwhere(full == limit)[-1, ::-1]
        assert_array_equal(tl.flood_dist(solid, sources, height=height, max_steps=limit), expected)
        assert_array_equal(tl.flood_dist(solid, sources, height=height, goal=goal), expected)


def test_predicates_that_are_empty_collections_are_still_asked():
    class Rule(list):
        def __call__(self, a, b):
            return a == 1

    assert not tl.reachable(Rule(), (0, 0), (2, 0), size=(3, 1))
    assert not tl.reachable([[0, 0]], (0, 0), (1, 0), step=Rule())
